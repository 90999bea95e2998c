"""Going through citances one at a time, on this page and on Citations."""

from collections.abc import Mapping

import streamlit as st

from linklens.dashboard import address


def step_through(labels: Mapping[str, str]) -> str:
    """The list, and Previous and Next, for a horizontal container."""
    options = list(labels)
    chosen = address.choice("Citance", "citance", options, format_func=labels.get, label_visibility="collapsed")
    place = options.index(chosen)
    for label, to in (("Previous", place - 1), ("Next", place + 1)):
        is_there = 0 <= to < len(options)
        goal = {"citance": options[to] if is_there else chosen}
        st.button(label, key=f"citance-{label}", disabled=not is_there, on_click=address.put, kwargs=goal)
    return chosen
