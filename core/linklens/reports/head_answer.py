"""Which heads find antecedents, in the few words that the first page opens with."""

import numpy as np

from linklens.corpora.load import NOVELS
from linklens.reports import plain
from linklens.reports.head_view import HeadView, head_view
from linklens.reports.kinds import string_matcher_note
from linklens.reports.table import in_sentence
from linklens.store.runs import list_runs, with_scores

_TITLES = {"litbank": "LitBank", "bookcoref": "BookCoref"}
_TO_BEAT = plain.BASELINE_NAMES | {"rules": "the rules", "random": "chance"}


def head_answer(view: HeadView) -> str:
    if not view.anaphors:
        return view.finding()
    return " ".join(filter(None, [_leader(view), _verdict(view), _caveat(view)]))


def how_to_read(view: HeadView) -> str:
    measure = in_sentence(view.measure)
    colours = f"The redder, the higher its {measure}."
    if view.baseline:
        colours = f"Red has a higher {measure} than {plain.BASELINE_NAMES[view.baseline]}, and blue a lower."
    dots = " A dot needs a clear lead by link F1 too." * (len(view.bars) > 1)
    return f"Each cell is a head; click one. {colours}{dots}"


def _leader(view: HeadView) -> str:
    links = view.bars[0]
    who = view.best.label
    if view.best != links.best:
        who += f", best by {in_sentence(view.measure)},"
    bar = links.strongest_baseline
    if bar == "same-string":  # it often makes no link, so its link F1 is far from a share of the anaphors
        scores = f"{links.value(view.best):.2f}, and {plain.BASELINE_NAMES[bar]} {links.value(bar):.2f}"
        return plain.on_slice(view.slice, f"{who} finds antecedents with link F1 {scores}.")
    # The rules may make no link, so theirs is a score and not a share of the anaphors.
    rival = plain.BASELINE_NAMES[bar] + " score" * (bar == "rules")
    return plain.on_slice(
        view.slice,
        f"{who} picks the right antecedent {plain.percent(links.value(view.best))} of the time, "
        f"and {rival} {plain.percent(links.value(bar))}.",
    )


def _verdict(view: HeadView) -> str:
    links = view.bars[0]
    if view.winners is None:
        return "The passages are too few to tell that from luck."
    is_the_only_bar = np.array_equal(view.winners, np.asarray(links.beats))
    bar = _TO_BEAT[links.strongest_baseline] if is_the_only_bar else "every baseline"
    if count := int(view.winners.sum()):
        verb = "beats" if count == 1 else "beat"
        return plain.sentence(f"{plain.count(count)} of the {len(view.run.heads):,} heads clearly {verb} {bar}.")
    is_above_chance = np.any(head_view(view.run, "link_f1", "random", view.slice).beats)
    return f"No head clearly beats {bar if is_above_chance else 'chance'}."


def _caveat(view: HeadView) -> str:
    """The one that changes the answer most."""
    if string_matcher_note(view.run, [view.best]):
        return f"{view.best.label} matches repeated words."
    links = view.bars[0]
    is_behind = links.value(view.best) < links.value(links.strongest_baseline)
    if is_behind and view.value(view.best) > view.value(links.strongest_baseline):
        return f"The chart's {in_sentence(view.measure)} is kinder."
    if view.run.meta.corpus.labels in ("gold", "user"):
        return ""
    if corpus := _refuted_on(view):
        return f"On {corpus}'s human labels, none does."
    return "The labels are model-made."


def _refuted_on(view: HeadView) -> str | None:
    """Novels labelled by people, on which the same model has no winner although it has one here."""
    if view.winners is None or not view.winners.any():
        return None
    same_model = (run for run in list_runs() if run.model == view.run.model and view.slice in run.slices)
    by_people = [run for run in same_model if run.corpus in NOVELS and run.meta.corpus.labels == "gold"]
    run = next(with_scores(sorted(by_people, key=lambda one: -one.anaphors)), None)
    winners = head_view(run, "link_f1", slice_name=view.slice).winners if run else None
    return _TITLES.get(run.corpus, run.corpus) if run and winners is not None and not winners.any() else None
