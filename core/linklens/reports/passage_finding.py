"""Which passage to show: the one to open on, and the next that has an error."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from linklens.arrays import Ints
from linklens.coreference.anaphors import is_right
from linklens.coreference.links import NO_LINK
from linklens.corpora.passage import Passage
from linklens.head import Head
from linklens.reports.passage_facts import facts_of
from linklens.reports.passages import tallied_slice, tallies, tally_arrays
from linklens.store.runs import Run
from linklens.studies.heads.systems import Rival, System, is_stored, links_of

_SEVERAL = 3
_SHORTLIST = 20


def telling_passage(run: Run, passages: Sequence[Passage], system: System, slice_name: str, among: Ints) -> Passage:
    """One with right and wrong links among several entities, where the system does about as well as it usually does.

    `passages` are all of the run's, and `among` the places of those that may be taken.
    """
    right, anaphors = tally_arrays(run, system, slice_name)
    unusual = np.abs(right / np.maximum(anaphors, 1) - right.sum() / max(anaphors.sum(), 1))
    mixture = np.minimum(np.minimum(right, anaphors - right), _SEVERAL)
    is_small = anaphors < np.median(anaphors[among])
    order = np.lexsort([key[among] for key in (unusual, is_small, anaphors == 0, -mixture)])  # the last counts most

    def variety(place: int) -> tuple[bool, int]:
        entities = set(passages[place].entities[facts_of(passages[place]).members(slice_name)].tolist())
        return bool(mixture[place]), min(len(entities), _SEVERAL)

    return passages[max(among[order[:_SHORTLIST]].tolist(), key=variety)]


def opening_passage(
    run: Run, passages: Sequence[Passage], system: System, slice_name: str, *, mapped: Ints, stored: Ints
) -> Passage:
    """It is `mapped`, with every head's links, unless none of those has an anaphor of the slice.

    `stored` are the places of those that have the system's links.
    """
    _, anaphors = tally_arrays(run, system, slice_name)
    filled = [places for places in (mapped, stored) if anaphors[places].any()]
    among = next(places for places in (*filled, mapped, stored, np.arange(len(passages))) if len(places))
    return telling_passage(run, passages, system, slice_name, among)


def places_holding(run: Run, heads: Sequence[Head]) -> Ints:
    return np.flatnonzero(run.link_store.holding(heads, run.input_keys))


@dataclass(frozen=True)
class ErrorFilter:
    """The arrow view's filters that hold from one passage to the next: see `passesFilters` in its scripts."""

    slice_name: str = "all"
    rules_fail: bool = False
    rival_differs: bool = False
    least_words: float = 0


def next_with_error(
    run: Run, later: Iterable[Passage], system: System, rival: Rival | None, wanted: ErrorFilter
) -> Passage | None:
    """The first of these that can be drawn, and on which a wrong link passes the filters."""
    scores = tallies(run, system, wanted.slice_name)
    scores_tell = isinstance(system, Head) and wanted == ErrorFilter(tallied_slice(run, system, wanted.slice_name))
    for passage in later:
        if scores[passage.id].right == scores[passage.id].anaphors or not is_stored(run, system, passage):
            continue
        compared = rival if rival and passage.key in rival[0].passage_keys else None
        if compared and not is_stored(*compared, passage):
            continue
        if scores_tell or _has_error(run, passage, system, compared, wanted):
            return passage
    return None


def _has_error(run: Run, passage: Passage, system: System, rival: Rival | None, wanted: ErrorFilter) -> bool:
    facts = facts_of(passage)
    links, _ = links_of(run, system, passage)
    errors = facts.members(wanted.slice_name) & (links != NO_LINK) & ~is_right(passage, links)
    errors &= facts.words_back(links) >= wanted.least_words
    if wanted.rules_fail:
        errors &= facts.rules_fail
    if wanted.rival_differs and rival:
        errors &= passage.entities[links] != passage.entities[links_of(*rival, passage)[0]]
    return bool(np.any(errors))
