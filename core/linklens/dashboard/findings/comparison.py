"""Models side by side."""

from collections import defaultdict

import numpy as np
import streamlit as st

from linklens.corpora.load import BUILT_IN
from linklens.dashboard import address, current, picking, widgets
from linklens.dashboard.findings import agreement
from linklens.figures.comparison import by_depth, side_by_side
from linklens.figures.heads import heatmap, shown_values
from linklens.keys import digest
from linklens.reports import comparison
from linklens.reports.checkpoints import are_checkpoints
from linklens.reports.head_view import head_view, interval_note
from linklens.reports.methods.heads import of_comparison
from linklens.reports.table import Table
from linklens.store.runs import Run, list_runs, with_scores

QUESTION = "Do other models have such heads?"
_OF_CHECKPOINTS = "When do such heads arise?"
_NO_PEERS = "Not known yet. No other model has been scored on exactly these passages."
_SIDE_BY_SIDE = 4


def show(run: Run) -> None:
    related = (one for one in list_runs() if one.model == run.model or comparison.same_passages(run, one))
    others = [one for one in related if one.key != run.key]
    peers = {one.key: one for one in with_scores(one for one in others if comparison.same_passages(run, one))}
    elsewhere = list(with_scores(one for one in others if one.model == run.model and one.corpus != run.corpus))
    if not peers and any(one.language.code != run.language.code for one in elsewhere):
        agreement.show_alone(run, elsewhere)
        return
    title = st.container()
    opening = st.container()
    left, right = widgets.chart_and_side()
    with right:
        choice = st.container()
        measures = st.container(horizontal=True)
        beside = st.container()
    with right if _checkpoints(run, peers) else choice:
        runs = [run, *_choose_peers(run, peers)]
    is_training = are_checkpoints(runs)
    title.title(_OF_CHECKPOINTS if is_training else QUESTION, anchor=False)
    with measures:
        slice_name = current.anaphors(run)
        # Even an untrained model has a CoNLL F1 of about 0.6, which would hide most of the rise.
        measure = picking.counted_measure(run, slice_name, "link_f1" if is_training else None)
    with opening:
        alone = "Choose another model to compare." if peers else _NO_PEERS
        widgets.answer(comparison.comparison_answer(runs, measure, slice_name) if len(runs) > 1 else alone)
    table = comparison.comparison_table(runs, measure, slice_name) if len(runs) > 1 else None
    if table:
        with left:
            widgets.chart(side_by_side(runs, measure, slice_name), "models-side-by-side")
        with beside:
            (_by_step if is_training else _best_heads)(runs, table, measure, slice_name)
    elif not peers:
        with left:
            widgets.link(
                "runs", "Scan another model", {"on": run.corpus if run.corpus in BUILT_IN else None}, icon="play_circle"
            )
    if not is_training:
        with beside:
            _link_to_checkpoints(run)
            agreement.link_to_languages(run)
    current.describe(run)
    if table:
        with widgets.in_full():
            _in_full(runs, table, measure, slice_name)
    if fitting := [one for one in elsewhere if slice_name in one.filled_slices]:
        agreement.show_below(run, fitting, measure, slice_name)


def _checkpoints(run: Run, peers: dict[str, Run]) -> list[str]:
    keys = [key for key, one in peers.items() if one.model.name == run.model.name and one.step is not None]
    return sorted(keys, key=lambda key: peers[key].training)


def _link_to_checkpoints(run: Run) -> None:
    """This model's if it has any, and otherwise the longest series."""
    series: defaultdict[tuple[str, str], list[Run]] = defaultdict(list)
    for one in (one for one in list_runs() if one.step is not None):
        series[one.model.name, digest(one.passage_keys)].append(one)
    found = filter(are_checkpoints, series.values())
    if runs := max(found, key=lambda runs: (runs[0].model.name == run.model.name, len(runs)), default=None):
        last = max(runs, key=lambda one: one.training)
        widgets.link("findings", _OF_CHECKPOINTS, current.link(last, view="compare"), icon="trending_up")


def _by_step(runs: list[Run], table: Table, measure: str, slice_name: str) -> None:
    steps = Table(
        sorted((row for row in table.rows if row["step"] is not None), key=lambda row: row["step"]), table.source
    )
    widgets.table(steps.only("step", "best_head", measure, "induction"), "best-of-steps", saved=table)
    best = head_view(runs[0], measure, slice_name=slice_name).best
    widgets.link("passage", f"See the links of {best.label}", current.link(runs[0], head=str(best)), icon="redo")


def _choose_peers(run: Run, peers: dict[str, Run]) -> list[Run]:
    names = dict(zip(peers, comparison.run_names([*peers.values(), run]), strict=False))
    usual = _checkpoints(run, peers) or list(peers)[: _SIDE_BY_SIDE - 1]
    label = "Other models on the same passages"
    return [peers[key] for key in address.choices(label, "with", list(peers), default=usual, format_func=names.get)]


def _best_heads(runs: list[Run], table: Table, measure: str, slice_name: str) -> None:
    views = [head_view(run, measure, slice_name=slice_name) for run in runs]
    brief = table.only("model", "best_head", measure)
    winners = [None if view.winners is None else int(view.winners.sum()) for view in views]
    rows = [row | {"winners": count} for row, count in zip(brief.rows, winners, strict=True)]
    widgets.table(Table(rows, brief.source), "best-of-models", saved=table)
    widgets.note(f"A winner is a head that {views[0].winning}.")
    first, second = (view.best for view in views[:2])
    pair = current.link(runs[0], head=str(first), versus=f"{runs[1].key}:{second}")
    widgets.link("passage", "See the first two on one passage", pair, icon="redo")


def _in_full(runs: list[Run], table: Table, measure: str, slice_name: str) -> None:
    widgets.finding(comparison.comparison_finding(runs, measure, slice_name))
    widgets.table(table, "models")
    widgets.note(
        "“Held out” chooses the head on other books; the difference is from the first model. "
        f"{interval_note(table.rows)} The heatmaps share one scale."
    )
    widgets.methods(of_comparison(runs, measure, slice_name))
    views = [head_view(run, measure, slice_name=slice_name) for run in runs]
    values = np.concatenate([shown_values(view) for view in views])
    named = sorted(zip(views, comparison.run_names(runs), strict=True), key=lambda pair: pair[0].run.step or 0)
    columns = [column for _ in runs[::_SIDE_BY_SIDE] for column in st.columns(min(len(runs), _SIDE_BY_SIDE))]
    for column, (view, name) in zip(columns, named, strict=False):
        with column:
            widgets.facts(name)
            figure = heatmap(view, [view.best], limits=(values.min(), values.max()), height=380)
            widgets.chart(figure, f"heatmap-{view.run.key}")
    if are_checkpoints(runs):
        widgets.chart(by_depth(runs, measure, slice_name), "by-depth")
