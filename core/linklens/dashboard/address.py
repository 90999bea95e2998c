"""The page's address is the view, and one action is one step of Back.

So there are two ways to write it. `put` is for what the user did, and makes a step. `complete` is for what the page
filled in or corrected by itself, and changes the step that it is on.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from linklens.dashboard import callbacks, widgets
from linklens.dashboard.payloads import AddressData

# Streamlit empties the address on a change of page; these follow the reader among the coreference pages.
_CARRIED = ("model", "corpus", "run", "head", "slice", "passage")


def begin(page: str) -> None:
    st.session_state.update(page=page, completed={}, moved_to=None)


def page() -> str:
    """Its path; empty for the first page."""
    return str(st.session_state["page"])


def whole() -> dict[str, str]:
    values = st.query_params.to_dict() | st.session_state.get("completed", {})
    return {name: value for name, value in values.items() if value is not None}


def get(name: str) -> str | None:
    return whole().get(name)


def put(**values: str | None) -> None:
    """Call it once for each action."""
    wanted = {name: value for name, value in (whole() | values).items() if value is not None}
    carry(**values)
    if wanted != whole():
        st.session_state.update(completed={}, steps=steps() + 1, replaced=st.query_params.to_dict())
        st.query_params.from_dict(wanted)


def steps() -> int:
    """How often `put` has replaced the address, and with it whatever the browser alone had written there."""
    return int(st.session_state.get("steps", 0))


def is_out_of_date() -> bool:
    """For a fragment's own run: the browser asked for it before it had heard of the last `put`."""
    return bool(st.session_state.get("replaced") == st.query_params.to_dict())


def complete(**values: str | None) -> None:
    st.session_state["completed"] |= values
    carry(**values)


def move_to(page: str) -> None:
    """For a released address whose view is now on another page. The browser goes there with no step of Back."""
    st.session_state["moved_to"] = page


def finish() -> None:
    """Streamlit makes a step of every change of its own, so the browser is asked to make these."""
    asked = st.query_params.to_dict()
    if st.session_state.get("replaced") in (asked, whole()):  # the reader is back there
        del st.session_state["replaced"]
    changes = {name: value for name, value in st.session_state["completed"].items() if asked.get(name) != value}
    turn = st.session_state["completions"] = st.session_state.get("completions", 0) + bool(changes)
    data = AddressData(asked=asked, changes=changes, turn=turn, moved_to=st.session_state["moved_to"])
    widgets.component("address", data=data, key=f"unseen-address-{page()}")


def carry(**values: str | None) -> None:
    """What the next coreference page opens on, whatever this one's address says."""
    carried = {name: value for name, value in values.items() if name in _CARRIED}
    st.session_state["carried"] = st.session_state.get("carried", {}) | carried


def take_carried() -> None:
    """What the last page showed fills in, where the address names no model or corpus."""
    if not whole().keys() & {"model", "corpus", "run"}:
        complete(**{name: value for name, value in st.session_state.get("carried", {}).items() if not get(name)})


def resume(names: Sequence[str]) -> None:
    """For a form: coming back by the sidebar finds it as it was left."""
    if not any(map(get, names)):
        complete(**st.session_state.get(f"left-{page()}", {}))
    st.session_state[f"left-{page()}"] = {name: get(name) for name in names}


def _bound(
    widget: Callable[..., Any], name: str, value: Any, written: Callable[[Any], Mapping[str, str | None]]
) -> Callable[..., Any]:
    """The widget, showing this value and putting its changes in the address."""
    key = f"address-{name}"
    return partial(widget, key=key, on_change=callbacks.showing(key, value, lambda new: put(**written(new))))


def _told_apart(options: Sequence[str], settings: dict[str, Any]) -> dict[str, Any]:
    show = settings.get("format_func", str)
    return settings | {"format_func": widgets.distinct({option: show(option) for option in options}).get}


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
    if given not in (None, value):
        complete(**{name: None})

    def written(chosen: str) -> dict[str, str | None]:
        """A label that has changed since the browser drew it comes back as it is, and is no choice."""
        return {name: chosen} | dict.fromkeys(resets) if chosen in options else {}

    _bound(widget, name, value, written)(label, options, **_told_apart(options, settings))
    return value


def tabs(label: str, name: str, titles: Mapping[str, str], **settings: Any) -> str:
    settings.setdefault("label_visibility", "collapsed")
    widget = partial(st.segmented_control, required=True)
    return choice(label, name, list(titles), widget=widget, format_func=titles.get, **settings)


def optional_tabs(label: str, name: str, titles: Mapping[str, str]) -> str | None:
    """None is open at first, and a second click closes one."""
    value = given if (given := get(name)) in titles else None
    control = _bound(st.segmented_control, name, value, lambda chosen: {name: chosen})
    control(label, list(titles), format_func=titles.get, label_visibility="collapsed")
    return value


def choices(
    label: str,
    name: str,
    options: Sequence[str],
    *,
    default: Sequence[str] = (),
    widget: Callable[..., Any] = st.multiselect,
    resets: Sequence[str] = (),
    **settings: Any,
) -> list[str]:
    given = get(name)
    values = [value for value in (default if given is None else dict.fromkeys(given.split(","))) if value in options]
    _bound(widget, name, values, lambda chosen: {name: ",".join(chosen)} | dict.fromkeys(resets))(
        label, options, **_told_apart(options, settings)
    )
    return values


def switch(
    label: str, name: str, *, default: bool = False, widget: Callable[..., Any] = st.toggle, **settings: Any
) -> bool:
    value = (get(name) or str(int(default))) == "1"
    _bound(widget, name, value, lambda chosen: {name: str(int(chosen))})(label, **settings)
    return value


def number(label: str, name: str, least: int, most: int, default: int, **settings: Any) -> int:
    given = get(name) or ""
    value = min(max(int(given), least), most) if given.isdecimal() and len(given) < 10 else default
    _bound(st.number_input, name, value, lambda chosen: {name: str(chosen)})(label, least, most, **settings)
    return value


def text(
    label: str,
    name: str,
    *,
    default: str = "",
    also: Callable[[str], Mapping[str, str | None]] = lambda _: {},
    **settings: Any,
) -> str:
    """`also` gives what else a new value changes."""
    value = whole().get(name, default)

    def written(typed: str) -> dict[str, str | None]:
        return {name: None if typed == default else typed, **also(typed)}

    _bound(st.text_input, name, value, written)(label, **settings)
    return value.strip()
