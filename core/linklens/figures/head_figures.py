"""Figures of one run's heads."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from linklens.coreference.links import Head, list_heads
from linklens.coreference.measures import is_correlation
from linklens.coreference.slices import SLICES
from linklens.figures.charts import BLUE, GREY, RED, axis, error_bars, figure, level, line, plain
from linklens.reports.head_view import HeadView
from linklens.reports.table import Table, title_of

_DIVERGING = [[0, "#17468f"], [0.25, "#74a6d8"], [0.5, "#f5f5f3"], [0.75, "#ee9273"], [1, "#a3122a"]]
_SEQUENTIAL = [[0, "#f7f5ef"], [0.5, "#f7cfa5"], [0.8, "#e2674a"], [1, "#8d0f28"]]
# With set margins Plotly draws a chart once. Fitting them to the labels takes it three or four passes.
_UNMEASURED = {"automargin": False, "ticklabeloverflow": "allow", "tickangle": 0}


def shown_values(view: HeadView) -> np.ndarray:
    return view.head_values - (view.value(view.baseline) if view.baseline else 0)


def _hover(view: HeadView) -> dict[str, Any]:
    """Numbers and one template, which is a third the size of a sentence for each head."""
    columns, template = [view.head_values], f"<b>L%{{x}} H%{{y}}</b><br>{title_of(view.measure)} %{{customdata[0]:.3f}}"
    if found := view.differences:
        columns.append(found.difference)
        template += f"<br>%{{customdata[1]:+.3f}} on {view.baseline}"
    if found and found.tested:
        columns += [found.low, found.high]
        template += " (%{customdata[2]:+.3f} to %{customdata[3]:+.3f})"
    return {"customdata": np.stack(columns, axis=1, dtype=np.float32), "hovertemplate": f"{template}<extra></extra>"}


def heatmap(
    view: HeadView, selected: Sequence[Head] = (), *, limits: tuple[float, float] | None = None, height: int = 520
) -> go.Figure:
    """Layers run across and heads up. Red is above the baseline and blue below, each side on the same scale."""
    run, values, about = view.run, shown_values(view), [view.title]
    diverging = bool(view.baseline) or is_correlation(view.measure)
    finite = np.nan_to_num(values)
    low, high = limits or (float(finite.min()), float(finite.max()))
    low, high = (-max(-low, high, 1e-3), max(-low, high, 1e-3)) if diverging else (low, max(high, low + 1e-3))
    grid = np.where(np.isnan(values), None, values.round(4)).reshape(run.shape).T.tolist()  # type: ignore[call-overload]
    layers, heads = [head.layer for head in run.heads], [head.head for head in run.heads]
    traces: list[dict[str, Any]] = [
        {
            "type": "heatmap",
            "z": grid,
            "colorscale": _DIVERGING if diverging else _SEQUENTIAL,
            "zmin": low,
            "zmax": high,
            "xgap": 1,
            "ygap": 1,
            "hoverinfo": "skip",
            "colorbar": {
                "thickness": 12,
                "outlinewidth": 0,
                "xpad": 4,
                "title": {"text": plain(view.title), "side": "right"},
            },
        }
    ]
    marks = {"type": "scatter", "mode": "markers", "showlegend": False}
    # A heatmap reports no clicks, so an invisible point lies on every cell.
    invisible = {"opacity": 0, "size": 10, "color": GREY, "maxdisplayed": 1}  # all can be hit, though one is drawn
    states = {state: {"marker": {"opacity": 0}} for state in ("selected", "unselected")}
    traces.append(marks | states | {"x": layers, "y": heads, "marker": invisible} | _hover(view))
    if view.winners is not None and view.winners.any():
        beating = np.flatnonzero(view.winners)
        about.append(f"A dot marks a head that {view.winning}, corrected for {len(heads)} heads")
        dots = {
            "x": [layers[n] for n in beating],
            "y": [heads[n] for n in beating],
            "marker": {"size": 5, "color": "#1b1f24", "line": {"color": "#fff", "width": 0.8}},
        }
        named = {"name": "clearly beats the strongest baseline", "showlegend": True, "hoverinfo": "skip"}
        traces.append(marks | dots | named | {"unselected": {"marker": {"opacity": 1}}})
    frames = [
        {
            "type": "rect",
            "x0": layer - 0.5,
            "x1": layer + 0.5,
            "y0": head - 0.5,
            "y1": head + 0.5,
            "line": {"color": "#111", "width": 2.5},
        }
        for layer, head in selected
    ]
    bare = {"showgrid": False, "zeroline": False, "tick0": 0, **_UNMEASURED}
    about += [f"Framed: {list_heads(selected)}"] if selected else []
    return figure(
        traces,
        ". ".join([*about, run.caption]),
        height=height,
        xaxis=axis("Layer", range=[-0.5, run.shape[0] - 0.5], dtick=1 + run.shape[0] // 9, **bare),
        yaxis=axis("Head", range=[-0.5, run.shape[1] - 0.5], dtick=1 + run.shape[1] // 17, **bare),
        shapes=frames,
        plot_bgcolor="#fff",
        margin={"l": 56, "r": 84, "t": 36, "b": 54, "pad": 0, "autoexpand": False},
        hovermode="closest",
        hoverdistance=-1,
        dragmode=False,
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
            level(name, view.value(name), layers, dash) for name, dash in (("rules", "dash"), ("nearest", "dot"))
        ]
    return figure(
        traces,
        f"{title_of(view.measure)} by layer, {SLICES[view.slice].lower()}. {view.run.caption}",
        height=270,
        xaxis=axis("Layer", zeroline=False, **_UNMEASURED),
        yaxis=axis(title_of(view.measure), **_UNMEASURED),
        margin={"l": 66, "r": 10, "t": 50, "b": 50, "autoexpand": False},
    )


def by_slice(table: Table, baseline: str) -> go.Figure:
    rows = table.rows[::-1]
    names = [f"{row['slice']} ({row['anaphors']:,})" for row in rows]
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
        traces, source, height=380, xaxis=axis("Link F1", range=[-0.03, 1.03], zeroline=False), yaxis=axis("")
    )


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
