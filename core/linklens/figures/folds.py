"""What each page's answer leaves out: its intervals, controls, caveats and methods."""

from collections.abc import Iterator, Mapping, Sequence

from linklens.figures.ablation import ablation_effects
from linklens.figures.blocks import Block, Chart, Finding, Listing, Note
from linklens.head import Head
from linklens.models import short_name
from linklens.reports import citations, combination
from linklens.reports.ablation import ablation_finding, ablation_table, ablation_title
from linklens.reports.conditions import GroupView
from linklens.reports.head_view import NO_INTERVAL, HeadView, interval_note
from linklens.reports.language import language_note
from linklens.reports.methods import causal as causal_methods
from linklens.reports.methods import heads as head_methods
from linklens.reports.patching import cutting, paths, summary, task
from linklens.reports.patching import heads as patching
from linklens.reports.patching.circuit import CircuitView
from linklens.store.attachments import Ablation, Combination
from linklens.store.citations import Ranking
from linklens.store.patching import HeadPaths, PatchMap
from linklens.store.runs import Run
from linklens.store.uploads import TYPED_PAIR_FILE
from linklens.studies.causal.ablation import TOKENS_AFTER
from linklens.studies.causal.patching import LISTED_HEADS, Patched
from linklens.studies.causal.paths import LISTED_PATHS, sides
from linklens.studies.heads.leaders import linking_run

TITLE = "Intervals, controls and caveats"
_ROWS = 8


def of_heads(view: HeadView, head: Head) -> Iterator[Block]:
    yield Finding(view.finding())
    if found := view.differences:
        lead = found.estimate.at(view.run.index(head))
        interval = f"{lead.interval_in_words('+.3f')}." if lead.has_interval else NO_INTERVAL
        yield Note(f"{head.label} has {lead.value:+.3f} on {view.baseline}. {interval}")
    yield Note(
        f"A winner {view.winning}, corrected for all the heads. Only anaphors link, which gives away the number of "
        "entities, so even a random link has a high CoNLL F1. "
        + f"{language_note(view.run.language)} "
        + " ".join(view.run.notes[:3])
    )
    yield Listing(view.table.only(first=_ROWS), "best-heads", saved=view.table)
    yield Listing(view.baseline_table(), "baselines")
    yield head_methods.of_heads(view)


def of_groups(view: GroupView, head: Head) -> Iterator[Block]:
    yield Finding(view.finding())
    yield Finding(view.describe(head))
    listed = list(dict.fromkeys([*view.ranked_heads[:_ROWS], *view.leaders]))
    yield Listing(view.table(listed), "gaps-by-head", saved=view.table())
    novels = f", then the {len(view.leaders)} heads that lead on novels by CoNLL F1" if view.leaders else ""
    yield Note(
        f"The widest gaps{novels}. A gap is clear if it survives a correction for all {len(view.run.heads)} heads. "
        f"{' '.join(view.run.notes[:2])}"
    )
    yield head_methods.of_groups(view)


def of_combinations(run: Run, shown: Sequence[Combination], measure: str, baseline: str) -> Iterator[Block]:
    table = combination.combination_table(run, shown, measure, baseline)
    yield Listing(table, "combinations")
    yield Note(
        f"The difference is in {combination.difference_title(run, measure, baseline)}. The oracle takes a right link "
        "whenever any head has one, so it is a ceiling on their first choices and not a system; learned also "
        "weighs runners-up, and with few heads can pass it. Max and learned see no answer. "
        f"{combination.how_chosen(run, combination.most_fitted(shown))} {interval_note(table.rows)}"
    )
    yield head_methods.of_combinations(run, shown, measure, baseline)


def of_ablation(run: Run, ablation: Ablation) -> Iterator[Block]:
    yield Finding(ablation_finding(ablation))
    yield Listing(ablation_table(run, ablation), "ablation")
    yield Note(
        f"{ablation_title(ablation)}. Excess is the chosen heads' change minus that of random heads from the same "
        f"layers; its interval resamples passages and draws. “Just after” is the {TOKENS_AFTER} tokens after an "
        "anaphor. Later heads are those above the lowest layer switched off."
    )
    yield Chart(ablation_effects(run, ablation, "link_f1"), "ablation-link_f1")
    yield causal_methods.of_ablation(run, ablation)


def example_pair(whole: PatchMap) -> Iterator[Block]:
    """A typed pair is on the page already."""
    if whole.meta.example and short_name(whole.meta.pairs) != TYPED_PAIR_FILE:
        prompt, answer, other_prompt, other_answer = whole.meta.example
        yield Note(f"“{prompt}” → {answer.strip()}, against “{other_prompt}” → {other_answer.strip()}.")


def of_patching(run: Run, patched: Patched) -> Iterator[Block]:
    yield Finding(task.task_finding(patched.whole))
    if patched.whole.does_the_task:
        yield from example_pair(patched.whole)
        yield from _effects(run, patched)
    yield causal_methods.of_patching(patched)


def _effects(run: Run, patched: Patched) -> Iterator[Block]:
    whole, chosen, cut, circuit = patched
    yield Finding(" ".join(summary.findings(patched)[1:]))
    yield Note(f"{patching.WHAT_IS_AN_EFFECT} {patching.agreement_finding(whole, run)}")
    if chosen:
        yield Listing(patching.set_table(whole, chosen), "set-effects")
    if cut:
        yield Note(cutting.WHAT_IS_A_CUT)
        yield Listing(cutting.cut_table(whole, cut), "cut-effects")
    yield Note(f"{patching.where_finding(whole, run)} The strongest single heads, whichever way they pull:".strip())
    table = patching.head_table(whole, run)
    yield Listing(table.only(first=LISTED_HEADS), "head-effects", saved=table)
    if circuit and circuit.paths:
        view = CircuitView(whole, circuit, linking_run(run))
        yield Note(view.finding())
        yield Listing(view.path_table().only(first=LISTED_PATHS), "circuit-paths", saved=view.path_table())


def of_side(found: HeadPaths, side: str) -> Iterator[Block]:
    """A head's senders or its readers, if it has any."""
    if sides(found)[side]:
        table = paths.side_table(found, side)
        yield Note(f"{paths.side_title(found, side)}:")
        yield Listing(table.only("head", "through", "effect", "low", "high", first=LISTED_PATHS), side, saved=table)


def of_rankers(found: Mapping[str, Ranking], width: int) -> Iterator[Block]:
    yield Note(
        "Hit@3 is how often a right sentence is in the top three. Seeds is the range of MRR over trainings. Each "
        "paper is scored by a ranker that never saw it. Wider spans raise every score, partly by luck alone."
    )
    pairs = [*citations.close_findings(found, width), *citations.gain_from_attention(found, width)]
    yield from map(Note, (citations.finding(found, width), *dict.fromkeys(pairs)))
