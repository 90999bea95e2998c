"""The Passage page's list of passages, with its order and its search."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import streamlit as st

from linklens.arrays import Ints
from linklens.corpora.passage import Passage
from linklens.dashboard import address, current, widgets
from linklens.dashboard.current import IN_A_PASSAGE
from linklens.figures.view_data import Navigation
from linklens.head import Head
from linklens.reports.passage_finding import ErrorFilter, next_with_error, opening_passage, places_holding
from linklens.reports.passages import (
    EVERY_HEAD_MARK,
    LABEL,
    ORDERS,
    Tally,
    on_every_head,
    opening_words,
    places,
    tallies,
)
from linklens.reports.search import MARKED_HITS, search_pattern
from linklens.store.runs import Run, list_runs
from linklens.studies.heads.systems import Rival, System

# The arrow view puts these in the address. They decide where its next error is.
_FILTERS = ("slice", "beyond", "differ", "distance")


@dataclass(frozen=True)
class Choice:
    passage: Passage
    listed: dict[str, Passage]  # by id, in the list's order
    scores: dict[str, Tally]
    found: list[str] | None  # by the search, if there is one
    mapped: list[str]  # those that have every head's links


def chosen_slice(run: Run) -> str:
    """The arrow view has the control, and tells the server of a change."""
    name = current.asked_slice()
    address.carry(slice=address.get("slice") and name)
    return name if name in run.every_slice else "all"


def _searched() -> re.Pattern[str] | None:
    return search_pattern(address.get("search") or "")


def _found(run: Run, passages: Sequence[Passage], pattern: re.Pattern[str] | None) -> list[str]:
    names = places(run)
    return [one.id for one in passages if pattern and any(map(pattern.search, (one.text, one.id, names[one.id])))]


def _in_order(ids: list[str], scores: dict[str, Tally]) -> list[str]:
    """Of passages that do equally well, the one with more anaphors says more. Those with none come last."""
    order = address.get("order")
    sign = 1 if order == "worst" else -1
    if order == "corpus":
        return ids
    return sorted(ids, key=lambda one: (not scores[one].anaphors, sign * scores[one].share, -scores[one].anaphors))


def _asked_for(run: Run) -> str | None:
    """A sample story may stand in for a passage whose corpus is missing. That one is shown once it is downloaded."""
    asked = address.get("passage")
    awaited = address.get("awaited")
    if asked is None or asked in run.ids:
        return asked
    address.complete(**dict.fromkeys(IN_A_PASSAGE))
    if run.corpus != address.get("corpus"):
        address.complete(awaited=asked)
        return None
    address.complete(awaited=None)
    if not any(asked in one.ids for one in list_runs() if one.corpus == "samples"):
        widgets.warn([f"This run has no passage {asked}."])
    return awaited if awaited in run.ids else None


def _opening(run: Run, passages: Sequence[Passage], system: System, slice_name: str, mapped: Ints) -> str:
    stored = places_holding(run, [system] if isinstance(system, Head) else [])
    return opening_passage(run, passages, system, slice_name, mapped=mapped, stored=stored).id


def choose(run: Run, passages: Sequence[Passage], system: System, slice_name: str) -> Choice:
    by_id = dict(zip(run.ids, passages, strict=True))
    asked = _asked_for(run)
    pattern = _searched()
    found = _found(run, passages, pattern)
    with_every_head = places_holding(run, run.heads)
    mapped = [run.ids[place] for place in with_every_head]
    chosen = asked or (found[0] if found else _opening(run, passages, system, slice_name, with_every_head))
    address.complete(passage=chosen)
    scores = tallies(run, system, slice_name)
    ids = [one for one in run.ids if one in found or one == chosen] if found else run.ids
    listed = {one: by_id[one] for one in _in_order(ids, scores)}
    return Choice(by_id[chosen], listed, scores, found if pattern else None, mapped)


def draw_list(run: Run, passages: Sequence[Passage], choice: Choice) -> None:
    place = places(run)
    marked = set(choice.mapped) if len(choice.mapped) < len(run.ids) else set()

    def label(one: str) -> str:
        mark = f"{EVERY_HEAD_MARK} " if one in marked else ""
        right, anaphors = choice.scores[one]
        opening = opening_words(choice.listed[one].text)
        return mark + LABEL.format(place=place[one], right=right, anaphors=anaphors, opening=opening)

    def first_found(typed: str) -> dict[str, str | None]:
        hits = _found(run, passages, search_pattern(typed))
        return dict.fromkeys(IN_A_PASSAGE) | {"passage": hits[0]} if hits and choice.passage.id not in hits else {}

    title = "Passage" if choice.found is None else f"Passage ({len(choice.found) or 'none'} found)"
    address.choice(title, "passage", list(choice.listed), format_func=label, resets=("mention", "entity", "awaited"))
    address.text("Search the passages", "search", also=first_found, placeholder="Words or an id")


def draw_order() -> None:
    address.choice("Sort by", "order", list(ORDERS), format_func=ORDERS.get)


def _error_filter(slice_name: str, rival: Rival | None) -> ErrorFilter:
    least_words = 0.0
    with suppress(ValueError):
        least_words = max(least_words, float(address.get("distance") or 0))
    return ErrorFilter(
        slice_name,
        rules_fail=address.get("beyond") == "1",
        rival_differs=rival is not None and address.get("differ") == "1",
        least_words=least_words,
    )


def navigation(run: Run, choice: Choice, system: System, rival: Rival | None, slice_name: str) -> Navigation:
    pattern = _searched()
    hits = [match.span() for match in islice(pattern.finditer(choice.passage.text), MARKED_HITS)] if pattern else []
    later = islice(choice.listed.values(), list(choice.listed).index(choice.passage.id) + 1, None)
    onward = next_with_error(run, later, system, rival, _error_filter(slice_name, rival))
    return {
        "step": address.steps(),
        "hits": hits,
        "filters": {name: address.get(name) for name in _FILTERS},
        "onward": onward.id if onward else None,
    }


def offer_every_head(mapped: Sequence[str]) -> None:
    """For a passage that has only some heads' links."""
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.note(on_every_head(len(mapped)))
        st.button("Open one", on_click=address.put, kwargs={"passage": mapped[0], "mention": None, "entity": None})
