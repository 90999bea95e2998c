"""The parts of a page, said once for the dashboard and a published site, which each show them in their own way."""

from dataclasses import dataclass

import plotly.graph_objects as go

from linklens.reports.methods.paragraph import Methods
from linklens.reports.table import Table


@dataclass(frozen=True)
class Finding:
    text: str


@dataclass(frozen=True)
class Note:
    text: str


@dataclass(frozen=True)
class Listing:
    shown: Table
    name: str
    saved: Table | None = None  # the whole table, where only a part is shown


@dataclass(frozen=True)
class Chart:
    figure: go.Figure
    name: str


Block = Finding | Note | Listing | Chart | Methods
