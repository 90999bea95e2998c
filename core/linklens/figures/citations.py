"""MRR against XTS width, and two rankers topic by topic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import plotly.graph_objects as go

from linklens.citations import printed
from linklens.citations.catalogue import CHANCE, full_name
from linklens.citations.xts import WIDTHS
from linklens.errors import LinklensError
from linklens.figures import citation_names
from linklens.figures.charts import GREY, axis, error_bars, figure, line, plain, translucent
from linklens.figures.citation_colours import colours_of
from linklens.figures.citation_names import End
from linklens.figures.head_grid import UNMEASURED
from linklens.intervals import Estimate
from linklens.reports.citations import caption, set_title
from linklens.store.citations import Ranking

Panels = Mapping[str, Mapping[str, Ranking]]  # by set, then by ranker

_X_RANGE = (WIDTHS[0] - 0.3, WIDTHS[-1] + 0.12)
# In pixels. The margins are set and not measured, since the names are spaced by the height of a panel.
_ABOVE = 28
_BELOW = 52
_LEFT = 50
_ONE_PANEL = 395
_SMALL_PANEL = 240
_NARROWEST_PANEL = 150
_COLUMN_GAP = 0.02


@dataclass(frozen=True)
class _Curve:
    ranker: str
    result: Ranking
    colour: str
    is_chosen: bool
    wants_spread: bool
    wants_printed: bool

    @cached_property
    def mrr(self) -> Estimate:
        return self.result.mrr()

    @property
    def has_band(self) -> bool:
        return self.wants_spread and self.mrr.has_interval

    @property
    def has_whiskers(self) -> bool:
        return self.wants_spread and len(self.result.measures) > 1

    @property
    def as_printed(self) -> Sequence[float]:
        meta = self.result.meta
        return printed.MRR.get(meta.set, {}).get(self.ranker, ()) if self.wants_printed and not meta.task else ()

    def traces(self, *, is_pointed_at: bool) -> list[dict[str, Any]]:
        name = full_name(self.ranker)
        widths = list(WIDTHS)
        estimate = self.mrr
        mean, low, high = (part.tolist() for part in estimate)
        readings = [f"{name} at ±{width}: {estimate.at(width).in_words('.3f', 'MRR')}" for width in widths]
        dash = "dash" if self.ranker == CHANCE else "dashdot" if self.result.meta.file else "solid"
        curve = line(
            name,
            widths,
            mean,
            self.colour,
            line={"dash": dash, "width": 3.5 if self.is_chosen else 2},
            marker={"size": 8 if self.is_chosen else 5},
            text=list(map(plain, readings)),
            hovertemplate="%{text}<extra></extra>",
            meta={"ranker": self.ranker, "set": self.result.meta.set, "readings": readings},
        )
        if self.has_whiskers:
            seeds = self.result.by_seed()
            curve["error_y"] = error_bars(mean, seeds.min(axis=0).tolist(), seeds.max(axis=0).tolist())
        traces = [curve]
        if self.as_printed:
            dotted = {"line": {"dash": "dot", "width": 1.2}, "marker": {"symbol": "x-thin-open", "size": 7}}
            traces.append(line(f"{name}, as printed in the paper", widths, [*self.as_printed], self.colour, **dotted))
        if self.has_band or (is_pointed_at and estimate.has_interval):
            band = {"mode": "none", "fill": "toself", "fillcolor": translucent(self.colour, 0.16), "hoverinfo": "skip"}
            shown = {"opacity": int(self.has_band), "meta": {"ranker": self.ranker}}
            traces.insert(0, line(name, widths + widths[::-1], low + high[::-1], self.colour, **band, **shown))
        return traces


def _ends(row: Sequence[Sequence[_Curve]]) -> list[End]:
    """A row's curves are named once, beside its last panel."""
    last = {curve.ranker: curve for panel in row for curve in panel}
    at_hand = {curve.ranker for curve in row[-1]}
    return [
        End(ranker, full_name(ranker), curve.colour, float(curve.result.mean()[-1]), ranker in at_hand)
        for ranker, curve in last.items()
    ]


def _top(every: Sequence[_Curve]) -> float:
    """With room for every band, so that the axis stays as it is when one appears."""
    estimates = [curve.mrr for curve in every]
    tops = [float((one.high if one.has_interval else one.value).max()) for one in estimates]
    return 1.03 * max(0.05, *tops, *(value for curve in every for value in curve.as_printed))


def _title(set_name: str, panel: Sequence[_Curve], axes: str, *, is_narrow: bool) -> dict[str, Any]:
    place = {"xref": f"x{axes} domain", "yref": f"y{axes} domain", "x": 0, "y": 1, "xanchor": "left"}
    text = f"<b>{plain(set_name)}</b> · {len(panel[0].result.picks):,}" + " citances" * (not is_narrow)
    return {"text": text, **place, "yanchor": "bottom", "showarrow": False}


def _width_mark(width: int, axes: str) -> dict[str, Any]:
    place = {"xref": f"x{axes}", "yref": f"y{axes} domain", "x0": width - 0.12, "x1": width + 0.12, "y0": 0, "y1": 1}
    return {"type": "rect", **place, "fillcolor": translucent(GREY, 0.2), "line": {"width": 0}, "layer": "below"}


def _reading(curve: _Curve, width: int, axes: str) -> dict[str, Any]:
    """The figures at the chosen point, since on a phone the table is out of sight."""
    at = curve.mrr.at(width)
    interval = f" ({at.low:.3f}–{at.high:.3f})" if at.has_interval else ""
    place = {"xref": f"x{axes}", "yref": f"y{axes}", "x": width, "y": float(at.value), "yshift": -8, "yanchor": "top"}
    side = "left" if width < WIDTHS[2] else "right" if width > WIDTHS[3] else "center"
    look = {"bgcolor": "#2b313a", "bordercolor": curve.colour, "font": {"color": "#fff", "size": 11}}
    return {"text": f"{at.value:.3f}{interval}", **place, "xanchor": side, "showarrow": False, **look}


def curves(
    results: Panels,
    rankers: Sequence[str],
    *,
    intervals: bool = True,
    paper: bool = False,
    columns: int = 4,
    chosen: str | None = None,
    colours: Mapping[str, str] | None = None,
    marked_width: int | None = None,
) -> go.Figure:
    """A panel for each set. The `chosen` ranker has its interval drawn, and with `intervals` all have.

    A `marked_width` makes it a page's chart, whose script shows bands and readings (assets/curve_pointer.js).
    """
    on_page = marked_width is not None
    colours = colours or colours_of(one for found in results.values() for one in found.values())
    panels = {
        set_name: [
            _Curve(name, found[name], colours[name], name == chosen, intervals or name == chosen, paper)
            for name in rankers
            if name in found
        ]
        for set_name, found in results.items()
        if found.keys() & set(rankers)
    }
    columns = min(columns, len(panels))
    rows = [list(panels)[start : start + columns] for start in range(0, len(panels), columns)]
    ends = [_ends([panels[set_name] for set_name in row]) for row in rows]
    every = [curve for panel in panels.values() for curve in panel]
    top = _top(every)
    high = max(_ONE_PANEL if len(panels) == 1 else _SMALL_PANEL, *map(citation_names.height_needed, ends))
    inside = len(rows) * (high + _ABOVE + _BELOW) - _ABOVE - _BELOW
    room = max(map(citation_names.width_needed, ends))
    pitch = (1 + _COLUMN_GAP) / columns
    traces = []
    layout: dict[str, Any] = {"annotations": [], "shapes": []}
    for number, (set_name, panel) in enumerate(panels.items()):
        row, column = divmod(number, columns)
        axes = str(number + 1) if number else ""
        on_axes = {"xaxis": f"x{axes}", "yaxis": f"y{axes}"}
        traces += [trace | on_axes for curve in panel for trace in curve.traces(is_pointed_at=on_page)]
        across = [column * pitch, min((column + 1) * pitch - _COLUMN_GAP, 1)]
        bottom = (len(rows) - 1 - row) * (high + _ABOVE + _BELOW)
        layout[f"xaxis{axes}"] = _x_axis(axes, across, is_alone=len(panels) == 1)
        layout[f"yaxis{axes}"] = _y_axis(axes, [bottom / inside, (bottom + high) / inside], top, is_first=not column)
        layout["annotations"].append(_title(set_name, panel, axes, is_narrow=columns > 2))
        if set_name == rows[row][-1]:
            layout["annotations"] += citation_names.names(ends[row], WIDTHS[-1], axes, top, high, chosen)
        if marked_width is not None:
            layout["shapes"].append(_width_mark(marked_width, axes))
            layout["annotations"] += [_reading(curve, marked_width, axes) for curve in panel if curve.is_chosen]
    return figure(
        traces,
        _curves_caption(every),
        height=inside + _ABOVE + _BELOW,
        least_width=_LEFT + columns * _NARROWEST_PANEL + room,
        margin={"l": _LEFT, "r": room, "t": _ABOVE, "b": _BELOW, "pad": 0, "autoexpand": False},
        showlegend=False,
        hovermode=False if on_page else "closest",
        dragmode=False,
        **layout,
    )


def _x_axis(axes: str, domain: list[float], *, is_alone: bool) -> dict[str, Any]:
    ticks = {"tickvals": list(WIDTHS), "ticktext": [f"±{width}" for width in WIDTHS]}
    title = "XTS width (sentences of leeway)" if is_alone else "XTS width"
    plain_axis = {"showgrid": False, "zeroline": False, **UNMEASURED}
    return axis(title, range=_X_RANGE, domain=domain, anchor=f"y{axes}", **ticks, **plain_axis)


def _y_axis(axes: str, domain: list[float], top: float, *, is_first: bool) -> dict[str, Any]:
    title = "MRR (higher is better)" if is_first else ""
    return axis(title, range=[0, top], domain=domain, anchor=f"x{axes}", showticklabels=is_first, **UNMEASURED)


def _curves_caption(every: Sequence[_Curve]) -> str:
    """It names only the marks that are drawn."""
    banded = {curve.ranker for curve in every if curve.has_band}
    seeds = max((len(curve.result.measures) for curve in every if curve.has_whiskers), default=0)
    said = ["MRR by XTS width. Each panel names its set and its number of citances."]
    if len(banded) > 1:
        said.append("Bands are 95% intervals over topics.")
    elif banded:
        said.append(f"The band is the 95% interval of {full_name(*banded)} over topics.")
    if seeds:
        said.append(f"Whiskers span {seeds} seeds.")
    if any(curve.as_printed for curve in every):
        said.append("Dotted lines with crosses are as printed in the citation paper, not measured here.")
    return " ".join([*said, caption(curve.result for curve in every)])


def by_topic(
    found: Mapping[str, Ranking], first: str, second: str, width: int, colours: Mapping[str, str]
) -> go.Figure:
    leads = dict(sorted(found[first].against(found[second], width).by_topic.items(), key=lambda item: -item[1]))
    traces = []
    for name, sign in ((first, 1), (second, -1)):
        won = {topic: lead for topic, lead in leads.items() if sign * lead > 0}
        traces.append(
            {
                "type": "bar",
                "name": plain(f"{full_name(name)} wins"),
                "x": list(map(plain, won)),
                "y": list(won.values()),
                "marker": {"color": colours[name]},
            }
        )
    xaxis = axis("Topic (cited paper)", type="category", categoryarray=list(map(plain, leads)), categoryorder="array")
    source = (
        f"MRR of {full_name(first)} minus {full_name(second)}. {set_title(found)}, XTS ±{width}. "
        f"{caption([found[first], found[second]])}"
    )
    return figure(traces, source, height=360, xaxis=xaxis, yaxis=axis("Difference in MRR"), barmode="relative")


def leaders_by_topic(found: Mapping[str, Ranking], width: int) -> go.Figure:
    if len(found) < 2:
        raise LinklensError("A chart by topic compares two rankers, and there is only one.")
    first, second, *_ = sorted(found, key=lambda name: -found[name].mean()[width])
    return by_topic(found, first, second, width, colours_of(found.values()))
