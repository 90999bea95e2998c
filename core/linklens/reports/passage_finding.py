"""Which passage to show: the one to open on, and the next that has an error."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from heapq import nlargest

import numpy as np

from linklens.coreference.anaphors import is_right
from linklens.coreference.links import NO_LINK
from linklens.corpora.passage import Passage
from linklens.head import Head
from linklens.reports.passage_facts import facts_of
from linklens.reports.passages import Tally, tallied_slice, tallies
from linklens.store.runs import Run
from linklens.studies.heads.systems import Rival, System, is_stored, links_of

_SEVERAL = 3
_SHORTLIST = 20


def telling_passage(run: Run, passages: Sequence[Passage], system: System, slice_name: str) -> Passage:
    """One with right and wrong links among several entities, where the system does about as well as it usually does."""
    scores = tallies(run, system, slice_name)
    usual = Tally(*map(sum, zip(*scores.values(), strict=True))).share
    usual_size = np.median([scores[one.id].anaphors for one in passages])

    def mixture(passage: Passage) -> tuple[int, bool, bool]:
        right, anaphors = scores[passage.id]
        return min(right, anaphors - right, _SEVERAL), anaphors > 0, bool(anaphors >= usual_size)

    def variety(passage: Passage) -> tuple[bool, int]:
        entities = set(passage.entities[facts_of(passage).members(slice_name)].tolist())
        return mixture(passage)[0] > 0, min(len(entities), _SEVERAL)

    shortlist = nlargest(_SHORTLIST, passages, key=lambda one: (mixture(one), -abs(scores[one.id].share - usual)))
    return max(shortlist, key=variety)


def opening_passage(run: Run, by_id: dict[str, Passage], system: System, slice_name: str, mapped: list[str]) -> str:
    """It has every head's links, unless none of those passages has an anaphor of the slice."""
    scores = tallies(run, system, slice_name)
    with_system = run.passages_holding([system]) if isinstance(system, Head) and mapped != run.ids else run.ids
    filled = (ids for ids in (mapped, with_system) if any(scores[one].anaphors for one in ids))
    ids = next(filled, mapped or with_system or run.ids)
    return telling_passage(run, [by_id[one] for one in ids], system, slice_name).id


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
