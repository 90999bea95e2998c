"""The options of the commands that save a figure."""

from pathlib import Path
from typing import Annotated

from typer import Option

from linklens.cli.guard import Writes
from linklens.outputs import CHART

Chart = Annotated[Path | None, Option(help="Also save the chart, as .pdf, .svg, .png or .html."), Writes(CHART)]
Columns = Annotated[int, Option(min=1, max=2, help="A figure for print is 1 or 2 columns wide.")]
Caption = Annotated[bool, Option(help="A figure for print has its source written under it.")]
WHICH = Option(help="Which chart is saved.")
