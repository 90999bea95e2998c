"""Figures of models side by side, and of one model on two corpora."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import plotly.graph_objects as go

from linklens.coreference.slices import slice_title
from linklens.figures.charts import BLUE, GREY, RED, SERIES, axis, figure, level, line, plain
from linklens.models import short_name
from linklens.reports.agreement import LEADERS, Agreement
from linklens.reports.checkpoints import BestHead, are_checkpoints, over_training
from linklens.reports.comparison import relative_depth, run_names
from linklens.reports.head_view import HeadView, head_view
from linklens.reports.table import in_sentence, title_of
from linklens.store.runs import Run

_NAME_HEIGHT = 0.05


def by_depth(runs: Sequence[Run], measure: str = "conll_f1", slice_name: str = "all") -> go.Figure:
    views = [head_view(run, measure, slice_name=slice_name) for run in runs]
    traces = []
    for index, (run, name) in enumerate(zip(runs, run_names(runs), strict=True)):
        best = views[index].head_values.reshape(run.shape).max(axis=1).tolist()
        traces.append(
            line(name, [relative_depth(run, layer) for layer in range(len(best))], best, SERIES[index % len(SERIES)])
        )
    traces.append(level(runs[0].usual_baseline, views[0].value(runs[0].usual_baseline), [0, 1]))
    xaxis = axis("Relative depth", tickformat=".0%", zeroline=False)
    return figure(
        traces,
        f"{slice_title(slice_name)}. " + " | ".join(run.caption for run in runs),
        height=400,
        xaxis=xaxis,
        yaxis=axis(f"Best {in_sentence(views[0].measure)} in the layer"),
    )


def _step_places(steps: Sequence[int]) -> list[float]:
    """Logarithmic, with step 0 a little before the next."""
    first = min(step for step in steps if step)
    return np.log10([step or first / 3 for step in steps]).round(3).tolist()


def _string_marks(trace: Sequence[BestHead], places: Sequence[float]) -> list[dict[str, Any]]:
    marks = {
        "a string matcher": ("circle-open", [one.is_string_matcher and not one.only_matches_strings for one in trace]),
        "only matches strings": ("square-open", [one.only_matches_strings for one in trace]),
    }
    scores = [one.score for one in trace]
    return [
        line(name, list(compress(places, some)), list(compress(scores, some)), RED, mode="markers", hoverinfo="skip")
        | {"marker": {"symbol": symbol, "size": 15, "color": RED, "line": {"width": 1.5}}}
        for name, (symbol, some) in marks.items()
        if any(some)
    ]


def _baseline_names(view: HeadView) -> list[dict[str, Any]]:
    """In the right margin. Those that would overprint are moved down."""
    found = []
    ceiling = np.inf
    for name in sorted(view.run.baselines, key=view.value, reverse=True):
        ceiling = min(view.value(name), ceiling - _NAME_HEIGHT)
        found.append({"xref": "paper", "x": 1, "y": ceiling, "xanchor": "left", "text": name, "showarrow": False})
    return found


def by_step(runs: Sequence[Run], measure: str = "conll_f1", slice_name: str = "all") -> go.Figure:
    """Checkpoints of one model."""
    trace = over_training(runs, measure, slice_name)
    places = _step_places([one.step for one in trace])
    first = trace[0].view
    last = trace[-1].view.best

    def curve(name: str, colour: str, values: list[Any], readings: list[str], **look: Any) -> dict[str, Any]:
        named = [f"{reading} at step {one.step:,}" for reading, one in zip(readings, trace, strict=True)]
        return line(name, places, values, colour, text=named, hovertemplate="%{text}: %{y:.3f}<extra></extra>", **look)

    thin = {"line": {"width": 1}, "marker": {"size": 4}}
    traces = [
        curve("best head", RED, [one.score for one in trace], [one.view.best.label for one in trace]),
        curve(
            f"{last.label} throughout",
            SERIES[1],
            [one.view.value(last) for one in trace],
            [last.label] * len(trace),
            **thin,
        ),
        *_string_marks(trace, places),
    ]
    earlier = ", ".join(
        f"{one.view.run.meta.model.revision_name} ({one.view.run.model.revision[:14]})" for one in trace[:-1]
    )
    title = title_of(first.measure)
    if any(one.induction is not None for one in trace):
        traces.append(curve("best induction score", BLUE, [one.induction for one in trace], ["Induction"] * len(trace)))
        title += ", or induction score"
    traces += [level(name, first.value(name), places) | {"showlegend": False} for name in first.run.baselines]
    return figure(
        traces,
        f"{slice_title(slice_name)}. {trace[-1].view.run.caption} | "
        f"Earlier checkpoints, on the same passages: {earlier}",
        height=420,
        xaxis=axis(
            "Training step",
            tickvals=places,
            ticktext=[f"{one.step:,}" for one in trace],
            zeroline=False,
            autotickangles=[0, 90],
        ),
        yaxis=axis(title, range=[-0.02, 1.04]),
        annotations=_baseline_names(first),
        margin={"l": 10, "r": 60, "t": 24, "b": 10},
    )


def side_by_side(runs: Sequence[Run], measure: str = "conll_f1", slice_name: str = "all") -> go.Figure:
    return (by_step if are_checkpoints(runs) else by_depth)(runs, measure, slice_name)


def across_corpora(both: Agreement) -> go.Figure:
    here, there = both.here, both.there
    heads = here.run.heads

    def points(name: str, colour: str, chosen: Sequence[int], **marker: Any) -> dict[str, Any]:
        look = {"mode": "markers", "marker": {"size": 6, "opacity": 0.75} | marker, "hoverinfo": "text+x+y"}
        x, y = (view.values[list(chosen)].tolist() for view in (here, there))
        return line(name, x, y, colour, text=[heads[n].label for n in chosen], **look)

    traces = [
        points("other heads", GREY, here.ranking[LEADERS:].tolist()),
        points(plain(f"top {LEADERS} on {short_name(here.run.corpus)}"), RED, here.ranking[:LEADERS].tolist()),
    ]
    if both.matchers:
        matchers = list(map(here.run.index, both.matchers))
        traces.append(points("a string matcher", BLUE, matchers, symbol="circle-open", size=14, line={"width": 1.5}))
    xaxis, yaxis = (axis(f"{title_of(here.measure)} {both.place(view)}") for view in (here, there))
    source = f"Each point is a head. {slice_title(here.slice)}. {here.run.caption} | {there.run.caption}"
    return figure(traces, source, height=400, xaxis=xaxis, yaxis=yaxis)
