"""One paper and sentences that cite it: the form, and the sentences that were found."""

from pathlib import Path

import streamlit as st

from linklens.citations.match import WHAT_A_MATCH_IS, is_unmatched
from linklens.corpora.papers import example_paper
from linklens.dashboard import address, job_widgets, widgets
from linklens.dashboard.paper import ranker_choice
from linklens.dashboard.payloads import RankedSentence
from linklens.dashboard.work.desk import Desk
from linklens.dashboard.work.form import State
from linklens.dashboard.work.forms import FOUND, PAPER, Found
from linklens.figures.citations import colours_of
from linklens.reports.locating import located_table, match_note
from linklens.reports.passages import opening_words
from linklens.store.work import open_work
from linklens.studies.citations.locating import LocateRequest, Pick
from linklens.studies.citations.shipped_weights import shipped_encoder
from linklens.studies.costs import locate_cost

_LABEL_CHARACTERS = 140
_MOST_SHOWN = 20


def show(desk: Desk) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        paper = desk.file("file", "The cited paper: PDF, plain text, TEI or CL-SciSumm XML", shares=["citing"])
        if paper is None and desk.box("pasted", "Or paste its text", lines=3).strip():
            paper = desk.upload("pasted")
    with right:
        typed = desk.box("citing", "Citing sentences, one on each line", lines=5)
        ranker = ranker_choice.choose()
    citances = tuple(" ".join(line.split()) for line in typed.split("\n") if line.strip())
    cost = locate_cost(ranker, shipped_encoder())
    found = desk.result("found", FOUND)
    if not (paper and citances):
        _unfilled(desk, ranker, cost, has_paper=paper is not None, has_citances=bool(citances))
    elif found is None or found.located.ranker != ranker:
        desk.button("Locate", _request(paper, citances, ranker), title=f"Locating citances in {desk.title}", cost=cost)
    if found:
        _result(found, desk.state["found"])


def _request(paper: Path, citances: tuple[str, ...], ranker: str) -> LocateRequest:
    return LocateRequest(paper=paper, citances=citances, ranker=ranker, top=_MOST_SHOWN)


def _unfilled(desk: Desk, ranker: str, cost: str, *, has_paper: bool, has_citances: bool) -> None:
    widgets.note(cost)
    with st.container(horizontal=True):
        is_pressed = st.button("Locate", type="primary", key="job-Locate")
        if not (has_paper or has_citances) and st.button("Try an example"):
            _try_example(desk, ranker, cost)
    if is_pressed:
        empty_paper = "The paper is empty. Upload one, or paste its text."
        widgets.problem("The citance is empty. Type at least one citing sentence." if has_paper else empty_paper)


def _try_example(desk: Desk, ranker: str, cost: str) -> None:
    def filled(state: State) -> State:
        state = PAPER.with_words(state, "pasted", example_paper.PAPER.read_text(encoding="utf-8"))
        return PAPER.with_words(state, "citing", "\n".join(example_paper.CITANCES))

    desk.change("Try an example", filled)
    desk = Desk(PAPER, open_work(desk.work.id, PAPER.kind))
    if paper := desk.upload("pasted"):
        request = _request(paper, example_paper.CITANCES, ranker)
        job_widgets.start("Locating citances in the example", request, cost, desk.prepare())
    st.rerun()


def _label(rank: int, pick: Pick) -> str:
    page = f", page {pick.page}" if pick.page else ""
    return f"#{rank} ({pick.score:.2f}{page}): {opening_words(pick.text, _LABEL_CHARACTERS)}"


def _result(found: Found, reference: str) -> None:
    widgets.warn(found.warnings)
    located = found.located
    labels = {str(n): f"{n}. {opening_words(text, _LABEL_CHARACTERS)}" for n, text in enumerate(located.citances, 1)}
    unmatched = [str(n) for n, picks in enumerate(located.picks, 1) if is_unmatched(picks[0].match)]
    labels |= {n: f"{labels[n]} (nothing matches)" for n in unmatched}
    with st.container(horizontal=True):
        index = int(address.choice("Citance", "citance", list(labels), format_func=labels.get)) - 1
        top = address.number("Passages to show", "top", 1, _MOST_SHOWN, 3, width=150)
    if said := match_note(located.picks[index]):
        widgets.finding(said)
        widgets.note(WHAT_A_MATCH_IS)
    chosen = list(zip(located.places[index], located.picks[index], strict=True))[:top]
    picks = [RankedSentence(place, str(rank), _label(rank, pick)) for rank, (place, pick) in enumerate(chosen, start=1)]
    colour = colours_of([])[located.ranker]
    order = "the nearest, for what they are worth" if str(index + 1) in unmatched else "likeliest first"
    widgets.paper_view(
        id=f"{reference}-{index}",
        citance=located.citances[index],
        sentences=located.sentences,
        targets=[],
        width=0,
        rankers=[{"name": located.ranker, "colour": colour, "picks": picks, "summary": order}],
        attention=None,
    )
    widgets.table(located_table(located, top), "located")
