"""What the page's two forms share: the piece of work that is open, and the choice of ranker."""

from collections.abc import Callable

import streamlit as st

from linklens.citations.catalogue import RANKERS
from linklens.dashboard import address, kept
from linklens.dashboard.saved_work import Desk
from linklens.reports.passages import opening_words
from linklens.store.uploads import find_upload

DESK = Desk("paper", ("file", "pasted", "citing", "ranker", "found", "manuscript", "cited", "checked"))
_OFFERED = ("fusion", "fusion-lexical", "embedding", "bm25")


def title(state: dict[str, str | None]) -> str:
    file = find_upload(state.get("manuscript")) or find_upload(state.get("file"))
    words = kept.read_text(state.get("pasted")) or kept.read_text(state.get("citing")) or ""
    return file.name if file else opening_words(words) or "Empty"


def ranker(on_change: Callable[..., None]) -> str:
    chosen = st.session_state["ranker"] = next((one for one in _OFFERED if one == address.get("ranker")), _OFFERED[0])
    st.selectbox(
        "Ranker",
        _OFFERED,
        key="ranker",
        format_func=lambda name: f"{name}: {RANKERS[name].description}",
        on_change=lambda: on_change(ranker=st.session_state["ranker"]),
    )
    return chosen
