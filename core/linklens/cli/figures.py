"""The options of the commands that save a figure."""

from pathlib import Path
from typing import Annotated

import plotly.graph_objects as go
from typer import Option

from linklens.cli.guard import Writes
from linklens.figures.printing import save_chart
from linklens.outputs import CHART

Chart = Annotated[
    list[Path] | None, Option(help="Also save the chart, as .pdf, .svg, .png or .html. Repeatable."), Writes(CHART)
]
NoCaption = Annotated[bool, Option("--no-caption", help="A figure for print has no caption under it.")]
Columns = Annotated[int, Option(min=1, max=2, help="A figure for print is 1 or 2 columns wide.")]
WHICH = Option(help="Which chart is saved.")


def save_charts(chart: go.Figure, files: list[Path], columns: int, no_caption: bool) -> None:
    for path in files:
        save_chart(chart, path, columns, caption=not no_caption)
