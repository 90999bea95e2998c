"""A manuscript and the papers that it cites: the form."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens.dashboard import job_widgets, widgets
from linklens.dashboard.paper import checked, ranker_choice, source_files
from linklens.dashboard.work.desk import Desk
from linklens.dashboard.work.form import State
from linklens.dashboard.work.forms import MANUSCRIPT
from linklens.dashboard.work.manuscript_form import FOUND_IN_MANUSCRIPT
from linklens.reports.manuscript import wording
from linklens.store.uploads import reference_to, save_upload
from linklens.store.work import open_work
from linklens.studies.citations.manuscript.checking import CheckRequest, ReferencesRequest
from linklens.studies.citations.shipped_weights import shipped_encoder
from linklens.studies.costs import locate_cost

_MANUSCRIPT = "Your manuscript: LaTeX with its .bib or .bbl, or as an archive; Word, Markdown, JATS or PDF"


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


def _request(desk: Desk, manuscript: Path, ranker: str) -> ReferencesRequest:
    papers = tuple(MANUSCRIPT.papers(desk.state))
    assign = tuple(f"{entry}={name}" for entry, name in MANUSCRIPT.assigned(desk.state).items())
    if papers:
        return CheckRequest(manuscript=manuscript, papers=papers, assign=assign, ranker=ranker)
    return ReferencesRequest(manuscript=manuscript)


def _cost(ranker: str) -> str:
    return f"{locate_cost(ranker, shipped_encoder())} Nothing leaves this machine."


def _assign(desk: Desk, manuscript: Path, ranker: str, entry: str, name: str) -> None:
    """And checks again, which reads no paper again."""
    step = f"Assign {name}" if name else "Give a reference no paper"
    desk.change(step, partial(MANUSCRIPT.with_assigned, entry=entry, name=name))
    desk = Desk(MANUSCRIPT, open_work(desk.work.id, MANUSCRIPT.kind))
    job_widgets.start(f"Checking {desk.title}", _request(desk, manuscript, ranker), _cost(ranker), desk.prepare())


def _papers(desk: Desk) -> None:
    widgets.picker("The papers that it cites: any number, in the same formats", partial(_add, desk), several=True)
    with st.container(horizontal=True, gap="xsmall"):
        for path in MANUSCRIPT.papers(desk.state):
            remove = widgets.reporting(partial(_remove, desk, path))
            name = widgets.literal(path.name)
            st.button(name, key=reference_to(path), icon=":material/close:", help="Remove", on_click=remove)


def show(desk: Desk, top: DeltaGenerator) -> None:
    saved = desk.result("checked", FOUND_IN_MANUSCRIPT)
    label = "The manuscript, or its next draft, and the papers that it cites"
    with ranker_choice.form(label, saved.checked.ranker if saved else None):
        left, right = st.columns(2, gap="medium")
        with left:
            manuscript = desk.file(
                "manuscript", _MANUSCRIPT, shares=MANUSCRIPT.carried_over, combine=source_files.combined
            )
            ranker = ranker_choice.choose()
        with right:
            _papers(desk)
    has_papers = bool(MANUSCRIPT.papers(desk.state))
    if not manuscript:
        widgets.note(_cost(ranker))
        if st.button("Check", type="primary", key="job-Check"):
            widgets.problem("Upload a manuscript.")
    elif saved is None or (has_papers and saved.checked.ranker != ranker) or not saved.checked.entries:
        cost = _cost(ranker) if has_papers else "With no papers yet, this lists its references."
        desk.button("Check", _request(desk, manuscript, ranker), title=f"Checking {desk.title}", cost=cost)
    if saved:
        with top:
            widgets.answer(wording.answer(saved.checked))
        checked.show(desk, saved, partial(_assign, desk, manuscript, ranker) if manuscript else None)
