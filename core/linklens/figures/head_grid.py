"""Any value of every head, as a heatmap that can be clicked. Layers run across and heads up."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from linklens.arrays import Floats
from linklens.figures.charts import GREY, axis, figure, plain
from linklens.head import Head, list_heads

# Weak values fade into the page, so one scale serves a light theme and a dark one.
_DIVERGING = [
    [0, "rgba(33,104,214,1)"],
    [0.499, "rgba(90,150,225,0)"],
    [0.501, "rgba(240,120,80,0)"],
    [1, "rgba(214,32,48,1)"],
]
_SEQUENTIAL = [[0, "rgba(245,175,80,0)"], [0.55, "rgba(243,150,70,0.45)"], [1, "rgba(214,32,48,1)"]]
# With set margins Plotly draws a chart once. Fitting them to the labels takes it three or four passes.
UNMEASURED = {"automargin": False, "ticklabeloverflow": "allow", "tickangle": 0}
DOT = {"size": 5, "color": "#1b1f24", "line": {"color": "#fff", "width": 0.8}}
RING = {"size": 14, "symbol": "circle-open", "color": "#12a06f", "line": {"width": 2.5}}

Marks = Mapping[str, tuple[Sequence[Head], dict[str, Any]]]  # by their name in the legend: heads, and a marker


def clicked_head(point: Mapping[str, Any]) -> Head:
    return Head(round(point["x"]), round(point["y"]))


def _frame(head: Head) -> list[dict[str, Any]]:
    """White within black, to stand out on any cell and either theme."""
    corners = {"x0": head.layer - 0.5, "x1": head.layer + 0.5, "y0": head.head - 0.5, "y1": head.head + 0.5}
    lines = ({"color": "#111", "width": 4}, {"color": "#fff", "width": 1.5})
    return [{"type": "rect", **corners, "line": line} for line in lines]


def _points(heads: Sequence[Head], **options: Any) -> dict[str, Any]:
    places = {"x": [head.layer for head in heads], "y": [head.head for head in heads]}
    return {"type": "scatter", "mode": "markers", **places, **options}


def head_grid(
    values: Floats,
    title: str,
    source: str,
    *,
    hover: tuple[str, Sequence[Floats]] | None = None,
    diverging: bool = False,
    marks: Marks | None = None,
    selected: Sequence[Head] = (),
    limits: tuple[float, float] | None = None,
    height: int = 520,
) -> go.Figure:
    """`values` is (layers, heads). `hover` is a template and its numbers, a third the size of a sentence a head."""
    layers, per_layer = values.shape
    finite = np.nan_to_num(values)
    low, high = limits or (float(finite.min()), float(finite.max()))
    low, high = (-max(-low, high, 1e-3), max(-low, high, 1e-3)) if diverging else (low, max(high, low + 1e-3))
    cells = {
        "type": "heatmap",
        "z": np.where(np.isnan(values), None, values.astype(np.float64).round(4)).T.tolist(),  # type: ignore[call-overload]
        "colorscale": _DIVERGING if diverging else _SEQUENTIAL,
        "zmin": low,
        "zmax": high,
        "xgap": 1,
        "ygap": 1,
        "hoverinfo": "skip",
        "colorbar": {"thickness": 12, "outlinewidth": 0, "xpad": 4, "title": {"text": plain(title), "side": "right"}},
    }
    template, columns = hover or (f"{plain(title)} %{{customdata[0]:.3f}}", [values.ravel()])
    # A heatmap reports no clicks, so an invisible point lies on every cell. All can be hit, though one is drawn.
    targets = _points(
        [Head(layer, head) for layer in range(layers) for head in range(per_layer)],
        marker={"opacity": 0, "size": 10, "color": GREY, "maxdisplayed": 1},
        showlegend=False,
        customdata=np.stack(columns, axis=1, dtype=np.float32),
        hovertemplate=f"<b>L%{{x}} H%{{y}}</b><br>{template}<extra></extra>",
        **{state: {"marker": {"opacity": 0}} for state in ("selected", "unselected")},
    )
    marked = [
        _points(
            heads, name=name, marker=marker, showlegend=True, hoverinfo="skip", unselected={"marker": {"opacity": 1}}
        )
        for name, (heads, marker) in (marks or {}).items()
        if heads
    ]
    bare = {"showgrid": False, "zeroline": False, "tick0": 0, **UNMEASURED}
    return figure(
        [cells, targets, *marked],
        f"{title}. " + f"Framed: {list_heads(selected)}. " * bool(selected) + source,
        height=height,
        xaxis=axis("Layer", range=[-0.5, layers - 0.5], dtick=1 + layers // 9, **bare),
        yaxis=axis("Head", range=[-0.5, per_layer - 0.5], dtick=1 + per_layer // 17, **bare),
        shapes=[shape for head in selected for shape in _frame(head)],
        plot_bgcolor="rgba(136,136,136,0.07)",
        margin={"l": 56, "r": 84, "t": 36 + 16 * (len(marked) > 1), "b": 54, "pad": 0, "autoexpand": False},
        hovermode="closest",
        hoverdistance=-1,
        dragmode=False,
    )
