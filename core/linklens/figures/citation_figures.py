"""MRR against XTS width, and two rankers topic by topic."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from linklens.citations import printed
from linklens.citations.catalogue import CHANCE, RANKERS
from linklens.citations.xts import WIDTHS
from linklens.figures.charts import GREY, SERIES, axis, error_bars, figure, line, plain, translucent
from linklens.reports.citations import caption
from linklens.store.rankings import Ranking

_OWN_COLOURS = ("#ff5c8a", "#00b3a4", "#7a5cff", "#b8860b")


def colour_of(ranker: str) -> str:
    """By name alone, so a ranker keeps its colour whichever others are shown."""
    if ranker not in RANKERS:
        return _OWN_COLOURS[zlib.crc32(ranker.encode()) % len(_OWN_COLOURS)]
    return GREY if ranker == CHANCE else SERIES[list(RANKERS).index(ranker) % len(SERIES)]


def _curve(name: str, set_name: str, result: Ranking, intervals: bool, paper: bool) -> list[dict[str, Any]]:
    widths, mean, seeds, colour = list(WIDTHS), result.mean().tolist(), result.by_seed(), colour_of(name)
    low, high = (bound.tolist() for bound in result.interval())
    style = {"dash": "dash" if name == CHANCE else "solid" if name in RANKERS else "dashdot"}
    hover = "%{fullData.name} at ±%{x}: %{y:.3f} (%{customdata[0]:.3f} to %{customdata[1]:.3f})<extra></extra>"
    label = f"{name} (chance)" if name == CHANCE else name
    traces = [
        line(
            label,
            widths,
            mean,
            colour,
            line=style,
            marker={"size": 5},
            customdata=list(zip(low, high, strict=True)),
            hovertemplate=hover,
        )
    ]
    if len(seeds) > 1:
        traces[0]["error_y"] = error_bars(mean, seeds.min(axis=0).tolist(), seeds.max(axis=0).tolist())
    if paper and name in printed.MRR.get(set_name, {}):
        marker = {"symbol": "x-thin-open", "size": 7}
        traces.append(
            line(
                f"{name}, as printed in the paper",
                widths,
                list(printed.MRR[set_name][name]),
                colour,
                line={"dash": "dot", "width": 1.2},
                marker=marker,
            )
        )
    if intervals and name != CHANCE:
        band = {
            "mode": "none",
            "fill": "toself",
            "fillcolor": translucent(colour, 0.1),
            "hoverinfo": "skip",
            "showlegend": False,
        }
        traces.insert(0, line(name, widths + widths[::-1], low + high[::-1], colour, **band))
    return traces


def curves(
    results: Mapping[str, Mapping[str, Ranking]],
    rankers: Sequence[str],
    *,
    intervals: bool = True,
    paper: bool = False,
    columns: int = 4,
) -> go.Figure:
    """A panel for each set. Bands are 95% intervals over topics; whiskers span the seeds."""
    traces, titles, named = [], [], set()
    layout: dict[str, Any] = {}
    for panel, (set_name, found) in enumerate(results.items()):
        suffix = str(panel + 1) if panel else ""
        for name in (name for name in rankers if name in found):
            for trace in _curve(name, set_name, found[name], intervals, paper):
                if trace.setdefault("showlegend", trace["name"] not in named):
                    named.add(trace["name"])
                traces.append(trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "legendgroup": plain(name)})
        ticks = {"tickvals": list(WIDTHS), "tickangle": 0, "zeroline": False}
        layout[f"xaxis{suffix}"] = axis("XTS ±" if panel >= len(results) - columns else "", **ticks)
        leftmost = panel % columns == 0
        layout[f"yaxis{suffix}"] = axis(
            "MRR" if leftmost else "",
            rangemode="tozero",
            showticklabels=leftmost,
            **({"matches": "y"} if panel else {}),
        )
        place = {
            "xref": f"x{suffix} domain",
            "yref": f"y{suffix} domain",
            "x": 0.5,
            "y": 1,
            "yanchor": "bottom",
            "showarrow": False,
        }
        titles.append({"text": f"<b>{set_name}</b> ({len(next(iter(found.values())).picks)})", **place})
    rows = -(-len(results) // columns)
    return figure(
        traces,
        caption(result for found in results.values() for name, result in found.items() if name in rankers),
        height=190 + 280 * rows,
        grid={
            "rows": rows,
            "columns": min(columns, len(results)),
            "pattern": "independent",
            "xgap": 0.08,
            "ygap": 0.22,
        },
        annotations=titles,
        legend={"orientation": "h", "x": 0, "y": -0.18 / rows, "yanchor": "top"},
        **layout,
    )


def by_topic(found: Mapping[str, Ranking], first: str, second: str, width: int) -> go.Figure:
    leads = dict(sorted(found[first].against(found[second], width).by_topic.items(), key=lambda item: -item[1]))
    traces = []
    for name, sign in ((first, 1), (second, -1)):
        won = {topic: lead for topic, lead in leads.items() if sign * lead > 0}
        traces.append(
            {
                "type": "bar",
                "name": plain(f"{name} wins"),
                "x": list(won),
                "y": list(won.values()),
                "marker": {"color": colour_of(name)},
            }
        )
    xaxis = axis("Topic (cited paper)", type="category", categoryarray=list(leads), categoryorder="array")
    source = f"XTS ±{width}; {caption([found[first], found[second]])}"
    return figure(traces, source, height=360, xaxis=xaxis, yaxis=axis("Difference in MRR"), barmode="relative")
