"""Whose runners-up a smaller copy of a run keeps."""

from linklens.coreference.links import Head
from linklens.coreference.statistics import rank_systems
from linklens.store.attachments import Combination
from linklens.store.runs import Run
from linklens.studies.combine import stored_combinations

_LEADERS = 5


def _behind(combinations: list[Combination]) -> set[Head]:
    return {head for one in combinations for heads in (one.meta.heads, *one.meta.fold_heads) for head in heads}


def _best_by_link_f1(run: Run, slice_name: str, count: int) -> list[Head]:
    counts = run.scores.counts_in(slice_name)[:, :, : len(run.heads)]
    return [run.heads[index] for index in rank_systems(counts, "link_f1")[:count]]


def heads_to_export(run: Run, top: int | None) -> list[Head] | None:
    """The best `top`, and those that any stored combination is drawn from. None is all."""
    return None if top is None else sorted({*run.ranked_heads[:top], *_behind(stored_combinations(run))})


def heads_to_ship(run: Run, top: int | None) -> list[Head] | None:
    """The best `top`, and every head that a page puts forward. None is all."""
    if top is None:
        return None
    of_slices = [head for name in run.slices for head in _best_by_link_f1(run, name, _LEADERS if name == "all" else 1)]
    combined = _behind([one for one in stored_combinations(run) if one.meta.top == _LEADERS])
    return sorted({*run.ranked_heads[:top], *of_slices, *combined})
