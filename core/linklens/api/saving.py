"""Saving a chart or a table for a paper."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import plotly.graph_objects as go

from linklens.api.given import wrong_type
from linklens.errors import LinklensError
from linklens.figures.printing import save_chart as save
from linklens.outputs import CHART, TABLE, checked_output
from linklens.reports.table import Table

if TYPE_CHECKING:
    import pandas as pd


def save_chart(chart: go.Figure, path: str | Path, *, columns: int = 2, caption: bool = True) -> None:
    """Save a chart as the dashboard's buttons do: dark on white, with its source as a caption.

    A PDF, an SVG or a PNG needs Chrome, Chromium or Edge. Arrows have a `save` of their own.

    Args:
        chart: Any figure that Linklens returns. You may change it first, but for its font and background.
        path: A .pdf, .svg, .png or .html file.
        columns: Its width in print: 1 is 85 mm, and 2 is 175 mm.
        caption: Whether its source is written under it in print.

    >>> study = linklens.scan_heads("HuggingFaceTB/SmolLM2-135M-Instruct", "samples")
    >>> linklens.save_chart(study.heatmap(), "heatmap.html")
    """
    if not isinstance(chart, go.Figure):
        raise wrong_type("The chart", chart, "a Plotly figure")
    if not isinstance(chart.layout.meta, dict) or "source" not in chart.layout.meta or not chart.layout.height:
        raise LinklensError('The chart needs a height, and its caption in layout.meta["source"], as Linklens\'s have.')
    # Ours are built unchecked, so a shorthand such as title="…" has not been written out.
    save(go.Figure(chart.to_dict()), checked_output(path, CHART, ()), columns, caption=caption)


def save_table(frame: pd.DataFrame, path: str | Path) -> None:
    """Save a frame as the dashboard's buttons save a table: with its source, and with text that stays text.

    Args:
        frame: Any that Linklens returns, or a part of it. Its index is left out.
        path: A .csv file, or .tex for a booktabs table.

    >>> linklens.save_table(study.baselines(), "baselines.tex")
    """
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise wrong_type("The table", frame, "a data frame")
    names = list(map(str, frame.columns))
    if frame.empty or len(set(names)) < len(names):
        raise LinklensError("The table needs a row, and a name of its own for each column.")
    rows = frame.astype(object).where(frame.notna(), None).set_axis(names, axis=1).to_dict("records")
    Table(rows, frame.attrs.get("source", "")).save(checked_output(path, TABLE, ()))
