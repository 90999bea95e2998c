"""The pieces that pages are made of. Any text given to these is shown as text, never as Markdown or HTML."""

import html
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from linklens.dashboard.access import may_operate
from linklens.figures import arrows
from linklens.figures.bundling import ASSETS, bundle
from linklens.reports.table import Table

_OWN_ASSETS = Path(__file__).with_name("assets")
# Streamlit swaps :smile: and a lone -> for symbols even when they are escaped; an invisible joiner stops that.
_SHORTCUT = re.compile(r"(:(?=[\w+/-]+:)|(?<!\S)[-<>~](?=[-=>]{1,2}(?!\S)))")
_HEAD_LABEL = re.compile(r"\bL\d+ H\d+\b")
_VISITOR_NOTE = (
    "This server is open to other machines, so only browsing is on. Its owner can start it with --allow-jobs."
)


def literal(text: str) -> str:
    """For the labels and messages that Streamlit reads as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", _SHORTCUT.sub("\\1\u2060", text))


def _sentence(text: str) -> str:
    return _HEAD_LABEL.sub(r'<span class="ll-head">\g<0></span>', html.escape(text))


def finding(text: str) -> None:
    st.html(f'<p class="ll-finding">{_sentence(text)}</p>')


def note(text: str) -> None:
    st.html(f'<p class="ll-note">{_sentence(text)}</p>')


def facts(*texts: str, caution: str = "") -> None:
    spans = [f'<span class="ll-fact">{html.escape(text)}</span>' for text in texts]
    st.html("".join(spans) + (f'<span class="ll-fact caution">{html.escape(caution)}</span>' if caution else ""))


def problem(text: object) -> None:
    st.error(literal(str(text)))


def warn(texts: Sequence[str]) -> None:
    for text in texts:
        st.warning(literal(text))


def save_button(label: str, make: Callable[[], str | bytes], file_name: str, **settings: Any) -> None:
    """The file is made only when it is asked for."""
    settings = {"type": "tertiary", "key": f"save-{file_name}"} | settings
    st.download_button(label, make, re.sub(r"[^\w.-]+", "-", file_name), on_click="ignore", **settings)


def table(shown: Table, name: str, *, saved: Table | None = None) -> None:
    """`saved` is the whole table, where only a part is shown."""
    with st.container(key=f"block-{name}"):
        st.html(f'<div class="ll-table">{shown.to_html()}</div>')
        with st.container(horizontal=True, horizontal_alignment="right"):
            save_button("↓ CSV", lambda: (saved or shown).to_csv().encode("utf-8-sig"), f"{name}.csv")
            save_button("↓ LaTeX", shown.to_latex, f"{name}.tex")


def asset(name: str) -> str:
    return bundle(_OWN_ASSETS / name)


def component(name: str, **mounting: Any) -> None:
    """Registered on each use: the registry belongs to the running server, and repeating a definition is harmless."""
    script = bundle(ASSETS / "dom.js", _OWN_ASSETS / f"{name}.js")
    st.components.v2.component(name, js=script, css=asset(f"{name}.css"))(**mounting)


def arrow_view(data: dict[str, Any], **mounting: Any) -> None:
    st.components.v2.component("arrow_view", js=arrows.script(), css=arrows.style())(data=data, **mounting)


def chart(figure: go.Figure, name: str, *, on_click: Callable[[dict[str, Any]], None] | None = None) -> None:
    def clicked() -> None:
        # A second click on a point empties the selection, so that means the same point again.
        points = st.session_state[name].selection.points or st.session_state.get(f"{name}-clicked", [])
        st.session_state[f"{name}-clicked"] = points
        if on_click and points:
            on_click(points[-1])

    with st.container(key=f"block-{name}"):
        selecting: dict[str, Any] = {"on_select": clicked, "selection_mode": "points"} if on_click else {}
        st.plotly_chart(figure, key=name, config={"displayModeBar": False}, **selecting)
        data = {"key": name, "source": figure.layout.meta["source"]}
        component("chart_export", data=data, key=f"export-{name}")


def paper_view(**data: Any) -> None:
    component("paper_view", data=data, key="paper")


def is_operator() -> bool:
    return may_operate(st.get_option("server.address"), st.context.headers)


def require_operator() -> bool:
    if not is_operator():
        st.info(_VISITOR_NOTE)
    return is_operator()
