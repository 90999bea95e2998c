"""Telling what a user did to a widget from what a browser that has not caught up goes on sending."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx


def when_changed(key: str, shown: object, act: Callable[[Any], None]) -> Callable[[], None]:
    """An `on_change`. Streamlit also calls it when the browser repeats a widget that has left the page."""

    def changed() -> None:
        nonlocal shown
        if st.session_state[key] != shown:
            shown = st.session_state[key]
            act(shown)

    return changed


def showing(key: str, shown: object, act: Callable[[Any], None]) -> Callable[[], None]:
    """Sets a widget's value, and gives its `on_change`. Not for one in a dialog or another fragment.

    A progress bar's fragment has the browser send every value unasked, even one that the page has replaced since.
    """
    st.session_state[key] = shown
    changed = when_changed(key, shown, act)

    def unless_unasked() -> None:
        context = get_script_run_ctx()
        if context and context.fragment_ids_this_run:
            st.session_state[key] = shown  # so that a real change, which is sent again, is still one
        else:
            changed()

    return unless_unasked
