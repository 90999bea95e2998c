"""One paper and sentences that cite it: the form, and the sentences that were found."""

from dataclasses import dataclass

import streamlit as st
from pydantic import TypeAdapter, ValidationError

from linklens.citations.match import WHAT_A_MATCH_IS, is_unmatched
from linklens.corpora.papers.example_paper import CITANCES, PAPER
from linklens.dashboard import address, job_widgets, kept, widgets
from linklens.dashboard.paper import desk
from linklens.dashboard.paper.desk import DESK
from linklens.dashboard.payloads import RankedSentence
from linklens.figures.citations import colours_of
from linklens.reports.locating import located_table, match_note
from linklens.reports.passages import opening_words
from linklens.store.uploads import find_upload
from linklens.studies.citations.locating import Located, LocateRequest, Pick
from linklens.studies.citations.shipped_weights import shipped_encoder
from linklens.studies.costs import locate_cost

_LABEL_CHARACTERS = 140
_MOST_SHOWN = 20


@dataclass(frozen=True)
class _Found:
    located: Located
    warnings: list[str]


_FOUND = TypeAdapter(_Found)


def _change(**inputs: str | None) -> None:
    """What was found belongs to the inputs as they were. Another file is another piece of work."""
    state = {**address.whole(), **inputs}
    if inputs.get("file") and address.get("found"):
        carried = {name: state.get(name) for name in ("file", "citing", "ranker")}
        DESK.keep(desk.title(state), (), afresh=True, **carried)
    else:
        DESK.keep(desk.title(state), (), afresh=False, found=None, **inputs)


def _box(label: str, name: str, file_name: str, height: int) -> str:
    text = kept.read_text(address.get(name)) or ""
    kept.text_area(label, text, lambda new: _change(**{name: kept.save_text(file_name, new)}), height=height)
    return text


def form() -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        label = "The cited paper: PDF, plain text, TEI or CL-SciSumm XML"
        paper = kept.file(label, address.get("file"), lambda reference: _change(file=reference))
        if paper is None and _box("Or paste its text", "pasted", "pasted-paper.txt", 90).strip():
            paper = find_upload(address.get("pasted"))
    with right:
        typed = _box("Citing sentences, one on each line", "citing", "citing.txt", 130)
        ranker = desk.ranker(_change)
    citances = tuple(" ".join(line.split()) for line in typed.split("\n") if line.strip())
    cost = locate_cost(ranker, shipped_encoder())
    if paper and citances:
        _locate(LocateRequest(paper=paper, citances=citances, ranker=ranker, top=_MOST_SHOWN), cost)
        return
    widgets.note(cost)
    with st.container(horizontal=True):
        is_pressed = st.button("Locate", type="primary")
        if not (paper or citances):
            st.button("Try an example", on_click=_try_example, args=(ranker, cost))
    if is_pressed:
        empty_paper = "The paper is empty. Upload one, or paste its text."
        widgets.problem("The citance is empty. Type at least one citing sentence." if paper else empty_paper)


def _try_example(ranker: str, cost: str) -> None:
    pasted = kept.save_text("pasted-paper.txt", PAPER.read_text(encoding="utf-8"))
    _change(pasted=pasted, citing=kept.save_text("citing.txt", "\n".join(CITANCES)))
    if paper := find_upload(pasted):
        request = LocateRequest(paper=paper, citances=CITANCES, ranker=ranker, top=_MOST_SHOWN)
        job_widgets.start("Locating citances in the example", request, cost)


def _locate(request: LocateRequest, cost: str) -> None:
    title = desk.title({**address.whole()})
    if answer := job_widgets.collect(request):
        DESK.keep(title, found=kept.save_text("found.json", _FOUND.dump_json(_Found(*answer)).decode()))
        st.rerun()
    if not find_upload(address.get("found")):
        job_widgets.button("Locate", request, title=f"Locating citances in {title}", cost=cost)


def _label(rank: int, pick: Pick) -> str:
    page = f", page {pick.page}" if pick.page else ""
    return f"#{rank} ({pick.score:.2f}{page}): {opening_words(pick.text, _LABEL_CHARACTERS)}"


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
        id=f"{address.get('found')}-{index}",
        citance=located.citances[index],
        sentences=located.sentences,
        targets=[],
        width=0,
        rankers=[{"name": located.ranker, "colour": colour, "picks": picks, "summary": order}],
        attention=None,
    )
    widgets.table(located_table(located, top), "located")
