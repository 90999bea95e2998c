"""The Your paper page: its form, and the sentences that were found."""

from dataclasses import dataclass

import streamlit as st
from pydantic import TypeAdapter, ValidationError

from linklens.citations.catalogue import RANKERS
from linklens.dashboard import address, job_widgets, kept, widgets
from linklens.dashboard.saved_work import Desk
from linklens.figures.citation_figures import colours_of
from linklens.reports.citations import located_table
from linklens.reports.passages import opening_words
from linklens.store.uploads import find_upload
from linklens.studies.costs import locate_cost
from linklens.studies.locate import Located, LocateRequest
from linklens.studies.ready_rankers import shipped_encoder

DESK = Desk("paper", ("file", "pasted", "citing", "ranker", "found"))
_OFFERED = ("fusion", "fusion-lexical", "embedding", "bm25")
_LABEL_CHARACTERS = 140
_MOST_SHOWN = 20


@dataclass(frozen=True)
class _Found:
    located: Located
    warnings: list[str]


_FOUND = TypeAdapter(_Found)


def _title(state: dict[str, str | None]) -> str:
    file = find_upload(state.get("file"))
    words = kept.read_text(state.get("pasted")) or kept.read_text(state.get("citing")) or ""
    return file.name if file else opening_words(words) or "Empty"


def _change(**inputs: str | None) -> None:
    """What was found belongs to the inputs as they were. Another file is another piece of work."""
    state = {**address.whole(), **inputs}
    if inputs.get("file") and address.get("found"):
        carried = {name: state.get(name) for name in ("file", "citing", "ranker")}
        DESK.keep(_title(state), afresh=True, **carried)
    else:
        DESK.keep(_title(state), afresh=False, found=None, **inputs)


def _box(label: str, name: str, file_name: str, height: int) -> str:
    text = kept.read_text(address.get(name)) or ""
    kept.text_area(label, text, lambda new: _change(**{name: kept.save_text(file_name, new)}), height=height)
    return text


def _ranker() -> str:
    chosen = st.session_state["ranker"] = next((one for one in _OFFERED if one == address.get("ranker")), _OFFERED[0])
    st.selectbox(
        "Ranker",
        _OFFERED,
        key="ranker",
        format_func=lambda name: f"{name}: {RANKERS[name].description}",
        on_change=lambda: _change(ranker=st.session_state["ranker"]),
    )
    return chosen


def form() -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        label = "The cited paper: PDF, plain text or CL-SciSumm XML"
        paper = kept.file(label, address.get("file"), lambda reference: _change(file=reference))
        if paper is None and _box("Or paste its text", "pasted", "pasted-paper.txt", 90).strip():
            paper = find_upload(address.get("pasted"))
    with right:
        typed, ranker = _box("Citing sentences, one on each line", "citing", "citing.txt", 130), _ranker()
    citances = tuple(" ".join(line.split()) for line in typed.split("\n") if line.strip())
    cost = locate_cost(ranker, shipped_encoder())
    if paper and citances:
        _locate(LocateRequest(paper=paper, citances=citances, ranker=ranker, top=_MOST_SHOWN), cost)
        return
    widgets.note(cost)
    if st.button("Locate", type="primary"):
        empty_paper = "The paper is empty. Upload one, or paste its text."
        widgets.problem("The citance is empty. Type at least one citing sentence." if paper else empty_paper)


def _locate(request: LocateRequest, cost: str) -> None:
    title = _title({**address.whole()})
    if answer := job_widgets.collect(request):
        DESK.keep(title, found=kept.save_text("found.json", _FOUND.dump_json(_Found(*answer)).decode()))
        st.rerun()
    if not find_upload(address.get("found")):
        job_widgets.button("Locate", request, title=f"Locating citances in {title}", cost=cost)


def result() -> None:
    if (stored := kept.read_text(address.get("found"))) is None:
        return
    try:
        found = _FOUND.validate_json(stored)
    except ValidationError:
        widgets.problem("The saved result is damaged.")
        st.button("Discard it", on_click=_change)
        return
    widgets.warn(found.warnings)
    located = found.located
    labels = {str(n): f"{n}. {opening_words(text, _LABEL_CHARACTERS)}" for n, text in enumerate(located.citances, 1)}
    with st.container(horizontal=True):
        index = int(address.choice("Citance", "citance", list(labels), format_func=labels.get)) - 1
        top = address.number("Passages to show", "top", 1, _MOST_SHOWN, 3, width=150)
    chosen = list(zip(located.places[index], located.picks[index], strict=True))[:top]
    picks = [
        [place, rank, f"#{rank} ({pick.score:.2f}): {opening_words(pick.text, _LABEL_CHARACTERS)}"]
        for rank, (place, pick) in enumerate(chosen, start=1)
    ]
    colour = colours_of([])[located.ranker]
    widgets.paper_view(
        id=f"{address.get('found')}-{index}",
        citance=located.citances[index],
        sentences=located.sentences,
        targets=[],
        width=0,
        rankers=[{"name": located.ranker, "colour": colour, "picks": picks, "summary": "likeliest first"}],
    )
    widgets.table(located_table(located, top), "located")
