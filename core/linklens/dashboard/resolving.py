"""Your text's Resolve button, and the table of what it found."""

from pathlib import Path

import streamlit as st

from linklens import settings
from linklens.corpora.proposals import INSTALL_PIPELINE, PIPELINE_MISSING, has_pipeline
from linklens.dashboard import widgets
from linklens.dashboard.work.desk import Desk
from linklens.reports import resolving as reports
from linklens.reports.own_labels import OwnLabels
from linklens.reports.table import Table
from linklens.store.runs import Run
from linklens.studies.costs import CHARACTERS_A_TOKEN, run_cost
from linklens.studies.resolving.text import ResolveRequest, usual_source


def pipeline_notice() -> None:
    if not has_pipeline():
        st.warning(f"{PIPELINE_MISSING} To get it, run `{INSTALL_PIPELINE}` where Linklens is installed.")


def button(desk: Desk, run: Run, text: str, file: Path, *, about: str) -> None:
    """`file` has the plain text or its mentions."""
    source = usual_source(run.model.name)
    about += " This model is small, and a larger one makes far fewer errors." * (run.model.name == settings.SMALL_MODEL)
    cost = f"{about} {run_cost(source, len(text) / CHARACTERS_A_TOKEN)}"
    request = ResolveRequest(file=str(file), source=source.key)
    desk.button("Resolve", request, title=f"Resolving “{desk.title}”", cost=cost, type="secondary")


def result(labels: OwnLabels) -> Table | None:
    return reports.corrected_table(labels.passage, labels.resolved) if labels.resolved else None


def show(table: Table) -> None:
    st.subheader("Entities and confidence", anchor=False)
    widgets.note(
        "Confidence is the resolver's probability that a mention is in this entity or, for the first, that it starts "
        "one. The least sure come first, and what you have corrected has none."
    )
    by_doubt = sorted(table.rows, key=lambda row: (row["confidence"] is None, row["confidence"]))
    shown = Table(by_doubt, table.source).only("text", "name", "confidence", "start")
    widgets.table(shown, "resolved-mentions", saved=table)
