"""What the page's two forms share: the choice of ranker, and folding away for that ranker's result."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens.citations.catalogue import RANKERS
from linklens.dashboard import address

_OFFERED = ("fusion", "fusion-lexical", "embedding", "bm25")


def form(label: str, answered_by: str | None) -> DeltaGenerator:
    """It is a fold even while it is open, so that its boxes stay as they are when an edit takes the result away."""
    return st.expander(label, expanded=answered_by != (address.get("ranker") or _OFFERED[0]))


def choose() -> str:
    return address.choice("Ranker", "ranker", _OFFERED, format_func=lambda name: f"{name}: {RANKERS[name].description}")
