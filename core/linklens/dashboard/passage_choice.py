"""The Passage page's list of passages, with its order and its search."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, islice

import streamlit as st

from linklens.coreference.metrics import LINK_COUNTS
from linklens.coreference.slices import SLICES
from linklens.corpora.passage import Passage
from linklens.dashboard import address, widgets
from linklens.dashboard.current import IN_A_PASSAGE
from linklens.figures.view_data import Navigation
from linklens.reports.passages import Tally, opening_words, places, tallies
from linklens.reports.search import search_pattern
from linklens.store.attachments import Combination
from linklens.store.runs import Run, list_runs
from linklens.studies.heads.systems import System

_ORDERS = {"best": "Head's best passages", "worst": "Head's worst passages", "corpus": "Place in the corpus"}
_MARKED_HITS = 200
EVERY_HEAD_MARK = "▦"


@dataclass(frozen=True)
class Choice:
    passage: Passage
    navigation: Navigation


def _found(run: Run, passages: Sequence[Passage], pattern: re.Pattern[str] | None) -> list[str]:
    names = places(run)
    return [one.id for one in passages if pattern and any(map(pattern.search, (one.text, one.id, names[one.id])))]


def _in_order(ids: list[str], scores: dict[str, Tally], order: str) -> list[str]:
    """Of passages that do equally well, the one with more anaphors says more. Those with none come last."""
    sign = -1 if order == "best" else 1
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


def _onward(run: Run, system: System, later: list[str]) -> dict[str, str]:
    if isinstance(system, Combination):
        erring = {"all": {one for one, tally in tallies(run, system).items() if tally.right < tally.anaphors}}
    else:
        counts = run.scores.slice_counts[..., run.index(system)]
        right, anaphors = (counts[LINK_COUNTS.index(name)] for name in Tally._fields)
        drawable = set(run.passages_holding([system]))
        erring = {
            name: drawable & set(compress(run.ids, errs)) for name, errs in zip(SLICES, right < anaphors, strict=True)
        }
    return {name: next(one for one in later if one in ids) for name, ids in erring.items() if ids.intersection(later)}


def choose(run: Run, passages: Sequence[Passage], system: System) -> Choice:
    pattern = search_pattern(address.get("search") or "")
    ids = run.ids
    asked = _asked_for(run)
    found = _found(run, passages, pattern)
    scores = tallies(run, system)
    mapped = run.passages_holding(run.heads)
    with st.sidebar:
        order = address.choice("Sort by", "order", list(_ORDERS), format_func=_ORDERS.get)
    place = places(run)
    by_id = dict(zip(ids, passages, strict=True))
    marked = set(mapped) if len(mapped) < len(ids) else set()

    def label(one: str) -> str:
        mark = f"{EVERY_HEAD_MARK} " if one in marked else ""
        return (
            f"{mark}{place[one]} · {scores[one].right}/{scores[one].anaphors} right · {opening_words(by_id[one].text)}"
        )

    def first_found(typed: str) -> dict[str, str | None]:
        hits = _found(run, passages, search_pattern(typed))
        return dict.fromkeys(IN_A_PASSAGE) | {"passage": hits[0]} if hits and chosen not in hits else {}

    listed = [one for one in ids if one in found or one == asked] if found else ids
    drawable = mapped or (not isinstance(system, Combination) and run.passages_holding([system])) or ids
    title = f"Passage ({len(found) or 'none'} found)" if pattern else "Passage"
    options = _in_order(listed, scores, order)
    chosen = asked or (found or drawable)[0]
    address.complete(passage=chosen)
    with st.container(key="passage-list"):
        address.choice(title, "passage", options, format_func=label, resets=("mention", "entity", "awaited"))
    address.text("Search the passages", "search", also=first_found, placeholder="Words or an id")
    hits = [match.span() for match in islice(pattern.finditer(by_id[chosen].text), _MARKED_HITS)] if pattern else []
    onward = _onward(run, system, options[options.index(chosen) + 1 :])
    return Choice(by_id[chosen], {"step": address.steps(), "hits": hits, "onward": onward})


def offer_every_head(run: Run) -> None:
    """For a passage that has only some heads' links."""
    mapped = run.passages_holding(run.heads)
    if mapped:
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.note(
                f"Every head is stored on {len(mapped)} of this run's passages, marked {EVERY_HEAD_MARK} in the list."
            )
            st.button("Open one", on_click=address.put, kwargs={"passage": mapped[0], "mention": None, "entity": None})
