"""Models side by side, and one model on two corpora."""

import numpy as np
import streamlit as st

from linklens.dashboard import address, current, widgets
from linklens.dashboard.findings import picking
from linklens.figures.comparison import across_corpora, by_depth, by_step
from linklens.figures.heads import heatmap, shown_values
from linklens.models import short_name
from linklens.reports import comparison
from linklens.reports.head_view import head_view, interval_note
from linklens.store.runs import Run, list_runs, with_scores

_SIDE_BY_SIDE = 4


def show(run: Run) -> None:
    related = (one for one in list_runs() if one.model == run.model or comparison.same_passages(run, one))
    others = [one for one in related if one.key != run.key]
    summary = st.container(gap="xsmall")
    peers = {one.key: one for one in with_scores(one for one in others if comparison.same_passages(run, one))}
    names = dict(zip(peers, comparison.run_names([*peers.values(), run]), strict=False))
    checkpoints = [key for key, one in peers.items() if one.model.name == run.model.name and one.step is not None]
    usual = sorted(checkpoints, key=lambda key: peers[key].step or 0) or list(peers)[: _SIDE_BY_SIDE - 1]
    left, right = st.columns([4, 1])
    with left:
        chosen = address.choices(
            "Other models on the same passages", "with", list(peers), default=usual, format_func=names.get
        )
    with right:
        measure = picking.measure(run)
    runs = [run, *(peers[key] for key in chosen)]
    with summary:
        alone = (
            "Choose another model to compare."
            if peers
            else "No other model has been scored on exactly these passages; the Runs page can start one."
        )
        widgets.finding(comparison.comparison_finding(runs, measure) if chosen else alone)
        current.describe(run)
    if chosen:
        _models(runs, measure)
    elsewhere = {one.key: one for one in others if one.model == run.model and one.corpus != run.corpus}
    if elsewhere:
        st.subheader("Do the same heads lead on another corpus?", anchor=False)
        sentence = st.container()
        keys = sorted(elsewhere, key=lambda key: (elsewhere[key].has_conditions, -len(elsewhere[key].ids)))
        labels = {key: f"{short_name(one.corpus)} ({len(one.ids)} passages)" for key, one in elsewhere.items()}
        other = elsewhere[address.choice("Other corpus", "elsewhere", keys, format_func=labels.get, width=340)]
        if not any(with_scores([other])):
            return
        with sentence:
            widgets.finding(comparison.agreement(run, other, measure)["finding"])
        left, right = st.columns(2, gap="medium")
        with left:
            widgets.chart(across_corpora(run, other, measure), "across-corpora")
        with right:
            widgets.table(comparison.leader_table(run, other, measure), "leaders")


def _models(runs: list[Run], measure: str) -> None:
    views = [head_view(run, measure) for run in runs]
    values = np.concatenate([shown_values(view) for view in views])
    if comparison.are_checkpoints(runs):
        widgets.chart(by_step(runs, measure), "by-step")
    named = sorted(zip(views, comparison.run_names(runs), strict=True), key=lambda pair: pair[0].run.step or 0)
    columns = [column for _ in runs[::_SIDE_BY_SIDE] for column in st.columns(min(len(runs), _SIDE_BY_SIDE))]
    for column, (view, name) in zip(columns, named, strict=False):
        with column:
            widgets.facts(name)
            figure = heatmap(view, [view.best], limits=(values.min(), values.max()), height=380)
            widgets.chart(figure, f"heatmap-{view.run.key}")
    widgets.chart(by_depth(runs, measure), "by-depth")
    table = comparison.comparison_table(runs, measure)
    widgets.table(table, "models")
    widgets.note(
        "The heatmaps share one scale. “Held out” chooses the head on other books; the difference is from the first "
        f"model. {interval_note(table.rows)}"
    )
    pair = current.link(runs[0], head=str(views[0].best), versus=f"{runs[1].key}:{views[1].best}")
    widgets.link("passage", "See the first two models' best heads on one passage", pair, icon="redo")
