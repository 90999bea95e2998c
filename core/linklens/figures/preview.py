"""A heatmap's cells as a small picture, which stands in for the seconds that a browser takes to load Plotly."""

import base64
import io
import re

import numpy as np
import plotly.graph_objects as go
from PIL import Image


def cells_of(figure: go.Figure) -> Image.Image:
    """A pixel for each cell of a `head_grid`."""
    cells = figure.data[0]
    shares = (np.array(cells.z, dtype=float)[::-1] - cells.zmin) / (cells.zmax - cells.zmin)
    places = [place for place, _ in cells.colorscale]
    colours = np.array([re.findall(r"[\d.]+", rgba) for _, rgba in cells.colorscale], dtype=float) * (1, 1, 1, 255)
    channels = [np.interp(shares, places, channel) for channel in colours.T]
    return Image.fromarray(np.nan_to_num(np.stack(channels, axis=-1)).round().astype(np.uint8))


def style(figure: go.Figure, holder: str) -> str:
    """CSS that shows it in the element with this selector, until Plotly has drawn the chart there."""
    file = io.BytesIO()
    cells_of(figure).save(file, "PNG")
    edge = figure.layout.margin
    return f"""{holder}:not(:has(.heatmaplayer image)) {{
      background: url(data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}) no-repeat;
      background-position: {edge.l}px {edge.t}px;
      background-size: calc(100% - {edge.l + edge.r}px) calc(100% - {edge.t + edge.b}px);
      image-rendering: pixelated;
    }}"""
