"""One paper and sentences that cite it: the form, and the sentences that were found."""

from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens.citations.catalogue import full_name
from linklens.citations.match import WHAT_A_MATCH_IS, is_unmatched
from linklens.corpora.papers import example_paper
from linklens.dashboard import address, job_widgets, widgets
from linklens.dashboard.paper import ranker_choice
from linklens.dashboard.paper.checked import left_out
from linklens.dashboard.paper.stepping import step_through
from linklens.dashboard.payloads import RankedSentence
from linklens.dashboard.work.desk import Desk
from linklens.dashboard.work.form import State
from linklens.dashboard.work.forms import FOUND, PAPER, Found
from linklens.figures.charts import GREY
from linklens.figures.citation_colours import SHIPPED_COLOURS
from linklens.reports import locating as reports
from linklens.reports.passages import opening_words
from linklens.store.work import open_work
from linklens.studies.citations.locating import LocateRequest, Pick
from linklens.studies.citations.shipped_weights import shipped_encoder
from linklens.studies.costs import locate_cost

_LABEL_CHARACTERS = 140
_MOST_SHOWN = 20


def show(desk: Desk, top: DeltaGenerator) -> None:
    found = desk.result("found", FOUND)
    with ranker_choice.form("The paper and the sentences that cite it", found.located.ranker if found else None):
        left, right = st.columns(2, gap="medium")
        with left:
            paper = desk.file(
                "file", "The cited paper: PDF, LaTeX, Word, Markdown, JATS, TEI or text", shares=["citing"]
            )
            if paper is None and desk.box("pasted", "Or paste its text", lines=3).strip():
                paper = desk.upload("pasted")
        with right:
            typed = desk.box("citing", "Citing sentences, one on each line", lines=5)
            ranker = ranker_choice.choose()
        citances = tuple(" ".join(line.split()) for line in typed.split("\n") if line.strip())
        cost = locate_cost(ranker, shipped_encoder())
        if paper and citances:  # also beside a result, since the server does not know of words still being typed
            request = _request(paper, citances, ranker)
            desk.button("Locate", request, title=f"Locating citances in {desk.title}", cost=cost)
        else:
            _unfilled(desk, ranker, cost, has_paper=paper is not None, has_citances=bool(citances))
    if found:
        _result(found, desk.state["found"], top)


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
    page = f" (page {pick.page})" if pick.page else ""
    return f"#{rank}{page} {opening_words(pick.text, _LABEL_CHARACTERS)}"


def _result(found: Found, reference: str, top: DeltaGenerator) -> None:
    widgets.warn(found.warnings)
    located = found.located
    unmatched = [is_unmatched(picks[0].match) for picks in located.picks]
    labels = {
        str(n): f"{n}. {'(Nothing matches) ' * is_lost}{opening_words(text, _LABEL_CHARACTERS)}"
        for n, (text, is_lost) in enumerate(zip(located.citances, unmatched, strict=True), start=1)
    }
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        index = int(step_through(labels)) - 1
        with st.popover("More", type="tertiary"):
            count = address.number("Passages to show", "top", 1, _MOST_SHOWN, 3)
    with top:
        widgets.answer(reports.answer(located, index))
    chosen = list(zip(located.places[index], located.picks[index], strict=True))[:count]
    picks = [RankedSentence(place, str(rank), _label(rank, pick)) for rank, (place, pick) in enumerate(chosen, start=1)]
    colour = SHIPPED_COLOURS.get(located.ranker, GREY)
    order = "the nearest, for what they are worth" if unmatched[index] else "likeliest first"
    widgets.paper_view(
        id=f"{reference}-{index}",
        citance=located.citances[index],
        sentences=located.sentences,
        targets=[],
        width=0,
        rankers=[{"name": full_name(located.ranker), "colour": colour, "picks": picks, "summary": order}],
        attention=None,
    )
    if said := reports.match_note(located.picks[index]):
        widgets.note(f"{said} Being on topic does not show that a claim is true.")
    widgets.table(reports.narrow_table(located, count), "located", saved=reports.located_table(located, count))
    with st.expander("Matches and scores"):
        match = located.picks[index][0].match
        own = "" if match is None else f" This citation's is {match:.2f}."
        widgets.note(f"{WHAT_A_MATCH_IS}{own} A score only compares the sentences of this paper.")
        widgets.table(reports.scores_table(located, count), "scores")
    if located.left_out:
        with st.expander("What was left out of the paper"):
            left_out(located.left_out, located.paper)
