"""Figures of combinations, ablations and comparisons."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from linklens.coreference.combination import METHODS, TOLD_THE_ANAPHORS
from linklens.coreference.effects import OUTCOMES, Change
from linklens.figures.charts import BLUE, GREY, RED, SERIES, axis, error_bars, figure, level, line
from linklens.models import short_name
from linklens.reports.ablations import ablation_caption, shown_effects
from linklens.reports.combinations import error_overlaps
from linklens.reports.comparison import LEADERS, are_checkpoints, relative_depth, run_names
from linklens.reports.head_view import head_view
from linklens.reports.table import in_sentence, title_of
from linklens.store.attachments import Ablation, Combination
from linklens.store.runs import Run


def combination_curve(run: Run, combinations: Sequence[Combination], measure: str = "conll_f1") -> go.Figure:
    ranked = [one for one in combinations if one.meta.top]
    sizes = sorted({len(one.meta.heads) for one in ranked})
    traces = []
    for method, colour in zip(TOLD_THE_ANAPHORS, (SERIES[1], SERIES[2], BLUE), strict=True):
        own = [one for one in ranked if one.meta.method == method]
        style = {"dash": "dot" if method == "oracle" else "solid"}
        traces.append(
            line(
                METHODS[method], [one.meta.top for one in own], [one.score(measure) for one in own], colour, line=style
            )
        )
    traces.append(level("rules", head_view(run, measure).value("rules"), sizes))
    return figure(
        traces,
        f"The top heads by {in_sentence(ranked[0].meta.ranked_by)}, combined in three ways. {run.caption}",
        height=400,
        xaxis=axis("Number of heads", type="log", tickvals=sizes),
        yaxis=axis(title_of(measure)),
    )


def error_overlap(run: Run, combination: Combination) -> go.Figure:
    labels = [head.label for head in combination.meta.heads]
    cells = {
        "type": "heatmap",
        "x": labels,
        "y": labels,
        "z": error_overlaps(combination).round(3).tolist(),
        "customdata": combination.shared_errors.tolist(),
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "#f4f7fb"], [1, "#17468f"]],
        "texttemplate": "%{z:.2f}" if len(labels) <= 8 else "",
        "hovertemplate": "%{y} and %{x}: both wrong on %{customdata:,} anaphors<extra></extra>",
        "colorbar": {
            "thickness": 12,
            "outlinewidth": 0,
            "title": {"text": "Both wrong / either wrong", "side": "right"},
        },
    }
    return figure(
        [cells],
        f"Of the anaphors that either head gets wrong, the share that both do. {run.caption}",
        height=400,
        xaxis=axis(""),
        yaxis=axis("", autorange="reversed"),
    )


def ablation_effects(run: Run, ablation: Ablation, kind: str = "loss") -> go.Figure:
    """`kind` is loss or link_f1."""
    effects = [effect for effect in shown_effects(ablation) if effect.outcome.startswith(kind)]
    places = np.arange(len(effects))
    traces = []
    for group, name, colour, shift in (
        ("chosen", "chosen heads", RED, -0.12),
        ("random", "random heads, mean", BLUE, 0.12),
    ):
        change, low, high = ([getattr(getattr(one, group), field) for one in effects] for field in Change._fields)
        traces.append(
            line(
                name,
                (places + shift).tolist(),
                change,
                colour,
                mode="markers",
                marker={"size": 10},
                error_y=error_bars(change, low, high),
            )
        )
    draws = [(place + 0.24, change) for place, effect in enumerate(effects) for change in effect.draws]
    traces.append(
        line("one draw", [x for x, _ in draws], [y for _, y in draws], GREY, mode="markers", marker={"size": 5})
    )
    labels = [OUTCOMES[effect.outcome].removeprefix("Loss ").removeprefix("Link F1, ") for effect in effects]
    return figure(
        traces,
        f"Change from the intact model; whiskers are intervals. {ablation_caption(run, ablation)}",
        height=360,
        xaxis=axis("", tickvals=places.tolist(), ticktext=labels, range=[-0.5, len(effects) - 0.5], zeroline=False),
        yaxis=axis("Change in loss (nats a token)" if kind == "loss" else "Change in link F1", rangemode="tozero"),
    )


def by_depth(runs: Sequence[Run], measure: str = "conll_f1") -> go.Figure:
    traces = []
    for index, (run, name) in enumerate(zip(runs, run_names(runs), strict=True)):
        best = head_view(run, measure).head_values.reshape(run.shape).max(axis=1).tolist()
        traces.append(
            line(name, [relative_depth(run, layer) for layer in range(len(best))], best, SERIES[index % len(SERIES)])
        )
    traces.append(level("rules", head_view(runs[0], measure).value("rules"), [0, 1]))
    xaxis = axis("Relative depth", tickformat=".0%", zeroline=False)
    return figure(
        traces,
        " | ".join(run.caption for run in runs),
        height=340,
        xaxis=xaxis,
        yaxis=axis(f"Best {title_of(measure)} in the layer"),
    )


def by_step(runs: Sequence[Run], measure: str = "conll_f1") -> go.Figure:
    """Checkpoints of one model. The axis is logarithmic, with step 0 at its start."""
    ordered = sorted(
        ((run.step, head_view(run, measure)) for run in runs if run.step is not None), key=lambda one: one[0]
    )
    steps, views = [step for step, _ in ordered], [view for _, view in ordered]
    places, last = np.log10(np.array(steps) + 1).tolist(), views[-1].best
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
    source = " | ".join(view.run.caption for view in views)
    return figure(traces, source, height=360, xaxis=xaxis, yaxis=axis(title_of(measure)))


def side_by_side(runs: Sequence[Run], measure: str = "conll_f1") -> go.Figure:
    return (by_step if are_checkpoints(runs) else by_depth)(runs, measure)


def across_corpora(first: Run, second: Run, measure: str = "conll_f1") -> go.Figure:
    here, there = head_view(first, measure), head_view(second, measure)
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
    xaxis, yaxis = (axis(f"{title_of(measure)} on {short_name(run.corpus)}") for run in (first, second))
    return figure(
        traces, f"Each point is a head. {first.caption} | {second.caption}", height=380, xaxis=xaxis, yaxis=yaxis
    )
