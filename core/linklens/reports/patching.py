"""Patching as sentences, tables and JSON."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from linklens.arrays import Ints
from linklens.coreference.patching import MIN_PAIRS_TO_TEST, effects, is_undecided, mean_gap
from linklens.errors import LinklensError
from linklens.head import Head, list_heads
from linklens.intervals import Estimate
from linklens.models import short_name
from linklens.reports import plain
from linklens.reports.head_view import head_view
from linklens.reports.table import Table
from linklens.store.patching import PatchedSet, PatchMap
from linklens.store.runs import Run

TOP = 10
_STEADY_FROM = 0.6  # of the prompts preferring their own answer; chance is a half
_VERDICTS = ((0.8, "Yes."), (0.1, "Partly."), (0, "Barely."))  # from these shares up
WHAT_IS_AN_EFFECT = (
    "An effect is the share of the model's change of mind that comes with a head's output, when that is taken from "
    "the other prompt. 1 is all of it, and a negative one pulls the other way."
)


def own_share(whole: PatchMap) -> float:
    """Of both prompts of every pair, those that prefer their own answer."""
    return float(np.mean([whole.own > 0, whole.other < 0]))


def task_finding(whole: PatchMap) -> str:
    meta = whole.meta
    count = len(whole.own)
    gap = mean_gap(whole.gaps)
    pairs = "this pair" if count == 1 else f"these {count:,} pairs"
    if meta.identical == count:
        return f"The two prompts are identical in {pairs}, so there is no gap and no head can carry any of it."
    measured = (
        f"changing the prompt moves its preference between the two answers by {gap.in_words('.2f', 'nats')}, "
        f"and {own_share(whole):.0%} of the prompts prefer their own answer"
    )
    if is_undecided(whole.gaps):
        return (
            f"{plain.sentence(pairs)} are too few to tell whether {meta.model.title} does the task, "
            f"so no head is given a share: {measured}."
        )
    if not whole.does_the_task:
        return f"{meta.model.title} does not do the task on {pairs}, so no head is given a share: {measured}."
    if count < MIN_PAIRS_TO_TEST:
        return f"On {pairs}, {meta.model.title} leans the right way, though that is too few to test: {measured}."
    return f"{meta.model.title} does the task on {pairs}: {measured}."


def notes(whole: PatchMap) -> list[str]:
    meta = whole.meta
    said = {
        f"Pairs left out, because their prompts differ in the number of tokens: {meta.left_out:,}.": meta.left_out,
        f"Pairs whose two prompts are identical, and so have no gap: {meta.identical:,}.": (
            0 < meta.identical < len(whole.own)
        ),
        "The gap is small beside the model's liking for one answer, so shares of it are unsteady and can pass 100%.": (
            whole.does_the_task and own_share(whole) < _STEADY_FROM
        ),
    }
    return [sentence for sentence, applies in said.items() if applies]


def ranking(whole: PatchMap) -> Ints:
    """The largest effect first, whatever its sign."""
    return np.argsort(-np.abs(whole.effects.value), kind="stable")


def map_finding(whole: PatchMap) -> str:
    top = int(whole.effects.value.argmax())
    how = "" if whole.exact[top] else ", by an estimate"
    return (
        f"Alone, {whole.meta.model.every_head[top].label} carries the most of that change{how}: "
        f"{whole.effects.at(top).in_words('.0%')}."
    )


def set_effects(whole: PatchMap, chosen: PatchedSet) -> Estimate:
    """Of the chosen heads, and then of each random draw."""
    return effects(chosen.sums, whole.gaps)


def set_finding(whole: PatchMap, chosen: PatchedSet) -> str:
    found = set_effects(whole, chosen)
    heads = chosen.meta.heads
    if not heads:
        return f"With no head patched, the effect is {found.value[0]:.0%}."
    random = found.value[1:]
    carry = "carries" if len(heads) == 1 else "together carry"
    return (
        f"{list_heads(heads)} {carry} {found.at(0).in_words('.0%', 'of that change')}. "
        f"Random heads of the same layers carry from {random.min():.0%} to {random.max():.0%}, "
        f"in {len(random)} draw{'s' * (len(random) > 1)}."
    )


def findings(whole: PatchMap, chosen: PatchedSet | None) -> list[str]:
    if not whole.does_the_task:
        return [task_finding(whole)]
    return [task_finding(whole), *([set_finding(whole, chosen)] if chosen else []), map_finding(whole)]


def answer(whole: PatchMap, chosen: PatchedSet | None, which: str) -> str:
    """Whether the model uses the chosen heads. `which` names them, as in "the five best heads"."""
    if not whole.does_the_task:
        return _why_no_share(whole)
    top = int(whole.effects.value.argmax())
    strongest = whole.meta.model.every_head[top]
    if chosen is None or not chosen.meta.heads:
        return (
            f"Not known yet for {which}. Alone, {strongest.label} carries the most of the model's change of mind: "
            f"{plain.percent(whole.effects.value[top])}. {_caveat(whole)}"
        ).strip()
    found = set_effects(whole, chosen)
    share = found.at(0)
    random = float(found.value[1:].max())
    carry = "carries" if len(chosen.meta.heads) == 1 else "carry"
    is_left_out = strongest not in chosen.meta.heads
    caveat = _caveat(whole) or f"The strongest single head is another: {strongest.label}." * is_left_out
    return (
        f"{_verdict(share, random)} When the prompt changes, {which} {carry} {plain.percent(share.value)} "
        f"of the model's change of mind, and random heads at most {plain.percent(random)}. {caveat}"
    ).strip()


def _verdict(share: Estimate, random: float) -> str:
    if not share.has_interval:
        return "Too few pairs to tell."
    if share.high < min(random, 0):
        return "They pull the other way."
    if share.low <= max(random, 0):
        return "Not clearly."
    return next(words for least, words in _VERDICTS if share.value >= least)


def _caveat(whole: PatchMap) -> str:
    return "The change is small, so shares are unsteady." * (own_share(whole) < _STEADY_FROM)


def _why_no_share(whole: PatchMap) -> str:
    count = len(whole.own)
    pairs = "this pair" if count == 1 else f"these {plain.counted(count, 'pair')}"
    if whole.meta.identical == count:
        return "There is nothing to measure. The two prompts are identical, so the model cannot change its mind."
    if is_undecided(whole.gaps):
        return f"Too few pairs to tell. The model leans the right way on {pairs}, but unevenly. Add more pairs."
    if (whole.gaps < 0).all():
        return f"It cannot be told here. The model leans the wrong way on {pairs}. Are the two answers swapped?"
    return (
        f"It cannot be told here. The model does not do the task on {pairs}: "
        "its answer does not follow the changed words, so no head can carry that change."
    )


def head_finding(whole: PatchMap, head: Head) -> str:
    index = whole.meta.model.every_head.index(head)
    how = "" if whole.exact[index] else ", by an estimate"
    return f"{head.label} alone carries {whole.effects.at(index).in_words('.1%')}{how}."


def caption(whole: PatchMap) -> str:
    return f"Effects of patching. Those that are not exact are estimates. {whole.caption}"


def _interval_note(whole: PatchMap) -> str:
    if len(whole.own) < MIN_PAIRS_TO_TEST:
        return f"There is no interval with fewer than {MIN_PAIRS_TO_TEST} pairs."
    return "The 95% intervals are over pairs."


def _head_columns(whole: PatchMap, index: int) -> dict[str, Any]:
    return whole.effects.at(index).columns("effect") | {"exact": bool(whole.exact[index])}


def head_table(whole: PatchMap, run: Run | None = None) -> Table:
    """In the order of `ranking`. A run adds each head's link F1."""
    heads = whole.meta.model.every_head
    links = head_view(run, "link_f1").head_values if run else None
    rows = [
        {"head": heads[n].label} | _head_columns(whole, n) | ({} if links is None else {"link_f1": float(links[n])})
        for n in ranking(whole)
    ]
    about = f"The strongest first, whichever way they pull. {_interval_note(whole)} {caption(whole)}"
    return Table(rows, about + (f" | Link F1: {run.caption}" if run else ""))


def set_table(whole: PatchMap, chosen: PatchedSet) -> Table:
    found = set_effects(whole, chosen)
    sets: Sequence[Sequence[Head]] = [chosen.meta.heads, *chosen.meta.controls]
    rows = [
        {"set": f"random {n}" if n else "chosen", "heads": list_heads(heads)} | found.at(n).columns("effect")
        for n, heads in enumerate(sets)
    ]
    return Table(rows, f"Exact effects of patching sets of heads. {_interval_note(whole)} {whole.caption}")


def require_same_model(whole: PatchMap, run: Run) -> None:
    if run.model.lineage != whole.meta.model.ref.lineage:
        raise LinklensError(f"{run.title} is not of the model that was patched, so their heads do not correspond.")


def agreement_finding(whole: PatchMap, run: Run) -> str:
    """Whether the heads that look at antecedents are the heads that matter."""
    from scipy.stats import spearmanr

    links = head_view(run, "link_f1")
    by_effect = np.argsort(-whole.effects.value, kind="stable").tolist()
    top = min(TOP, len(run.heads) // 4)
    best_linkers = links.ranking[:top].tolist()
    shared = [run.heads[n] for n in by_effect[:top] if n in best_linkers]
    correlation = np.nan_to_num(spearmanr(links.head_values, whole.effects.value).statistic)
    return (
        f"Of the {top} heads that carry the most, {len(shared) or 'none'} {'are' if len(shared) > 1 else 'is'} "
        f"among the {top} best by link F1 on {short_name(run.corpus)}{f' ({list_heads(shared)})' if shared else ''}"
        f"{_nearest_miss(whole, by_effect, best_linkers)}. "
        f"Over all {len(run.heads)} heads, the two rankings correlate at {correlation:.2f}."
    )


def _nearest_miss(whole: PatchMap, by_effect: list[int], best_linkers: list[int]) -> str:
    """The count above has a sharp edge, and may turn on a head that was only estimated."""
    top = len(best_linkers)
    missed = next((n for n in by_effect[top:] if n in best_linkers), None)
    if missed is None:
        return ""
    short_by = whole.effects.value[by_effect[top - 1]] - whole.effects.value[missed]
    how = "" if whole.exact[missed] else ", on an estimate"
    return (
        f"; the next of those, {whole.meta.model.every_head[missed].label}, is number {by_effect.index(missed) + 1} "
        f"and misses by {short_by:.3f}{how}"
    )


def patch_report(whole: PatchMap, chosen: PatchedSet | None) -> dict[str, Any]:
    gap = mean_gap(whole.gaps)
    meta = whole.meta
    report = {
        "pairs": len(whole.own),
        **gap.columns("gap", prefix="gap_"),
        "prefer_own_answer": own_share(whole),
        "does_the_task": whole.does_the_task,
        "finding": " ".join([*findings(whole, chosen), *notes(whole)]),
        "heads": [head._asdict() | _head_columns(whole, n) for n, head in enumerate(meta.model.every_head)],
        **meta.model_dump(include={"model", "dtype", "at", "left_out", "identical", "provenance"}),
        "source": whole.caption,
    }
    if chosen is None:
        return report
    found = set_effects(whole, chosen)
    sets = chosen.meta.model_dump(mode="json", include={"heads", "controls"})
    return report | {"chosen": found.at(0).columns("effect") | {"random": found.value[1:].tolist()} | sets}
