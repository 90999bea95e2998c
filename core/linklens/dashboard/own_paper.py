"""The Your paper page: its form, and the sentences that were found."""

import streamlit as st

from linklens.citations.catalogue import RANKERS
from linklens.corpora.papers import MAX_SENTENCES
from linklens.dashboard import address, job_widgets, widgets
from linklens.figures.citation_figures import colour_of
from linklens.reports.citations import located_table
from linklens.store.uploads import save_upload
from linklens.studies.locate import Located, LocateRequest

_OFFERED = ("fusion", "fusion-lexical", "embedding", "bm25")


def form() -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        upload = st.file_uploader("The cited paper: PDF, plain text or CL-SciSumm XML", max_upload_size=200)
        pasted = "" if upload else st.text_area("Or paste its text", height=90)
    with right:
        typed = st.text_area("Citing sentences, one on each line", height=130)
        ranker = st.selectbox("Ranker", _OFFERED, format_func=lambda name: f"{name}: {RANKERS[name].description}")
    if not st.button("Locate", type="primary"):
        return
    citances = tuple(" ".join(line.split()) for line in typed.split("\n") if line.strip())
    if not (upload or pasted.strip()):
        widgets.problem("The paper is empty. Upload one, or paste its text.")
    elif not citances:
        widgets.problem("The citance is empty. Type at least one citing sentence.")
    else:
        paper = save_upload(upload.name, upload.getvalue()) if upload else save_upload("paper.txt", pasted.encode())
        # Every sentence is asked for, so that the result also holds the context to show.
        request = LocateRequest(paper=paper, citances=citances, ranker=ranker, top=MAX_SENTENCES)
        job_widgets.start("job", "Reading the paper", request)


def result(located: Located, job_id: str) -> None:
    labels = {str(number): f"{number}. {text[:140]}" for number, text in enumerate(located.citances, start=1)}
    with st.container(horizontal=True):
        index = int(address.choice("Citance", "citance", list(labels), format_func=labels.get)) - 1
        top = st.number_input("Passages to show", 1, 20, 3, width=150)
    in_order = sorted(located.picks[index], key=lambda sentence: sentence.sid)
    picks = [
        [in_order.index(pick), rank, f"#{rank} ({pick.score:.2f}): {pick.text[:150]}"]
        for rank, pick in enumerate(located.picks[index][:top], start=1)
    ]
    ranker = {"name": located.ranker, "colour": colour_of(located.ranker), "picks": picks, "summary": "likeliest first"}
    widgets.paper_view(
        id=f"{job_id}-{index}",
        citance=located.citances[index],
        sentences=[[sentence.sid, sentence.text, ""] for sentence in in_order],
        targets=[],
        width=0,
        rankers=[ranker],
    )
    widgets.table(located_table(located, top), "located")
