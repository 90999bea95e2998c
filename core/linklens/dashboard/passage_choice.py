"""The Passage page's list of passages, with its order and its search."""

import re
from collections.abc import Sequence

import numpy as np
import streamlit as st

from linklens.corpora.passage import Passage
from linklens.dashboard import address, widgets
from linklens.reports.passages import Tally, opening_words, places, tallies
from linklens.store.attachments import Combination
from linklens.store.runs import Run
from linklens.studies.systems import System

_ORDERS = {"best": "Head's best passages", "worst": "Head's worst passages", "corpus": "Place in the corpus"}
_SEARCH = "passage-search"
EVERY_HEAD_MARK = "▦"


def _pattern() -> re.Pattern[str] | None:
    words = st.session_state.get(_SEARCH, "").split()
    return re.compile(r"\s+".join(map(re.escape, words)), re.IGNORECASE) if words else None


def _found(run: Run, passages: Sequence[Passage], pattern: re.Pattern[str] | None) -> list[str]:
    names = places(run)
    return [one.id for one in passages if pattern and any(map(pattern.search, (one.text, one.id, names[one.id])))]


def _in_order(ids: list[str], scores: dict[str, Tally], order: str) -> list[str]:
    """Of passages that do equally well, the one with more anaphors says more. Those with none come last."""
    sign = -1 if order == "best" else 1
    if order == "corpus":
        return ids
    return sorted(ids, key=lambda one: (not scores[one].anaphors, sign * scores[one].share, -scores[one].anaphors))


def choose(run: Run, passages: Sequence[Passage], system: System) -> tuple[Passage, int | None]:
    """The chosen passage, and the mention nearest to what was searched for."""
    pattern, ids, asked = _pattern(), run.ids, address.get("passage")
    found, scores, mapped = _found(run, passages, pattern), tallies(run, system), run.passages_holding(run.heads)
    if asked and asked not in ids and run.corpus == address.get("corpus"):
        st.toast(widgets.literal(f"This run has no passage {asked}."))
    with st.sidebar:
        order = address.choice("Sort by", "order", list(_ORDERS), format_func=_ORDERS.get)
    place, by_id = places(run), dict(zip(ids, passages, strict=True))
    marked = set(mapped) if len(mapped) < len(ids) else set()

    def label(one: str) -> str:
        mark = f"{EVERY_HEAD_MARK} " if one in marked else ""
        return (
            f"{mark}{place[one]} · {scores[one].right}/{scores[one].anaphors} right · {opening_words(by_id[one].text)}"
        )

    def go_to_first_found() -> None:
        hits = _found(run, passages, _pattern())
        if hits and chosen not in hits:
            address.put(passage=hits[0], mention=None, entity=None)

    listed = [one for one in ids if one in found or one == asked] if found else ids
    drawable = mapped or (not isinstance(system, Combination) and run.passages_holding([system])) or ids
    title = f"Passage ({len(found) or 'none'} found)" if pattern else "Passage"
    options = _in_order(listed, scores, order)
    default = (found or drawable)[0]
    with st.container(key="passage-list"):
        chosen = address.choice(
            title, "passage", options, default=default, format_func=label, resets=("mention", "entity")
        )
    st.text_input("Search the passages", placeholder="Words or an id", key=_SEARCH, on_change=go_to_first_found)
    if run.corpus == address.get("corpus"):
        address.put(passage=chosen)
    passage = by_id[chosen]
    match = pattern and pattern.search(passage.text)
    return passage, int(np.abs(passage.spans[:, 0] - match.start()).argmin()) if match else None


def offer_every_head(run: Run) -> None:
    """For a passage that has only some heads' links."""
    mapped = run.passages_holding(run.heads)
    if mapped:
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.note(
                f"Every head is stored on {len(mapped)} of this run's passages, marked {EVERY_HEAD_MARK} in the list."
            )
            st.button("Open one", on_click=address.put, kwargs={"passage": mapped[0], "mention": None, "entity": None})
