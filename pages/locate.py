"""Find the cited passages in a paper of your own."""

import streamlit as st

from linklens import jobs
from linklens.citations.catalogue import RANKERS
from linklens.corpora.papers import MAX_SENTENCES
from linklens.dashboard import address, parts
from linklens.figures import citation_figures
from linklens.reports.citations import located_table
from linklens.studies.locate import FELL_BACK

OFFERED = ("fusion", "fusion-lexical", "embedding", "bm25")

st.title("Where in your paper does a citation point?", anchor=False)
if not parts.require_operator():
    st.stop()

left, right = st.columns(2, gap="medium")
with left:
    upload = st.file_uploader("The cited paper: PDF, plain text or CL-SciSumm XML", max_upload_size=200)
    pasted = "" if upload else st.text_area("Or paste its text", height=90)
with right:
    typed = st.text_area("Citing sentences, one on each line", height=130)
    ranker = st.selectbox("Ranker", OFFERED, format_func=lambda name: f"{name}: {RANKERS[name].description}")

if st.button("Locate", type="primary"):
    citances = [" ".join(line.split()) for line in typed.split("\n") if line.strip()]
    if not (upload or pasted.strip()):
        parts.problem("The paper is empty. Upload one, or paste its text.")
    elif not citances:
        parts.problem("The citance is empty. Type at least one citing sentence.")
    else:
        paper = (
            jobs.save_upload(upload.name, upload.getvalue())
            if upload
            else jobs.save_upload("paper.txt", pasted.encode())
        )
        listed = jobs.save_upload("citances.txt", "\n".join(citances).encode())
        # Every sentence is asked for, so that the result also holds the context to show.
        arguments = [
            "locate",
            str(paper),
            f"--citances={listed}",
            f"--ranker={ranker}",
            f"--top={MAX_SENTENCES}",
            "--json",
        ]
        parts.start_job("job", "Reading the paper", arguments, paper=paper.name, citances=citances, ranker=ranker)

job = jobs.find(address.get("job"))
if job and "citances" in job.about and parts.job_status(job):
    about, found = job.about, job.result
    parts.warn(job.messages("warning"))
    used = "fusion-lexical" if any(FELL_BACK in text for text in job.messages("warning")) else about["ranker"]
    with st.container(horizontal=True):
        numbers = [str(number) for number in range(1, len(found) + 1)]
        number = (
            int(
                address.choice(
                    "Citance", "citance", numbers, format_func=lambda n: f"{n}. {about['citances'][int(n) - 1][:140]}"
                )
            )
            - 1
        )
        top = st.number_input("Passages to show", 1, 20, 3, width=150)
    in_order = sorted(found[number], key=lambda sentence: sentence["sid"])
    picks = [
        [in_order.index(pick), rank, f"#{rank} ({pick['score']:.2f}): {pick['text'][:150]}"]
        for rank, pick in enumerate(found[number][:top], start=1)
    ]
    parts.paper_view(
        id=f"{job.id}-{number}",
        citance=about["citances"][number],
        sentences=[[sentence["sid"], sentence["text"], ""] for sentence in in_order],
        targets=[],
        width=0,
        rankers=[
            {"name": used, "colour": citation_figures.colour_of(used), "picks": picks, "summary": "likeliest first"}
        ],
    )
    parts.table(located_table(about["paper"], used, about["citances"], [ranked[:top] for ranked in found]), "located")
