"""A manuscript and the papers that it cites: the form, and every citation that was found."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from pydantic import TypeAdapter, ValidationError

from linklens.citations.match import WHAT_A_MATCH_IS
from linklens.dashboard import address, job_widgets, kept, widgets
from linklens.dashboard.paper import desk
from linklens.dashboard.paper.desk import DESK
from linklens.reports import checking
from linklens.store.uploads import find_upload, reference_to, save_upload
from linklens.studies.citations.checking import Checked, CheckRequest
from linklens.studies.citations.shipped_weights import shipped_encoder
from linklens.studies.costs import locate_cost


@dataclass(frozen=True)
class _Saved:
    checked: Checked
    warnings: list[str]


_SAVED = TypeAdapter(_Saved)


def _papers() -> list[Path]:
    """The address holds one text that lists them all."""
    listed = (kept.read_text(address.get("cited")) or "").split()
    return [path for path in map(find_upload, listed) if path]


def _change(more: Sequence[str] = (), **inputs: str | None) -> None:
    """Another manuscript is another piece of work, which starts with the same papers."""
    state = {**address.whole(), **inputs}
    if inputs.get("manuscript") and address.get("checked"):
        carried = {name: state.get(name) for name in ("manuscript", "cited", "ranker")}
        DESK.keep(desk.title(state), list(map(reference_to, _papers())), afresh=True, **carried)
    else:
        DESK.keep(desk.title(state), more, afresh=False, checked=None, **inputs)


def _list(papers: Sequence[Path]) -> None:
    references = list(dict.fromkeys(map(reference_to, papers)))
    _change(references, cited=kept.save_text("cited.txt", "\n".join(references)) if references else None)


def _add(files: Sequence[Any]) -> None:
    _list([*_papers(), *(save_upload(file.name, file.getvalue()) for file in files)])


def form() -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        label = "Your manuscript, with its reference list: PDF, plain text or TEI"
        manuscript = kept.file(label, address.get("manuscript"), lambda reference: _change(manuscript=reference))
        ranker = desk.ranker(_change)
    with right:
        kept.picker("The papers that it cites: any number, in the same formats", _add, several=True)
        papers = _papers()
        with st.container(horizontal=True, gap="xsmall"):
            for path in papers:
                remove = partial(_list, [other for other in papers if other != path])
                name = widgets.literal(path.name)
                st.button(name, key=reference_to(path), icon=":material/close:", help="Remove", on_click=remove)
    cost = f"{locate_cost(ranker, shipped_encoder())} Nothing leaves this machine."
    if not (manuscript and papers):
        widgets.note(cost)
        if st.button("Check", type="primary"):
            widgets.problem("Upload at least one paper that it cites." if manuscript else "Upload a manuscript.")
        return
    request = CheckRequest(manuscript=manuscript, papers=tuple(papers), ranker=ranker)
    if answer := job_widgets.collect(request):
        DESK.keep(manuscript.name, checked=kept.save_text("checked.json", _SAVED.dump_json(_Saved(*answer)).decode()))
        st.rerun()
    if not find_upload(address.get("checked")):
        job_widgets.button("Check", request, title=f"Checking {manuscript.name}", cost=cost)


def result() -> None:
    if (stored := kept.read_text(address.get("checked"))) is None:
        return
    try:
        saved = _SAVED.validate_json(stored)
    except ValidationError:
        widgets.problem("The saved result is damaged.")
        st.button("Discard it", on_click=_change)
        return
    checked = saved.checked
    widgets.finding(checking.finding(checked))
    widgets.warn(saved.warnings)
    widgets.note(f"The weakest come first. {WHAT_A_MATCH_IS}")
    name = f"{Path(checked.manuscript).stem}-citations"
    with st.container(horizontal=True):
        widgets.save_button("↓ One page for co-authors (HTML)", lambda: checking.as_page(checked), f"{name}.html")
        widgets.save_button("↓ CSV", lambda: checking.table(checked).to_csv().encode("utf-8-sig"), f"{name}.csv")
    st.html(f"<style>{checking.STYLE}</style>")
    st.html(checking.cards(checked))
