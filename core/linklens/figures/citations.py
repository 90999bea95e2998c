"""MRR against XTS width, and two rankers topic by topic."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import plotly.graph_objects as go

from linklens.citations import printed
from linklens.citations.catalogue import CHANCE, RANKERS
from linklens.citations.statistics import MIN_TOPICS_TO_TEST
from linklens.citations.xts import WIDTHS
from linklens.figures.charts import GREY, SERIES, axis, error_bars, figure, line, plain, translucent
from linklens.reports.citations import caption, set_title
from linklens.store.citations import Ranking

_LEGEND_BESIDE = {"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top", "tracegroupgap": 0}
# Far from every built-in ranker's.
_OWN_COLOURS = ("#f500c8", "#00cf28", "#00707a", "#7a0fff", "#9c0f4f", "#ffa3a3")


def colours_of(rankers: Iterable[str]) -> dict[str, str]:
    """Give it all that are stored, so that a ranker keeps its colour whichever others are shown."""
    built_in = {name: SERIES[place % len(SERIES)] for place, name in enumerate(RANKERS)} | {CHANCE: GREY}
    return built_in | dict(zip(sorted(set(rankers) - set(RANKERS)), cycle(_OWN_COLOURS)))


def _curve(
    name: str, set_name: str, result: Ranking, colour: str, intervals: bool, paper: bool
) -> list[dict[str, Any]]:
    widths = list(WIDTHS)
    mean = result.mean().tolist()
    seeds = result.by_seed()
    _, low, high = (part.tolist() for part in result.mrr())
    style = {"dash": "dash" if name == CHANCE else "solid" if name in RANKERS else "dashdot"}
    interval = "" if np.isnan(low[0]) else " (%{customdata[0]:.3f} to %{customdata[1]:.3f})"
    hover = f"%{{fullData.name}} at ±%{{x}}: %{{y:.3f}}{interval}<extra></extra>"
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
    if paper and not result.meta.task and name in printed.MRR.get(set_name, {}):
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
    if intervals and name != CHANCE and not np.isnan(low[0]):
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
    legend_beside: bool = False,
) -> go.Figure:
    """A panel for each set. Bands are 95% intervals over topics; whiskers span the seeds."""
    traces = []
    titles = []
    named = set()
    colours = colours_of(name for found in results.values() for name in found)
    layout: dict[str, Any] = {}
    for panel, (set_name, found) in enumerate(results.items()):
        suffix = str(panel + 1) if panel else ""
        for name in (name for name in rankers if name in found):
            for trace in _curve(name, set_name, found[name], colours[name], intervals, paper):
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
        titles.append({"text": f"<b>{plain(set_name)}</b> ({len(next(iter(found.values())).picks)})", **place})
    rows = -(-len(results) // columns)
    return figure(
        traces,
        _curves_caption(
            [one for found in results.values() for name, one in found.items() if name in rankers], intervals, paper
        ),
        height=max(110 + 280 * rows, 90 + 20 * len(named)) if legend_beside else 190 + 280 * rows,
        grid={
            "rows": rows,
            "columns": min(columns, len(results)),
            "pattern": "independent",
            "xgap": 0.08,
            "ygap": 0.22,
        },
        annotations=titles,
        legend=_LEGEND_BESIDE if legend_beside else {"orientation": "h", "x": 0, "y": -0.18 / rows, "yanchor": "top"},
        **layout,
    )


def curves_key(shown: Sequence[Ranking], intervals: bool, paper: bool) -> str:
    """What the marks other than the curves are."""
    seeds = max((len(one.measures) for one in shown), default=1)
    said = {
        "Bands are 95% intervals over topics.": intervals
        and any(len(one.sizes) >= MIN_TOPICS_TO_TEST for one in shown),
        f"Whiskers span {seeds} seeds.": seeds > 1,
        "Dotted lines with crosses are as printed in the citation paper, not measured here.": paper,
    }
    return " ".join(sentence for sentence, is_drawn in said.items() if is_drawn)


def _curves_caption(shown: Sequence[Ranking], intervals: bool, paper: bool) -> str:
    about = "MRR by XTS width for each set, with its number of citances."
    return " ".join(filter(None, [about, curves_key(shown, intervals, paper), caption(shown)]))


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
                "name": plain(f"{name} wins"),
                "x": list(map(plain, won)),
                "y": list(won.values()),
                "marker": {"color": colours[name]},
            }
        )
    xaxis = axis("Topic (cited paper)", type="category", categoryarray=list(map(plain, leads)), categoryorder="array")
    source = (
        f"MRR of {first} minus {second}. {set_title(found)}, XTS ±{width}. {caption([found[first], found[second]])}"
    )
    return figure(traces, source, height=360, xaxis=xaxis, yaxis=axis("Difference in MRR"), barmode="relative")
