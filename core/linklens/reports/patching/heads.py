"""What single heads and sets of heads carry, and where in the prompt they act."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from linklens.arrays import Ints
from linklens.coreference.patching import PARTS_OF_A_PROMPT, effects
from linklens.errors import LinklensError
from linklens.head import Head, list_heads
from linklens.intervals import Estimate, number
from linklens.models import short_name
from linklens.reports import plain
from linklens.reports.head_view import head_view
from linklens.reports.patching.task import interval_note
from linklens.reports.table import Table
from linklens.store.patching import PatchedSet, PatchMap
from linklens.store.runs import Run
from linklens.studies.causal.circuit import circuit_heads, main_parts
from linklens.studies.heads.leaders import best_linkers

WHAT_IS_A_PATCH = (
    "A head can look at the right person without the model acting on it. To patch a head is to give it its output "
    "from a prompt with one word changed, and see how far the answer follows."
)
WHAT_IS_AN_EFFECT = (
    "An effect is the share of the model's change of mind that comes with a head's output, when that is taken from "
    "the other prompt. 1 is all of it, and a negative one pulls the other way."
)
PART_NAMES = ("at the changed word", "after the changed word", "at the last word")


def ranking(whole: PatchMap) -> Ints:
    """The largest effect first, whatever its sign."""
    return np.argsort(-np.abs(whole.effects.value), kind="stable")


def strongest(whole: PatchMap) -> Head:
    return whole.meta.model.every_head[int(whole.effects.value.argmax())]


def map_finding(whole: PatchMap) -> str:
    top = whole.index(strongest(whole))
    how = "" if whole.exact[top] else ", by an estimate"
    return (
        f"Alone, {strongest(whole).label} carries the most of that change{how}: "
        f"{whole.effects.at(top).in_words('.0%')}."
    )


def head_finding(whole: PatchMap, head: Head) -> str:
    index = whole.index(head)
    how = "" if whole.exact[index] else ", by an estimate"
    return f"{head.label} alone carries {whole.effects.at(index).in_words('.1%')}{how}."


def where_finding(whole: PatchMap, run: Run | None) -> str:
    """Of the heads that matter most. A run adds how well they link."""
    if whole.parts is None or not whole.does_the_task:
        return ""
    heads = sorted(circuit_heads(whole), key=lambda head: -abs(whole.effects.value[whole.index(head)]))
    ranks = head_view(run, "link_f1").ranking.argsort() + 1 if run else None

    def named(head: Head) -> str:
        return head.label if ranks is None else f"{head.label} ({ranks[whole.index(head)]})"

    parts = main_parts(whole)
    groups = {name: [head for head in heads if parts[whole.index(head)] == n] for n, name in enumerate(PART_NAMES)}
    listed = "; ".join(f"{name}, {', '.join(map(named, group))}" for name, group in groups.items() if group)
    legend = f" Brackets hold their ranks by link F1 on {short_name(run.corpus)}, of {len(run.heads)}." if run else ""
    return f"Where the circuit's heads act most: {listed}.{legend}"


def what_it_lacks(whole: PatchMap) -> str:
    said = "This result is from an earlier release, which did not record where each head acts."
    return said if whole.parts is None and whole.does_the_task else ""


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
        f"Random heads of the same layers carry from {plain.percent(random.min())} to {plain.percent(random.max())}, "
        f"in {len(random)} draw{'s' * (len(random) > 1)}."
    )


def caption(whole: PatchMap) -> str:
    return f"Effects of patching. Those that are not exact are estimates. {whole.caption}"


def head_columns(whole: PatchMap, index: int) -> dict[str, Any]:
    return whole.effects.at(index).columns("effect") | {"exact": bool(whole.exact[index])}


def part_columns(whole: PatchMap, index: int) -> dict[str, float | None]:
    parts = whole.effects_by_part[:, index]
    return dict(zip(PARTS_OF_A_PROMPT, map(number, parts), strict=True)) | {"estimate": number(parts.sum())}


def head_table(whole: PatchMap, run: Run | None = None) -> Table:
    """In the order of `ranking`. A run adds each head's link F1."""
    heads = whole.meta.model.every_head
    links = head_view(run, "link_f1").head_values if run else None
    rows = [
        {"head": heads[n].label}
        | head_columns(whole, n)
        | ({} if links is None else {"link_f1": float(links[n])})
        | ({} if whole.parts is None else part_columns(whole, n))
        for n in ranking(whole)
    ]
    parts = " The three parts add up to the estimate, which an exact effect can differ from." * (
        whole.parts is not None
    )
    about = f"The strongest first, whichever way they pull.{parts} {interval_note(whole)} {caption(whole)}"
    return Table(rows, about + (f" | Link F1: {run.caption}" if run else ""))


def set_rows(sets: Sequence[Sequence[Head]], found: Estimate) -> list[dict[str, Any]]:
    """The chosen heads, and then each random draw."""
    return [
        {"set": f"random {n}" if n else "chosen", "heads": list_heads(heads)} | found.at(n).columns("effect")
        for n, heads in enumerate(sets)
    ]


def set_table(whole: PatchMap, chosen: PatchedSet) -> Table:
    rows = set_rows([chosen.meta.heads, *chosen.meta.controls], set_effects(whole, chosen))
    return Table(rows, f"Exact effects of patching sets of heads. {interval_note(whole)} {whole.caption}")


def require_same_model(whole: PatchMap, run: Run) -> None:
    if run.model.lineage != whole.meta.model.ref.lineage:
        raise LinklensError(f"{run.title} is not of the model that was patched, so their heads do not correspond.")


def agreement_finding(whole: PatchMap, run: Run) -> str:
    """Whether the heads that look at antecedents are the heads that matter."""
    from scipy.stats import spearmanr

    by_effect = np.argsort(-whole.effects.value, kind="stable").tolist()
    linkers = list(map(whole.index, best_linkers(run)))
    top = len(linkers)
    shared = [run.heads[n] for n in by_effect[:top] if n in linkers]
    correlation = np.nan_to_num(spearmanr(head_view(run, "link_f1").head_values, whole.effects.value).statistic)
    return (
        f"Of the {top} heads that carry the most, {len(shared) or 'none'} {'are' if len(shared) > 1 else 'is'} "
        f"among the {top} best by link F1 on {short_name(run.corpus)}{f' ({list_heads(shared)})' if shared else ''}"
        f"{_nearest_miss(whole, by_effect, linkers)}. "
        f"Over all {len(run.heads)} heads, the two rankings correlate at {correlation:.2f}."
    )


def _nearest_miss(whole: PatchMap, by_effect: list[int], linkers: list[int]) -> str:
    """The count above has a sharp edge. A head that was only estimated is not named."""
    top = len(linkers)
    missed = next((n for n in by_effect[top:] if n in linkers), None)
    if missed is None or not whole.exact[missed]:
        return ""
    short_by = whole.effects.value[by_effect[top - 1]] - whole.effects.value[missed]
    return (
        f"; the next of those, {whole.meta.model.every_head[missed].label}, is number {by_effect.index(missed) + 1} "
        f"by effect, and misses by {short_by:.3f}"
    )
