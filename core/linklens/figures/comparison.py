"""Figures of models side by side, and of one model on two corpora."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from linklens.coreference.slices import SLICES
from linklens.figures.charts import BLUE, GREY, RED, SERIES, axis, figure, level, line
from linklens.models import short_name
from linklens.reports.comparison import LEADERS, are_checkpoints, relative_depth, run_names
from linklens.reports.head_view import head_view
from linklens.reports.table import in_sentence, title_of
from linklens.store.runs import Run


def by_depth(runs: Sequence[Run], measure: str = "conll_f1", slice_name: str = "all") -> go.Figure:
    views = [head_view(run, measure, slice_name=slice_name) for run in runs]
    traces = []
    for index, (run, name) in enumerate(zip(runs, run_names(runs), strict=True)):
        best = views[index].head_values.reshape(run.shape).max(axis=1).tolist()
        traces.append(
            line(name, [relative_depth(run, layer) for layer in range(len(best))], best, SERIES[index % len(SERIES)])
        )
    traces.append(level("rules", views[0].value("rules"), [0, 1]))
    xaxis = axis("Relative depth", tickformat=".0%", zeroline=False)
    return figure(
        traces,
        f"{SLICES[slice_name]}. " + " | ".join(run.caption for run in runs),
        height=400,
        xaxis=xaxis,
        yaxis=axis(f"Best {in_sentence(views[0].measure)} in the layer"),
    )


def by_step(runs: Sequence[Run], measure: str = "conll_f1", slice_name: str = "all") -> go.Figure:
    """Checkpoints of one model. The axis is logarithmic, with step 0 at its start."""
    ordered = sorted(
        ((run.step, head_view(run, measure, slice_name=slice_name)) for run in runs if run.step is not None),
        key=lambda one: one[0],
    )
    steps = [step for step, _ in ordered]
    views = [view for _, view in ordered]
    places = np.log10(np.array(steps) + 1).tolist()
    last = views[-1].best
    hover = {"hovertemplate": "%{text}: %{y:.3f}<extra></extra>"}
    curves = {
        "best head at each step": (RED, [view.value(view.best) for view in views]),
        f"{last.label}, the best at the last": (SERIES[1], [view.value(last) for view in views]),
        "median head": (BLUE, [float(np.median(view.head_values)) for view in views]),
    }
    named = [f"{view.run.meta.model.revision_name}, where {view.best.label} is best" for view in views]
    traces = [line(name, places, values, colour, text=named, **hover) for name, (colour, values) in curves.items()]
    traces += [level(name, views[0].value(name), places, dash) for name, dash in (("rules", "dash"), ("random", "dot"))]
    xaxis = axis("Training step", tickvals=places, ticktext=[f"{step:,}" for step in steps], zeroline=False)
    source = f"{SLICES[slice_name]}. " + " | ".join(view.run.caption for view in views)
    return figure(traces, source, height=400, xaxis=xaxis, yaxis=axis(title_of(views[0].measure)))


def side_by_side(runs: Sequence[Run], measure: str = "conll_f1", slice_name: str = "all") -> go.Figure:
    return (by_step if are_checkpoints(runs) else by_depth)(runs, measure, slice_name)


def across_corpora(first: Run, second: Run, measure: str = "conll_f1", slice_name: str = "all") -> go.Figure:
    here = head_view(first, measure, slice_name=slice_name)
    there = head_view(second, measure, slice_name=slice_name)
    traces = []
    for name, colour, chosen in (
        ("other heads", GREY, here.ranking[LEADERS:]),
        (f"top {LEADERS} on {short_name(first.corpus)}", RED, here.ranking[:LEADERS]),
    ):
        points = {
            "mode": "markers",
            "marker": {"size": 6, "opacity": 0.75},
            "text": [first.heads[n].label for n in chosen],
            "hoverinfo": "text+x+y",
        }
        traces.append(line(name, here.values[chosen].tolist(), there.values[chosen].tolist(), colour, **points))
    xaxis, yaxis = (axis(f"{title_of(here.measure)} on {short_name(run.corpus)}") for run in (first, second))
    source = f"Each point is a head. {SLICES[slice_name]}. {first.caption} | {second.caption}"
    return figure(traces, source, height=400, xaxis=xaxis, yaxis=yaxis)
