"""A manuscript and the papers that it cites: the form, and every citation that was found."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens.citations.match import WHAT_A_MATCH_IS
from linklens.dashboard import widgets
from linklens.dashboard.paper import ranker_choice
from linklens.dashboard.work.desk import Desk
from linklens.dashboard.work.form import State
from linklens.dashboard.work.forms import FOUND_IN_MANUSCRIPT, MANUSCRIPT, FoundInManuscript
from linklens.reports import checking
from linklens.store.uploads import reference_to, save_upload
from linklens.studies.citations.checking import CheckRequest
from linklens.studies.citations.shipped_weights import shipped_encoder
from linklens.studies.costs import locate_cost


def _add(desk: Desk, files: Sequence[Any]) -> None:
    def added(state: State) -> State:
        uploads = [save_upload(file.name, file.getvalue()) for file in files]
        earlier = MANUSCRIPT.papers(state)
        outdated = [one for one in earlier if one not in uploads and one.name in {upload.name for upload in uploads}]
        for paper in outdated:
            widgets.say(f"This replaces the earlier {paper.name}. To keep both, press Undo and rename one.")
        return MANUSCRIPT.with_papers(state, [one for one in (*earlier, *uploads) if one not in outdated])

    desk.change(f"Add {files[0].name}" + f" and {len(files) - 1} more" * (len(files) > 1), added)


def _remove(desk: Desk, paper: Path) -> None:
    def removed(state: State) -> State:
        return MANUSCRIPT.with_papers(state, [other for other in MANUSCRIPT.papers(state) if other != paper])

    desk.change(f"Remove {paper.name}", removed)


def show(desk: Desk, top: DeltaGenerator) -> None:
    saved = desk.result("checked", FOUND_IN_MANUSCRIPT)
    with ranker_choice.form("The manuscript and the papers that it cites", saved.checked.ranker if saved else None):
        left, right = st.columns(2, gap="medium")
        with left:
            label = "Your manuscript, with its reference list: PDF, plain text or TEI"
            manuscript = desk.file("manuscript", label, shares=["cited"])
            ranker = ranker_choice.choose()
        with right:
            widgets.picker(
                "The papers that it cites: any number, in the same formats", partial(_add, desk), several=True
            )
            papers = MANUSCRIPT.papers(desk.state)
            with st.container(horizontal=True, gap="xsmall"):
                for path in papers:
                    remove = widgets.reporting(partial(_remove, desk, path))
                    name = widgets.literal(path.name)
                    st.button(name, key=reference_to(path), icon=":material/close:", help="Remove", on_click=remove)
    cost = f"{locate_cost(ranker, shipped_encoder())} Nothing leaves this machine."
    if not (manuscript and papers):
        widgets.note(cost)
        if st.button("Check", type="primary", key="job-Check"):
            widgets.problem("Upload at least one paper that it cites." if manuscript else "Upload a manuscript.")
    elif saved is None or saved.checked.ranker != ranker:
        request = CheckRequest(manuscript=manuscript, papers=tuple(papers), ranker=ranker)
        desk.button("Check", request, title=f"Checking {desk.title}", cost=cost)
    if saved:
        with top:
            widgets.answer(checking.answer(saved.checked))
        _result(saved)


def _result(saved: FoundInManuscript) -> None:
    checked = saved.checked
    widgets.warn(saved.warnings)
    widgets.note(f"The weakest come first. Entries in the reference list: {checked.references}. {WHAT_A_MATCH_IS}")
    name = f"{Path(checked.manuscript).stem}-citations"
    with st.container(horizontal=True):
        widgets.save_button("↓ One page for co-authors (HTML)", lambda: checking.as_page(checked), f"{name}.html")
        widgets.save_csv("↓ CSV", lambda: checking.table(checked), name)
    st.html(f"<style>{checking.STYLE}</style>")
    st.html(checking.cards(checked))
