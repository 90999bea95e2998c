"""The pieces that pages are made of. Any text given to these is shown as text, never as Markdown or HTML."""

import html
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from contextvars import copy_context
from functools import partial
from pathlib import Path
from typing import Any, Literal, Unpack, overload

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens import settings
from linklens.dashboard import callbacks
from linklens.dashboard.payloads import (
    AddressData,
    BoxData,
    CurvePointerData,
    EditorData,
    MentionTableData,
    OutboxData,
    PaperViewData,
    ReviewData,
    WorkBarData,
)
from linklens.dashboard.wording import for_page
from linklens.errors import LinklensError
from linklens.figures import arrows, bundling, folds, markup, preview, tables
from linklens.figures.blocks import Block, Chart, Finding, Listing, Note
from linklens.figures.view_data import ChartExportData, ExamplesData, ViewData
from linklens.reports.methods.paragraph import Methods
from linklens.reports.table import Table

_OWN_ASSETS = Path(__file__).with_name("assets")
# Streamlit swaps :smile: and a lone -> for symbols even when they are escaped; an invisible joiner stops that.
_SHORTCUT = re.compile(r"(:(?=[\w+/-]+:)|(?<!\S)[-<>~](?=[-=>]{1,2}(?!\S)))")
_MAX_MEGABYTES = 200
_VISITOR_NOTE = (
    "This server is open to other machines, so only browsing is on. Its owner can start it with --allow-jobs."
)


def literal(text: str) -> str:
    """For the labels and messages that Streamlit reads as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", _SHORTCUT.sub("\\1\u2060", text))


def _explained() -> set[str]:
    found: set[str] = st.session_state.setdefault("explained-terms", set())
    return found


def begin() -> None:
    _explained().clear()


def answer(text: str) -> None:
    """What a page of results opens with: at most 40 words and four figures."""
    st.html(markup.answer(text, _explained()))


def finding(text: str) -> None:
    st.html(markup.finding(text, _explained()))


def note(text: str) -> None:
    st.html(markup.note(text, _explained()))


def facts(*texts: str, caution: str = "") -> None:
    st.html(markup.facts(texts, caution))


def problem(text: object) -> None:
    st.error(literal(for_page(str(text))))


def warn(texts: Sequence[str]) -> None:
    for text in texts:
        st.warning(literal(for_page(text)))


def say(text: str, *, until_closed: bool = False) -> None:
    """Tells the user that something happened, also if the page is drawn anew first."""
    st.session_state.setdefault("happened", []).append((text, until_closed))


def show_what_happened() -> None:
    for text, until_closed in dict.fromkeys(st.session_state.get("happened", [])):
        st.toast(literal(for_page(text)), duration="infinite" if until_closed else "long")
    st.session_state["happened"] = []


class EndOfPage(Exception):
    """Unlike `st.stop`, this leaves the frame to be drawn."""


def distinct(labels: Mapping[str, str]) -> dict[str, str]:
    """Streamlit tells a list's options apart by their labels, so equal ones would all choose the same."""
    seen: Counter[str] = Counter()
    found = {}
    for option, label in labels.items():
        seen[label] += 1
        found[option] = label if seen[label] == 1 else f"{label} [{seen[label]}]"
    return found


def select(
    label: str,
    labels: Mapping[str, str],
    chosen: str | None,
    on_choose: Callable[[str], None],
    *,
    key: str,
    **look: Any,
) -> None:
    """A list that changes with the user's work. A browser that has not caught up sends what it still shows.

    That is no choice. So an unknown label is passed over, and the list is a new widget when `chosen` has changed.
    """
    key = f"{key}-{chosen}"

    def choose(option: str) -> None:
        if option in labels:
            on_choose(option)

    changed = callbacks.showing(key, chosen, choose)
    look = {"index": None if chosen is None else 0} | look  # or the browser would fill in the first
    st.selectbox(label, list(labels), format_func=distinct(labels).__getitem__, key=key, on_change=changed, **look)


def reporting(action: Callable[[], None]) -> Callable[[], None]:
    """A widget's callback runs before the page, whose top may be out of sight. So its error floats over the page."""

    def guarded() -> None:
        try:
            action()
        except LinklensError as error:
            say(str(error), until_closed=True)

    return guarded


def picker(
    label: str, on_pick: Callable[[Any], None], *, megabytes: int | None = _MAX_MEGABYTES, several: bool = False
) -> None:
    """Hands over each file, or each list of `several`, once, and is empty again. A refusal is shown beneath it."""
    turn = st.session_state.setdefault(f"picked-{label}", 0)
    key = f"picker-{turn}-{label}"

    def picked(given: Any) -> None:
        st.session_state[f"picked-{label}"] += 1
        try:
            if given:
                on_pick(given)
        except LinklensError as error:
            st.session_state[f"refused-{label}"] = str(error)

    more: dict[str, Any] = {"accept_multiple_files": several, "max_upload_size": megabytes}
    st.file_uploader(label, key=key, on_change=callbacks.when_changed(key, [] if several else None, picked), **more)
    if refusal := st.session_state.pop(f"refused-{label}", None):
        problem(refusal)


def delete_button(
    noun: str,
    name: str,
    consequence: str | Callable[[], str],
    delete: Callable[[], None],
    *,
    key: str,
    label: str = "Delete",
) -> None:
    """Asks first, in a dialog that is bound to this one thing and closes with it."""

    @st.dialog(f"Delete this {noun}?")
    def ask() -> None:
        finding(name)
        try:
            note(consequence if isinstance(consequence, str) else consequence())
            if not st.button(f"Delete this {noun}", type="primary", key=f"confirm-{key}"):
                return
            delete()
        except LinklensError as error:
            problem(error)
            return
        say(f"Deleted {name}.")
        st.rerun()

    if st.button(label, key=f"delete-{key}"):
        ask()


def link(page: str, label: str, address: Mapping[str, str | None], *, icon: str, primary: bool = False) -> None:
    """A link is one step of Back, where a button that switches page would be two."""
    values = {name: value for name, value in address.items() if value is not None}
    with st.container(key=f"primary-link-{page}", width="content") if primary else nullcontext():
        st.page_link(
            f"pages/{page or 'heads'}.py", label=literal(label), icon=f":material/{icon}:", query_params=values
        )


def save_button(label: str, make: Callable[[], str | bytes], file_name: str, **look: Any) -> None:
    """The file is made only when it is asked for, in another thread, but with the same view of the cache."""
    look = {"type": "tertiary", "key": f"save-{file_name}"} | look
    context = copy_context()
    safe_name = re.sub(r"[^\w.-]+", "-", file_name)
    st.download_button(label, lambda: context.copy().run(make), safe_name, on_click="ignore", **look)


def save_csv(label: str, make: Callable[[], Table], name: str) -> None:
    """With the byte order mark by which a spreadsheet knows UTF-8."""
    save_button(label, lambda: make().to_csv().encode("utf-8-sig"), f"{name}.csv")


def table(shown: Table, name: str, *, saved: Table | None = None) -> None:
    """`saved` is the whole table, where only a part is shown."""
    with st.container(key=f"block-{name}"):
        st.html(tables.as_html(shown))
        with st.container(horizontal=True, horizontal_alignment="right"):
            save_csv("↓ CSV", lambda: saved or shown, name)
            save_button("↓ LaTeX", shown.to_latex, f"{name}.tex")


def chart_and_side() -> list[DeltaGenerator]:
    return list(st.columns([3, 2], gap="medium"))


def in_full() -> DeltaGenerator:
    """The fold that holds what an answer leaves out."""
    return st.expander(folds.TITLE)


def methods(paragraph: Methods, name: str = "methods") -> None:
    labels = {".txt": "↓ Text", ".tex": "↓ LaTeX", ".bib": "↓ BibTeX"}
    with st.popover(paragraph.TITLE, type="tertiary", key=f"paragraph-{name}"), st.container(width=640):
        with st.container(horizontal=True):
            for suffix, contents in paragraph.files().items():
                save_button(labels[suffix], partial(str, contents), f"{name}{suffix}")
        st.html(f'<p class="ll-note">{html.escape(paragraph.text)}</p>')


def blocks(parts: Iterable[Block]) -> None:
    for part in parts:
        match part:
            case Finding(text):
                finding(text)
            case Note(text):
                note(text)
            case Listing(shown, name, saved):
                table(shown, name, saved=saved)
            case Chart(figure, name):
                chart(figure, name)
            case Methods():
                methods(part)


def show_preview(figure: go.Figure, name: str) -> None:
    """Behind the heatmap of this name, until Plotly has drawn it."""
    unseen = f'.st-key-{name} [data-testid="stSkeleton"] {{ visibility: hidden; }}'
    st.html(f"<style>{preview.style(figure, f'.st-key-{name}')} {unseen}</style>")


def _asset_path(name: str) -> Path:
    """Those that a published site uses too are with the figures."""
    return _OWN_ASSETS / name if (_OWN_ASSETS / name).is_file() else bundling.ASSETS / name


def asset(name: str) -> str:
    path = _asset_path(name)
    return bundling.style(path) if path.suffix == ".css" else path.read_text(encoding="utf-8")


@overload
def component(name: Literal["address"], *, data: AddressData, key: str) -> None: ...
@overload
def component(name: Literal["chart_export"], *, data: ChartExportData, key: str) -> None: ...
@overload
def component(name: Literal["examples"], *, data: ExamplesData, key: str) -> None: ...
@overload
def component(name: Literal["curve_pointer"], *, data: CurvePointerData, key: str, states: Sequence[str]) -> None: ...
@overload
def component(name: Literal["paper_view"], *, data: PaperViewData, key: str) -> None: ...
@overload
def component(name: Literal["mention_table"], *, data: MentionTableData, key: str) -> None: ...
@overload
def component(name: Literal["review"], *, data: ReviewData, key: str) -> None: ...
@overload
def component(name: Literal["work_bar"], *, data: WorkBarData, key: str) -> None: ...
@overload
def component(name: Literal["work_box"], *, data: BoxData, key: str) -> None: ...
@overload
def component(name: Literal["outbox_line"], *, data: OutboxData, key: str, states: Sequence[str]) -> None: ...
def component(name: str, *, data: object, key: str, states: Sequence[str] = ()) -> None:
    """Registered on each use: the registry belongs to the running server, and repeating a definition is harmless.

    One with no style of its own takes the page's. `states` are what it may set.
    """
    script = bundling.script(_asset_path(f"{name}.js"))
    style = asset(f"{name}.css") if _asset_path(f"{name}.css").is_file() else None
    callbacks: dict[str, Any] = {f"on_{state}_change": lambda: None for state in states}
    st.components.v2.component(name, js=script, css=style, isolate_styles=bool(style))(data=data, key=key, **callbacks)


def arrow_view(data: ViewData, *, key: str) -> None:
    st.components.v2.component("arrow_view", js=arrows.script(), css=arrows.style())(data=data, key=key)


def editor(data: ViewData, editing: EditorData) -> None:
    """An arrow view in which the reader may add, remove and group mentions."""
    mount = st.components.v2.component("editor", js=bundling.script(_OWN_ASSETS / "editor.js"), css=arrows.style())
    mount(data={**data, **editing, "editable": True}, key="editor")


def chart(
    figure: go.Figure,
    name: str,
    *,
    on_click: Callable[[dict[str, Any]], None] | None = None,
    printed: go.Figure | None = None,
) -> None:
    """`printed` is what is saved, if the figure on screen was fitted to the window."""

    def clicked() -> None:
        # A second click on a point empties the selection, so that means the same point again.
        points = st.session_state[name].selection.points or st.session_state.get(f"{name}-clicked", [])
        st.session_state[f"{name}-clicked"] = points
        if on_click and points:
            on_click(points[-1])

    with st.container(key=f"block-{name}"):
        selecting: dict[str, Any] = {"on_select": clicked, "selection_mode": "points"} if on_click else {}
        st.plotly_chart(figure, key=name, config={"displayModeBar": False}, **selecting)
        instead = printed and json.loads(printed.to_json(validate=False))
        data = ChartExportData(name=name, holder=f".st-key-{name}", printed=instead)
        component("chart_export", data=data, key=f"export-{name}")


def paper_view(**data: Unpack[PaperViewData]) -> None:
    component("paper_view", data=data, key="paper")


def is_operator() -> bool:
    return not settings.visiting.get()


def require_operator() -> bool:
    if not is_operator():
        st.info(_VISITOR_NOTE)
    return is_operator()
