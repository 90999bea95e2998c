"""Your text's Resolve button, and the table of what it found."""

import re
from pathlib import Path
from typing import Any

import streamlit as st

from linklens import settings
from linklens.corpora.proposals import INSTALL_PIPELINE, PIPELINE_MISSING, has_pipeline
from linklens.dashboard import address, widgets
from linklens.dashboard.payloads import MentionRow
from linklens.dashboard.work.desk import Desk
from linklens.reports import resolving as reports
from linklens.reports.own_labels import OwnLabels
from linklens.reports.table import Table
from linklens.store.runs import Run
from linklens.studies.costs import CHARACTERS_A_TOKEN, is_light, run_cost
from linklens.studies.downloads import encoder_download
from linklens.studies.resolving.finding import AND_THINGS, has_encoder
from linklens.studies.resolving.text import ResolveRequest

_CONTEXT_CHARACTERS = 28


def pipeline_notice() -> None:
    if not has_pipeline():
        st.warning(f"{PIPELINE_MISSING} To get it, run `{INSTALL_PIPELINE}` where Linklens is installed.")


def wants_things() -> bool:
    return address.get("things") == "1"


def _request(run: Run, file: Path) -> ResolveRequest:
    things = wants_things()
    return ResolveRequest(file=str(file), model=run.model.name, all_mentions=things, adds_things=things)


def _cost(run: Run, text: str) -> str:
    return f"{run_cost(run, len(text) / CHARACTERS_A_TOKEN)} {encoder_download()}".strip()


def is_behind(labels: OwnLabels) -> bool:
    """The model's groups are of other words, or lack the things that are now wanted, and hold nothing of the user's."""
    lacks_things = wants_things() and AND_THINGS not in labels.source
    return labels.resolved is not None and not labels.is_corrected and (labels.is_edited or lacks_things)


def is_quick(run: Run, text: str) -> bool:
    return is_light(run, len(text) / CHARACTERS_A_TOKEN) and has_encoder()


def button(desk: Desk, run: Run, text: str, file: Path, *, about: str, is_main: bool = False) -> None:
    """`file` has the plain text or its mentions."""
    about += " This model is small, and a larger one makes fewer errors." * (run.model.name == settings.SMALL_MODEL)
    look: dict[str, Any] = {"type": "primary" if is_main else "secondary", "is_cost_beneath": True}
    cost = f"{about} {_cost(run, text)}"
    desk.button("Resolve", _request(run, file), title=f"Resolving “{desk.title}”", cost=cost, **look)


def button_to_catch_up(desk: Desk, run: Run, text: str, file: Path, *, about: str) -> None:
    """Beside the answer, where there is no room for the cost. So only if it `is_quick`."""
    look: dict[str, Any] = {"help": widgets.literal(f"{about} {_cost(run, text)}"), "key": "job-Resolve"}
    desk.button("Resolve again", _request(run, file), title=f"Resolving “{desk.title}”", cost="", **look)


def result(labels: OwnLabels) -> Table | None:
    return reports.corrected_table(labels) if labels.resolved else None


def _row(text: str, mention: int, row: dict[str, Any]) -> MentionRow:
    before = text[max(row["start"] - _CONTEXT_CHARACTERS, 0) : row["start"]]
    after = text[row["end"] : row["end"] + _CONTEXT_CHARACTERS]
    return MentionRow(
        mention=mention,
        before=re.sub(r"^\S*", "…", before) if row["start"] > _CONTEXT_CHARACTERS else before,
        text=row["text"],
        after=re.sub(r"\S*$", "…", after, count=1) if len(text) - row["end"] > _CONTEXT_CHARACTERS else after,
        start=row["start"],
        entity=row["name"],
        confidence="–" if row["confidence"] is None else f"{row['confidence']:.3f}",
    )


def show(table: Table, labels: OwnLabels) -> None:
    if any(row["confidence"] is not None for row in table.rows):
        _confidence(table, labels.passage.text)
    with st.expander(", ".join(["Model-labelled", *labels.changes])):
        widgets.note(f"{table.source}.")


def _confidence(table: Table, text: str) -> None:
    st.subheader("Every mention", anchor=False)
    widgets.note(
        "The least sure come first; click one to see it in the text. Confidence is the probability that a mention is "
        "in the right entity, in the text as it was resolved. What you have changed has none."
    )
    by_doubt = sorted(enumerate(table.rows), key=lambda one: (one[1]["confidence"] is None, one[1]["confidence"]))
    with st.container(key="block-resolved-mentions"):
        rows = [_row(text, mention, row) for mention, row in by_doubt]
        widgets.component("mention_table", data={"rows": rows}, key="mention-table")
        with st.container(horizontal=True, horizontal_alignment="right"):
            printed = Table([row for _, row in by_doubt], table.source).only("text", "name", "confidence", "start")
            widgets.save_csv("↓ CSV", lambda: table, "resolved-mentions")
            widgets.save_button("↓ LaTeX", printed.to_latex, "resolved-mentions.tex")
