"""Figures as files. A PDF, an SVG or a PNG is drawn by the scripts of the dashboard's buttons, so both look alike."""

import io
import json
from pathlib import Path
from typing import NamedTuple

import plotly.graph_objects as go
from PIL import Image

from linklens.errors import LinklensError, log
from linklens.figures import bundling
from linklens.figures.browser import drawn_by
from linklens.figures.charts import as_page
from linklens.figures.view_data import ArrowPrint, ChartPrint, Print
from linklens.files import write_atomically
from linklens.outputs import FOR_PRINT


class Width(NamedTuple):
    millimetres: int
    # In pixels, so that text is about as large on the page at either width. None is the buttons' own.
    chart: int | None
    arrows: int | None


WIDTHS = {1: Width(85, 440, 400), 2: Width(175, None, None)}
_PAGE_MILLIMETRES = 240
_MILLIMETRES_AN_INCH = 25.4


def width_of(columns: int) -> Width:
    if columns not in tuple(WIDTHS):
        raise LinklensError(f"A figure is 1 or 2 columns wide, not {columns!r}.")
    return WIDTHS[columns]


def is_for_print(path: Path) -> bool:
    return path.suffix.lower() in FOR_PRINT


def _with_resolution(png: bytes, millimetres: int) -> bytes:
    """So that a document places it at that width."""
    picture = Image.open(io.BytesIO(png))
    dots_an_inch = picture.width * _MILLIMETRES_AN_INCH / millimetres
    saved = io.BytesIO()
    picture.save(saved, "png", dpi=(dots_an_inch, dots_an_inch))
    return saved.getvalue()


def print_figure(figure: ChartPrint | ArrowPrint, path: Path, width: Width, *, caption: bool) -> None:
    job = Print(figure=figure, format=path.suffix.lower()[1:], millimetres=width.millimetres, hasCaption=caption)
    file, lacking, tall = drawn_by(bundling.script(bundling.ASSETS / "printing.js"), job)
    write_atomically(path, _with_resolution(file, width.millimetres) if job["format"] == "png" else file)
    if tall > _PAGE_MILLIMETRES:
        log.warning(f"{path} is {tall:,} mm tall, which is more than a page holds.")
    if lacking:
        log.warning(
            f"{path}: no font here has letters such as {lacking[:5]}. Install one, such as Noto, and save it again."
        )


def save_chart(chart: go.Figure, path: Path, columns: int = 2, *, caption: bool = True) -> None:
    width = width_of(columns)
    if not is_for_print(path):
        write_atomically(path, as_page(chart).encode())
        return
    pixels = width.chart
    if pixels and pixels < (least := chart.layout.meta.get("least_width", 0)):
        log.warning(
            f"{path}: this chart needs two columns. In one, its text is {pixels / least:.0%} of the usual size."
        )
        pixels = least
    print_figure(
        ChartPrint(chart=json.loads(chart.to_json(validate=False)), width=pixels), path, width, caption=caption
    )
