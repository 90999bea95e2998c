"""All that a patching request found: as a page's opening answer, as sentences, and as JSON."""

from collections import Counter
from typing import Any

import numpy as np

from linklens.head import Head
from linklens.intervals import Estimate
from linklens.reports import plain
from linklens.reports.patching import heads, task
from linklens.reports.patching.circuit import CircuitView
from linklens.reports.patching.cutting import cut_effects, cut_finding, cut_report
from linklens.store.patching import PatchedSet, PatchMap
from linklens.store.runs import Run
from linklens.studies.causal.circuit import main_parts
from linklens.studies.causal.patching import Patched

_VERDICTS = ((0.8, "Yes."), (0.1, "Partly."), (0, "Barely."))  # from these shares up
_TOO_FEW = "Too few to tell."
_WIDEST_NULL = 0.5  # an interval that takes in the random heads, and is wider than this, shows nothing either way


def findings(patched: Patched) -> list[str]:
    whole, chosen, cut, _ = patched
    if not whole.does_the_task:
        return [task.task_finding(whole)]
    together = [heads.set_finding(whole, chosen)] if chosen else []
    cutting = [cut_finding(whole, cut)] if cut else []
    return [task.task_finding(whole), *together, *cutting, heads.map_finding(whole)]


def needs_more_pairs(patched: Patched) -> bool:
    whole, chosen = patched.whole, patched.chosen
    has_share = whole.does_the_task and chosen is not None and bool(chosen.meta.heads)
    return task.is_too_few(whole) or bool(chosen and has_share and _verdict(whole, chosen) == _TOO_FEW)


def answer(patched: Patched, which: str) -> str:
    """Whether the model uses the chosen heads. `which` names them, as in "the five best heads"."""
    whole, chosen, _, _ = patched
    if not whole.does_the_task:
        return _why_no_share(whole)
    unsteady = "The change is small, so shares are unsteady." * task.is_unsteady(whole)
    top = heads.strongest(whole)
    if chosen is None or not chosen.meta.heads:
        share = plain.percent(whole.effects.value[whole.index(top)])
        alone = f"Alone, {top.label} carries the most of the model's change of mind: {share}."
        too_few = "The pairs are too few to tell that from luck." * task.is_too_few(whole)
        return plain.as_many_as_fit(f"Not known yet for {which}. {alone}", too_few or unsteady)
    found = heads.set_effects(whole, chosen).value
    carry = "carries" if len(chosen.meta.heads) == 1 else "carry"
    opening = (
        f"{_verdict(whole, chosen)} {plain.sentence(which)} {carry} {plain.percent(found[0])} of the model's change "
        f"of mind, and random heads at most {plain.percent(found[1:].max())}."
    )
    return plain.as_many_as_fit(
        opening, _on_the_link(patched, float(found[0])), unsteady or _on_the_place(whole, chosen)
    )


def _verdict(whole: PatchMap, chosen: PatchedSet) -> str:
    found = heads.set_effects(whole, chosen)
    share: Estimate = found.at(0)
    random = float(found.value[1:].max())
    if not share.has_interval:
        return _TOO_FEW
    if share.high < min(random, 0):
        return "They pull the other way."
    if share.low <= max(random, 0):
        return _TOO_FEW if share.high - share.low > _WIDEST_NULL else "Not clearly."
    return next(words for least, words in _VERDICTS if share.value >= least)


def _on_the_link(patched: Patched, carried: float) -> str:
    """A cut can take only about half of what a patch can. It is little if it is clearly under half of that again."""
    if patched.cut is None:
        return ""
    found = cut_effects(patched.whole, patched.cut)
    cost = found.at(0)
    cutting = f"cutting {'its' if len(patched.cut.meta.heads) == 1 else 'their'} link to the antecedent"
    if cost.value <= 0:
        return plain.sentence(f"{cutting} does no harm.")
    everywhere = f", and every head's {plain.percent(found.value[-1])}" * bool(found.value[-1] > 0)
    if cost.high < carried / 4:
        return f"But {cutting} costs only {plain.percent(cost.value)}{everywhere}."
    return plain.sentence(f"{cutting} costs {plain.percent(cost.value)}{everywhere}.")


def _clear_part(whole: PatchMap, head: Head) -> int | None:
    """The part of the prompt that has over half of its estimate."""
    sizes = np.abs(whole.effects_by_part[:, whole.index(head)])
    part = int(main_parts(whole)[whole.index(head)])
    return part if sizes[part] > sizes.sum() / 2 else None


def _on_the_place(whole: PatchMap, chosen: PatchedSet) -> str:
    together = chosen.meta.heads
    top = heads.strongest(whole)
    [(part, count)] = Counter(_clear_part(whole, head) for head in together).most_common(1)
    if part is None or count <= len(together) / 2:
        return f"The strongest single head is another: {top.label}." * (top not in together)
    who = "they" if count == len(together) else plain.count(count)
    return plain.sentence(f"{'it acts' if count == 1 else f'{who} act'} {heads.PART_NAMES[part]}.")


def _why_no_share(whole: PatchMap) -> str:
    count = len(whole.own)
    pairs = "this pair" if count == 1 else f"these {plain.counted(count, 'pair')}"
    if task.are_identical(whole):
        return "There is nothing to measure. The two prompts are identical, so the model cannot change its mind."
    if (whole.gaps < 0).all():
        opening = _TOO_FEW if task.is_too_few(whole) else "It cannot be told here."
        why = "Either it fails at this task, or the answers are swapped."
        return f"{opening} The model leans the wrong way on {pairs}. {why}"
    if task.is_too_few(whole):
        right = int((whole.gaps > 0).sum())
        on = f"all of {pairs}, but unevenly" if right == count else f"{plain.count(right)} of {pairs}"
        return f"{_TOO_FEW} The model leans the right way on {on}, so no head is given a share."
    return (
        f"It cannot be told here. The model does not do the task on {pairs}: "
        "its answer does not follow the changed words, so no head can carry that change."
    )


def patch_report(patched: Patched, novels: Run | None) -> dict[str, Any]:
    whole, chosen, cut, circuit = patched
    every_head = enumerate(whole.meta.model.every_head)
    report = task.task_report(whole) | {
        "finding": " ".join([*findings(patched), *task.notes(whole)]),
        "where": heads.where_finding(whole, novels) or None,
        "lacks": heads.what_it_lacks(whole) or None,
        "heads": [
            head._asdict() | heads.head_columns(whole, n) | heads.part_columns(whole, n) for n, head in every_head
        ],
    }
    if needs_more_pairs(patched):
        report |= {"too_few_to_tell": True, "next_step": task.next_step(whole)}
    if chosen:
        found = heads.set_effects(whole, chosen)
        sets = chosen.meta.model_dump(mode="json", include={"heads", "controls"})
        report["chosen"] = found.at(0).columns("effect") | {"random": found.value[1:].tolist()} | sets
    if cut:
        report["cut"] = cut_report(whole, cut)
    if circuit:
        report["circuit"] = CircuitView(whole, circuit, novels).report()
    return report
