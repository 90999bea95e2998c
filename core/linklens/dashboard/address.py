"""Widgets whose value lives in the page's address, so that a pasted link opens the same view."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

# Streamlit empties the address on a change of page; these are put back.
_CARRIED = ("model", "corpus", "run", "head", "passage")


def get(name: str) -> str | None:
    return st.query_params.get(name)


def put(**values: str | None) -> None:
    """One change for all the values, so that it is one step in the browser's history."""
    current = st.query_params.to_dict()
    wanted = {name: value for name, value in (current | values).items() if value is not None}
    if wanted != current:
        st.query_params.from_dict(wanted)
    st.session_state["carried"] = st.session_state.get("carried", {}) | {
        name: value for name, value in values.items() if name in _CARRIED
    }


def restore() -> dict[str, str]:
    """The address, with what the last page showed filling in where it names no model or corpus."""
    current = st.query_params.to_dict()
    carried = {} if current.keys() & {"model", "corpus", "run"} else st.session_state.get("carried", {})
    return {name: value for name, value in (carried | current).items() if value is not None}


def choice(
    label: str,
    name: str,
    options: Sequence[str],
    *,
    default: str | None = None,
    widget: Callable[..., Any] = st.selectbox,
    resets: Sequence[str] = (),
    **settings: Any,
) -> str:
    """One of `options`. A value in the address that is not among them gives way to the default."""
    given = get(name)
    value = given if given is not None and given in options else default or options[0]
    key = f"address-{name}"
    st.session_state[key] = value
    widget(
        label,
        options,
        key=key,
        on_change=lambda: put(**{name: st.session_state[key]}, **dict.fromkeys(resets)),
        **settings,
    )
    return value


def choices(
    label: str,
    name: str,
    options: Sequence[str],
    *,
    default: Sequence[str] = (),
    widget: Callable[..., Any] = st.multiselect,
    **settings: Any,
) -> list[str]:
    given = get(name)
    values = [value for value in (default if given is None else dict.fromkeys(given.split(","))) if value in options]
    key = f"address-{name}"
    st.session_state[key] = values
    widget(label, options, key=key, on_change=lambda: put(**{name: ",".join(st.session_state[key])}), **settings)
    return values


def switch(label: str, name: str, *, default: bool = False, **settings: Any) -> bool:
    key = f"address-{name}"
    st.session_state[key] = value = (get(name) or str(int(default))) == "1"
    st.toggle(label, key=key, on_change=lambda: put(**{name: str(int(st.session_state[key]))}), **settings)
    return value
