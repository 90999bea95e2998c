"""A checked manuscript: its citations to read through, every reference, and what was left out."""

from collections.abc import Callable, Sequence
from pathlib import Path

import streamlit as st

from linklens.corpora.papers.left_out import LeftOut
from linklens.dashboard import address, widgets
from linklens.dashboard.payloads import ReviewCard, ReviewData
from linklens.dashboard.work.desk import Desk
from linklens.dashboard.work.forms import MANUSCRIPT
from linklens.dashboard.work.manuscript_form import FoundInManuscript
from linklens.reports.manuscript import markup, page, tables, wording
from linklens.reports.passages import opening_words
from linklens.reports.plain import listed
from linklens.reports.table import Table
from linklens.studies.citations.manuscript.checked import Checked
from linklens.studies.citations.manuscript.review import Remark, Review, earlier_notes

Assign = Callable[[str, str], None]  # a reference's id, and a paper's name
_NO_PAPER = "/"  # which is no file's name
_ENTRY_CHARACTERS = 90
_MOST_SHOWN = 500
_WARNINGS_IN_VIEW = 2  # the manuscript's own come first


def _html(body: str) -> None:
    if body:
        st.html(f'<div class="ll-check">{body}</div>')


def show(desk: Desk, saved: FoundInManuscript, assign: Assign | None) -> None:
    checked = saved.checked
    review = MANUSCRIPT.review(desk.state)
    name = Path(checked.manuscript).stem
    widgets.warn(saved.warnings[:_WARNINGS_IN_VIEW])
    if folded := saved.warnings[_WARNINGS_IN_VIEW:]:
        with st.expander(f"More warnings: {len(folded)}"):
            widgets.warn(folded)
    st.html(f"<style>{markup.STYLE}</style>")
    parts = {"citations": "Citations"} if checked.cited else {}
    parts |= {"references": "References", "left-out": "Left out"} if checked.entries else {}
    with st.container(horizontal=True, vertical_alignment="center"):
        part = address.tabs("Part", "part", parts) if parts else "references"
        widgets.save_button(
            "↓ One page for co-authors (HTML)", lambda: page.as_page(checked, review), f"{name}-citations.html"
        )
        if part == "citations":
            widgets.save_csv("↓ CSV", lambda: tables.citations(checked, review), f"{name}-citations")
        elif part == "references" and checked.entries:
            widgets.save_csv("↓ CSV", lambda: tables.references(checked), f"{name}-references")
    if part == "citations":
        _citations(desk, checked, review)
    elif part == "references":
        _references(checked, assign)
    else:
        _left_out(checked)
    if part == next(iter(parts), part):
        _html(markup.earlier_notes(earlier_notes(review, checked)))


def _citations(desk: Desk, checked: Checked, review: Review) -> None:
    cards = [
        ReviewCard(
            id=one.id,
            html=markup.card(one),
            is_flagged=one.is_flagged,
            findings=one.findings,
            ticked=review.get(one.id, Remark()).ticked,
            note=review.get(one.id, Remark()).note,
        )
        for one in checked.cited
    ]
    data = ReviewData(target=desk.target, result=desk.state["checked"], cards=cards)
    widgets.component("review", data=data, key="review")
    widgets.note(wording.WHAT_IS_KNOWN)
    _html("" if checked.entries else markup.unused_files(checked))


def _references(checked: Checked, assign: Assign | None) -> None:
    widgets.note(wording.finding(checked))
    _html(markup.unused_files(checked))
    if assign and checked.files:
        _assigning(checked, assign)
    _html(markup.references(checked))


def _assigning(checked: Checked, assign: Assign) -> None:
    """Those that lack a partner come first in each list."""
    files = {one.name: one.name for one in sorted(checked.files, key=lambda one: (bool(one.labels), one.is_a_copy))}
    files[_NO_PAPER] = "No paper"
    entries = sorted(checked.entries, key=lambda entry: entry.file is not None)
    labels = {one.id: f"[{one.label}] {opening_words(one.text, _ENTRY_CHARACTERS)}" for one in entries}
    with st.container(horizontal=True, vertical_alignment="bottom", key="assigning"):
        name = st.selectbox("Give this file", list(files), format_func=files.__getitem__)
        entry = st.selectbox("to this reference", list(labels), None, labels.__getitem__, placeholder="Choose one")
        is_pressed = st.button("Assign and check again")
    if is_pressed and entry:
        assign(entry, "" if name == _NO_PAPER else name)
        st.rerun()
    elif is_pressed:
        widgets.problem("Choose a reference first.")


def _left_out(checked: Checked) -> None:
    files = {one.name: one.left_out for one in checked.files if one.left_out}
    parts = {checked.manuscript: checked.left_out} | files
    name = address.choice("What is not among the sentences of", "of", list(parts))
    if name == checked.manuscript and len(checked.sources) > 1:
        widgets.note(f"It was read from {listed(checked.sources)}.")
    left_out(parts[name], name)


def left_out(parts: Sequence[LeftOut], name: str) -> None:
    widgets.facts(*wording.counts(parts) or ["Nothing is left out"])
    whole = tables.left_out(parts, name)
    shown = [row for row in whole.rows if row["kind"] != "line number"][:_MOST_SHOWN]
    if shown:
        columns = ["kind", *["page"] * any(row["page"] for row in shown), "text"]
        widgets.table(Table(shown, whole.source).only(*columns), "left-out", saved=whole)
    if len(shown) < len(whole.rows):
        widgets.note(f"The CSV has all {len(whole.rows):,}.")
