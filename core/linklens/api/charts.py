"""Saving a chart for a paper."""

from pathlib import Path

import plotly.graph_objects as go

from linklens.api.given import wrong_type
from linklens.errors import LinklensError
from linklens.figures.printing import save_chart as save
from linklens.outputs import CHART, checked_output


def save_chart(chart: go.Figure, path: str | Path, *, columns: int = 2) -> None:
    """Save a chart as the dashboard's buttons do: dark on white, with its source as a caption.

    A PDF, an SVG or a PNG needs Chrome, Chromium or Edge. Arrows have a `save` of their own.

    Args:
        chart: Any figure that Linklens returns. You may change it first.
        path: A .pdf, .svg, .png or .html file.
        columns: Its width in print: 1 is 85 mm, and 2 is 175 mm.

    >>> study = linklens.scan_heads("HuggingFaceTB/SmolLM2-135M-Instruct", "samples")
    >>> linklens.save_chart(study.heatmap(), "heatmap.html")
    """
    if not isinstance(chart, go.Figure):
        raise wrong_type("The chart", chart, "a Plotly figure")
    if not isinstance(chart.layout.meta, dict) or "source" not in chart.layout.meta or not chart.layout.height:
        raise LinklensError('The chart needs a height, and its caption in layout.meta["source"], as Linklens\'s have.')
    # Ours are built unchecked, so a shorthand such as title="…" has not been written out.
    save(go.Figure(chart.to_dict()), checked_output(path, CHART, ()), columns)
