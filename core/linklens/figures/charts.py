"""What every Plotly figure shares. Colours read on white and on dark alike."""

import html
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import plotly.graph_objects as go

from linklens.arrays import Bools, Floats
from linklens.head import Head
from linklens.intervals import number

BLUE = "#2f7de1"
RED = "#d6453d"
GREY = "#8a929c"
SERIES = (
    BLUE,
    "#e8862e",
    "#1aa179",
    "#a463d6",
    RED,
    "#c9a400",
    "#20a9c9",
    "#d35fa4",
    "#8c6d4f",
    "#6f9a2a",
    "#5d68c9",
    "#8a1fa8",
    "#00b0a0",
)
LEGEND_ABOVE = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}


def plain(text: str) -> str:
    """Plotly reads tags in a label, `$…$` as mathematics and `%{…}` as a field."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def translucent(colour: str, opacity: float) -> str:
    return f"rgba({int(colour[1:3], 16)},{int(colour[3:5], 16)},{int(colour[5:7], 16)},{opacity})"


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": plain(title), "standoff": 14}, "fixedrange": True, "automargin": True, **options}


def figure(traces: list[dict[str, Any]], source: str, *, height: int, least_width: int = 0, **layout: Any) -> go.Figure:
    """Validating the traces would take longer than everything else on a page; the tests do it instead."""
    shared = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 24, "b": 10},
        "meta": {"source": source} | ({"least_width": least_width} if least_width else {}),
        "legend": LEGEND_ABOVE,
    }
    return go.Figure({"data": traces, "layout": shared | layout}, _validate=False)


def line(name: str, x: list[Any], y: list[Any], colour: str, **options: Any) -> dict[str, Any]:
    style = {"color": colour, "width": 2} | options.pop("line", {})
    return {"type": "scatter", "mode": "lines+markers", "name": plain(name), "x": x, "y": y, "line": style, **options}


def level(name: str, value: float, x: list[Any], dash: str = "dash") -> dict[str, Any]:
    """A baseline drawn across a chart."""
    return line(name, [x[0], x[-1]], [value, value], GREY, mode="lines", line={"dash": dash, "width": 1.5})


def error_bars(values: list[float], low: list[float], high: list[float]) -> dict[str, Any]:
    """A bound that is NaN has no whisker."""
    below = [number(value - bound) for value, bound in zip(values, low, strict=True)]
    above = [number(bound - value) for value, bound in zip(values, high, strict=True)]
    return {"type": "data", "array": above, "arrayminus": below, "thickness": 1.3, "width": 3}


def head_scatter(
    heads: Sequence[Head], x: Floats, y: Floats, series: Mapping[str, tuple[Bools, dict[str, Any]]]
) -> list[dict[str, Any]]:
    """A point for each head, which names it. A series is some of the heads, and their marker."""
    hover = {"mode": "markers", "hovertemplate": "<b>%{text}</b><br>%{x:.3f}, %{y:.3f}<extra></extra>"}
    undimmed = {"unselected": {"marker": {"opacity": 0.8}}}  # a click would otherwise fade every other point
    return [
        line(name, x[some].tolist(), y[some].tolist(), GREY, marker=marker, **hover, **undimmed)
        | {"text": [head.label for head in compress(heads, some)], "customdata": list(map(str, compress(heads, some)))}
        for name, (some, marker) in series.items()
        if some.any()
    ]


def as_page(chart: go.Figure) -> str:
    """One HTML file with Plotly inside, and the figure's source under it."""
    source = f'<p style="font: 12px sans-serif">{html.escape(chart.layout.meta["source"])}</p>'
    return f'<!doctype html><meta charset="utf-8">{chart.to_html(full_html=False, validate=False)}{source}'
