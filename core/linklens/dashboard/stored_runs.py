"""The Runs page's stored runs: listing, exporting, importing and deleting them."""

import io
from typing import Any

import streamlit as st

from linklens.dashboard import address, current, publishing, widgets
from linklens.errors import LinklensError, collecting_warnings
from linklens.reports import inventory
from linklens.reports.runs import local_time, run_table, runs_to_open
from linklens.reports.table import Table
from linklens.store import archive
from linklens.store.deleting import delete_run
from linklens.store.inventory import free_spare, take_inventory
from linklens.store.runs import Run, list_runs, with_scores
from linklens.studies.heads.leaders import heads_to_export

_SMALL_EXPORT_HEADS = 16


def _exported(run: Run, small: bool) -> bytes:
    file = io.BytesIO()
    archive.export_run(run, file, heads_to_export(run, _SMALL_EXPORT_HEADS if small else None))
    return file.getvalue()


def _import(upload: Any) -> None:
    run = archive.import_run(upload, upload.name)
    widgets.say(f"Imported {run.title} ({run.key[:6]}).")
    address.put(stored=run.key)


@st.dialog("Disk space", width="medium")
def _disk_space() -> None:
    try:
        stopped_too = st.checkbox("Count what stopped jobs would resume from as spare")
        with collecting_warnings() as warnings:
            holdings = take_inventory(stopped_too=stopped_too)
        widgets.warn(warnings)
        widgets.finding(inventory.inventory_finding(holdings))
        widgets.table(inventory.inventory_table(holdings), "disk-space")
        widgets.note(inventory.WHAT_IS_SPARE)
        if st.button("Delete the spare files", disabled=not any(one.spare for one in holdings)):
            widgets.say(inventory.inventory_finding(free_spare(stopped_too=stopped_too), freed=True))
            st.rerun()
    except LinklensError as error:
        widgets.problem(error)


def _brief(run: Run, row: dict[str, Any]) -> dict[str, Any]:
    names = {"model": run.model_title, "corpus": current.corpus_title(run.corpus)}
    row = {name: value for name, value in row.items() if name != "revision_name"}
    return row | names | {"id": run.key[:6], "made": local_time(run.meta.provenance.created)}


def show() -> None:
    runs = sorted(list_runs(), key=lambda run: (not run.shipped, run.meta.provenance.created), reverse=True)
    left, right = st.columns(2, gap="medium")
    if widgets.is_operator():
        with right:
            widgets.picker("Import a run that was exported elsewhere", _import, megabytes=None)
            if st.button("Disk space…", type="tertiary"):
                _disk_space()
    if runs:
        with left:
            by_key = {run.key: run for run in runs}
            names = {key: _name(run) for key, run in by_key.items()}
            usual = runs_to_open()[0] if runs[0].shipped else runs[0]
            chosen = address.choice("Run", "stored", list(by_key), default=usual.key, format_func=names.get)
            _actions(by_key.pop(chosen), by_key, names)
        table = run_table(runs)
        widgets.table(Table([_brief(*pair) for pair in zip(runs, table.rows, strict=True)]), "runs", saved=table)


def _name(run: Run) -> str:
    return f"{run.model_title} on {current.corpus_title(run.corpus)} ({run.key[:6]})"


def _actions(run: Run, others: dict[str, Run], names: dict[str, str]) -> None:
    label = f"A small file: every head's links, with exact weights for the best {_SMALL_EXPORT_HEADS}"
    small = address.switch(label, "small", default=True, widget=st.checkbox)
    with st.container(horizontal=True, vertical_alignment="center"):
        if any(with_scores([run])):
            widgets.link("heads", "Open the heatmap", current.link(run), icon="grid_on")
            widgets.save_button("Export", lambda: _exported(run, small), f"{run.title}.zip", type="secondary")
            if widgets.is_operator() and st.button("Publish…"):
                publishing.dialog(run, others, names)
        if widgets.is_operator() and not run.shipped:
            consequence = "Its scores and links will be gone for good. A corpus in your saved work stays there."
            widgets.delete_button("run", _name(run), consequence, lambda: delete_run(run), key=run.key)
