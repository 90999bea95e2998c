"""Figures of one run's heads."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import plotly.graph_objects as go

from linklens.arrays import Floats
from linklens.coreference.kinds import KINDS_OF_HEAD
from linklens.coreference.measures import is_correlation
from linklens.errors import LinklensError, require_choice
from linklens.figures.charts import BLUE, GREY, RED, axis, error_bars, figure, level, line, plain
from linklens.figures.head_grid import DOT, RING, UNMEASURED, Marks, head_grid
from linklens.head import Head
from linklens.reports.conditions import GroupView
from linklens.reports.head_view import HeadView
from linklens.reports.heads import UNKNOWN_BY_WEIGHT, calibration_table, slice_table
from linklens.reports.kinds import kinds_caption
from linklens.reports.table import Table, title_of
from linklens.store.attachments import HeadKinds
from linklens.store.runs import Run


def shown_values(view: HeadView) -> np.ndarray:
    return view.head_values - (view.value(view.baseline) if view.baseline else 0)


def _hover(view: HeadView) -> tuple[str, list[Floats]]:
    columns = [view.head_values]
    template = f"{title_of(view.measure)} %{{customdata[0]:.3f}}"
    if found := view.differences:
        columns.append(found.estimate.value)
        template += f"<br>%{{customdata[1]:+.3f}} on {view.baseline}"
    if found and found.estimate.has_interval:
        columns += [found.estimate.low, found.estimate.high]
        template += " (%{customdata[2]:+.3f} to %{customdata[3]:+.3f})"
    return template, columns


def heatmap(
    view: HeadView,
    selected: Sequence[Head] = (),
    *,
    limits: tuple[float, float] | None = None,
    height: int = 520,
    marks: Marks | None = None,
) -> go.Figure:
    """Red is above the baseline and blue below, each side on the same scale. `marks` replace the winners' dots."""
    run = view.run
    winners = [] if view.winners is None else list(compress(run.heads, view.winners))
    dots = f"A dot marks a head that {view.winning}, corrected for {len(run.heads)} heads. " if winners else ""
    return head_grid(
        shown_values(view).reshape(run.shape),
        view.title,
        dots * (marks is None) + run.caption,
        hover=_hover(view),
        diverging=bool(view.baseline) or is_correlation(view.measure),
        marks={"clearly beats every baseline": (winners, DOT)} if marks is None else marks,
        selected=selected,
        limits=limits,
        height=height,
    )


def kind_heatmap(run: Run, kinds: HeadKinds, kind: str, selected: Sequence[Head] = ()) -> go.Figure:
    values = kinds.of(kind).reshape(run.shape)
    title = KINDS_OF_HEAD[kind].title
    return head_grid(values, title, kinds_caption(run, kinds), selected=selected, limits=(0, 1), height=340)


def gap_heatmap(view: GroupView, selected: Sequence[Head] = (), *, height: int = 520) -> go.Figure:
    """Red favours the first group. With more than two groups, the spread between the best and the worst is drawn."""
    run = view.run
    found = view.gaps
    scores = view.scores[:, : len(view.run.heads)]
    template = "<br>".join(f"{plain(name)} %{{customdata[{n}]:.3f}}" for n, name in enumerate(view.names))
    clear = list(compress(run.heads, found.clear)) if found and found.clear is not None else []
    clear = [] if view.is_confounded else clear  # the gaps are real, but say nothing of the condition
    return head_grid(
        (found.estimate.value if found else np.ptp(scores, axis=0)).reshape(run.shape),
        view.title if found else f"Spread of link F1 by {view.field}",
        f"A dot marks a clear gap, corrected for {len(run.heads)} heads. " * bool(clear) + view.source,
        hover=(template, list(scores)),
        diverging=bool(found),
        marks={"clear gap": (clear, DOT), "leads on novels": (view.leaders, RING)},
        selected=selected,
        height=height,
    )


def by_layer(view: HeadView) -> go.Figure:
    grid = np.nan_to_num(view.head_values).reshape(view.run.shape)
    layers = list(range(len(grid)))
    labels = [Head(layer, int(head)).label for layer, head in enumerate(grid.argmax(axis=1))]
    traces = [
        line(
            "best head",
            layers,
            grid.max(axis=1).tolist(),
            RED,
            text=labels,
            hovertemplate="%{text}: %{y:.3f}<extra></extra>",
        ),
        line("median head", layers, np.median(grid, axis=1).tolist(), BLUE, mode="lines"),
    ]
    if not is_correlation(view.measure):
        traces += [
            level(name, view.value(name), layers, dash)
            for name, dash in ((view.run.usual_baseline, "dash"), ("nearest", "dot"))
        ]
    return figure(
        traces,
        f"{title_of(view.measure)} by layer, {view.run.slice_in_words(view.slice)}. {view.run.caption}",
        height=270,
        xaxis=axis("Layer", zeroline=False, **UNMEASURED),
        yaxis=axis(title_of(view.measure), **UNMEASURED),
        margin={"l": 66, "r": 10, "t": 50, "b": 50, "autoexpand": False},
    )


def by_slice(table: Table, baseline: str) -> go.Figure:
    rows = table.rows[::-1]
    names = [f"{plain(row['slice'])} ({row['anaphors']:,})" for row in rows]
    scores = [row["link_f1"] for row in rows]
    bounds = ([np.nan if row[side] is None else row[baseline] + row[side] for row in rows] for side in ("low", "high"))
    traces = [
        line("this head", scores, names, RED, mode="markers", marker={"size": 9}, error_x=error_bars(scores, *bounds)),
        line(
            baseline,
            [row[baseline] for row in rows],
            names,
            GREY,
            mode="markers",
            marker={"size": 9, "symbol": "diamond"},
        ),
    ]
    whiskers = "Whiskers are that interval, laid around the head's score. " * any(
        row["low"] is not None for row in rows
    )
    source = f"{table.source}. {whiskers}Numbers of anaphors are in brackets."
    return figure(
        traces,
        source,
        height=80 + 27 * len(rows),
        xaxis=axis("Link F1", range=[-0.03, 1.03], zeroline=False),
        yaxis=axis(""),
    )


def profile_chart(view: HeadView, head: Head, which: str) -> go.Figure:
    require_choice(which, ("slices", "weights"), "There is no chart")
    run = view.run
    if which == "slices":
        return by_slice(slice_table(run, head, run.usual_baseline), run.usual_baseline)
    if not (table := calibration_table(run, head, view.slice)).rows:
        raise LinklensError(UNKNOWN_BY_WEIGHT)
    return calibration(table)


def calibration(table: Table) -> go.Figure:
    weights, accuracy, links = ([row[name] for row in table.rows] for name in ("weight", "accuracy", "links"))
    bars: dict[str, Any] = {
        "type": "bar",
        "x": weights,
        "y": accuracy,
        "text": [f"{count:,}" for count in links],
        "marker": {"color": BLUE},
    }
    bars |= {
        "textposition": "outside",
        "cliponaxis": False,
        "hovertemplate": "%{y:.3f} of %{text} links<extra></extra>",
    }
    return figure(
        [bars],
        f"Accuracy by link weight, with the number of links above each bar. {table.source}",
        height=300,
        xaxis=axis("Link weight", type="category"),
        yaxis=axis("Share right", range=[0, 1.08]),
    )
