"""Your text's Resolve button, and the table of what it found."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from linklens import settings
from linklens.corpora.passage import Passage
from linklens.corpora.proposals import INSTALL_PIPELINE, PIPELINE_MISSING, has_pipeline
from linklens.dashboard import address, draft, job_widgets, kept, widgets
from linklens.reports import resolving as reports
from linklens.reports.passages import opening_words
from linklens.reports.table import Table
from linklens.store.runs import Run
from linklens.studies.costs import CHARACTERS_A_TOKEN, run_cost
from linklens.studies.resolving.text import ResolveRequest, usual_source


def pipeline_notice() -> None:
    if not has_pipeline():
        st.warning(f"{PIPELINE_MISSING} To get it, run `{INSTALL_PIPELINE}` where Linklens is installed.")


def button(run: Run, text: str, file: Path, keep: Callable[..., None], *, about: str, kind: str) -> None:
    """`file` has the plain text or its mentions. `keep` takes the changes to the piece of work."""
    source = usual_source(run.model.name)
    request = ResolveRequest(file=str(file), source=source.key)
    if answer := job_widgets.collect(request):
        resolved = answer[0]
        found = kept.save_text("resolved.jsonl", reports.as_corpus(resolved))
        keep(draft=draft.save(text, resolved.texts[0].passage.mentions), resolved=found, before=None, typed=None)
        st.rerun()
    about += " This model is small, and a larger one makes far fewer errors." * (run.model.name == settings.SMALL_MODEL)
    cost = f"{about} {run_cost(source, len(text) / CHARACTERS_A_TOKEN)}"
    job_widgets.button("Resolve", request, title=f"Resolving “{opening_words(text)}”", cost=cost, type=kind)


def result(passage: Passage) -> Table | None:
    corpus = kept.read_text(address.get("resolved"))
    return reports.corrected_table(passage, corpus) if corpus and corpus.startswith('{"doc_key"') else None


def show(table: Table) -> None:
    st.subheader("Entities and confidence", anchor=False)
    widgets.note(
        "Confidence is the resolver's probability that a mention is in this entity or, for the first, that it starts "
        "one. The least sure come first, and what you have corrected has none."
    )
    by_doubt = sorted(table.rows, key=lambda row: (row["confidence"] is None, row["confidence"]))
    shown = Table(by_doubt, table.source).only("text", "name", "confidence", "start")
    widgets.table(shown, "resolved-mentions", saved=table)
