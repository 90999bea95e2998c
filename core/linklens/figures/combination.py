"""Figures of combinations."""

from collections.abc import Sequence

import plotly.graph_objects as go

from linklens.coreference.combination import NO_ATTENTION, TOLD_THE_ANAPHORS
from linklens.errors import require_choice
from linklens.figures.charts import BLUE, GREY, SERIES, axis, figure, level, line, translucent
from linklens.head import list_heads
from linklens.reports.combination import METHOD_NAMES, best_alone, error_overlaps, how_chosen, most_fitted
from linklens.reports.head_view import head_view
from linklens.reports.plain import BASELINE_NAMES
from linklens.reports.table import in_sentence, title_of
from linklens.store.attachments import Combination
from linklens.store.runs import Run

_NAMES = METHOD_NAMES | {"oracle": "oracle: sees the answer", "resolver": "resolver"}
_COLOURS = {"oracle": SERIES[1], "max": SERIES[2], "learned": BLUE, "resolver": SERIES[3]}


def combination_curve(run: Run, combinations: Sequence[Combination], measure: str = "conll_f1") -> go.Figure:
    ranked = [one for one in combinations if one.meta.top]
    sizes = sorted({len(one.meta.heads) for one in ranked})
    traces = []
    for method in TOLD_THE_ANAPHORS:
        own = [one for one in ranked if one.meta.method == method]
        style = {"dash": "dot" if method == "oracle" else "solid"}
        scores = [one.score(measure) for one in own]
        traces.append(line(_NAMES[method], [one.meta.top for one in own], scores, _COLOURS[method], line=style))
    traces.append(level(run.usual_baseline, head_view(run, measure).value(run.usual_baseline), sizes))
    return figure(
        traces,
        f"The top heads by {in_sentence(ranked[0].meta.ranked_by)}, combined in three ways. {run.caption}",
        height=400,
        xaxis=axis("Number of heads", type="log", tickvals=sizes),
        yaxis=axis(title_of(measure)),
    )


def _rivals(run: Run, system: Combination, measure: str) -> dict[str, float]:
    """Those that are told what the system is told."""
    baseline = run.usual_baseline
    if system.is_unaided:
        names = {baseline: BASELINE_NAMES[baseline], NO_ATTENTION: "resolver with no attention"}
        return {title: system.score_beside(name, measure) for name, title in names.items()}
    view = head_view(run, measure)
    alone = best_alone(run, system, measure)
    return {BASELINE_NAMES[baseline]: view.value(baseline), f"{alone.label} alone": view.value(alone)}


def combination_bars(run: Run, combinations: Sequence[Combination], measure: str = "conll_f1") -> go.Figure:
    """One set of heads, combined in each way."""
    system = most_fitted(combinations)
    rows = [(name, score, GREY) for name, score in _rivals(run, system, measure).items()]
    rows += [(_NAMES[one.meta.method], one.score(measure), _COLOURS[one.meta.method]) for one in combinations[::-1]]
    names, scores, colours = zip(*rows, strict=True)
    unaided = "Each is given the mentions alone. " * system.is_unaided
    bars = {"type": "bar", "orientation": "h", "x": scores, "y": names, "marker": {"color": colours}}
    return figure(
        [bars | {"texttemplate": "%{x:.3f}", "textposition": "outside", "cliponaxis": False, "hoverinfo": "skip"}],
        f"{list_heads(system.meta.heads)} together. {unaided}{how_chosen(run, system)} {run.caption}",
        height=400,
        xaxis=axis(title_of(measure), range=[0, 1.1]),
        yaxis=axis(""),
    )


def combination_chart(run: Run, combinations: Sequence[Combination], which: str, measure: str) -> go.Figure:
    require_choice(which, ("scores", "errors"), "There is no chart")
    if which == "errors":
        return error_overlap(run, combinations[-1])
    is_a_curve = len({one.meta.top for one in combinations}) > 1
    return (combination_curve if is_a_curve else combination_bars)(run, combinations, measure)


def error_overlap(run: Run, combination: Combination) -> go.Figure:
    labels = [head.label for head in combination.meta.heads]
    overlaps = error_overlaps(combination).round(3).tolist()
    cells = {
        "type": "heatmap",
        "x": labels,
        "y": labels,
        "z": overlaps,
        "customdata": combination.shared_errors.tolist(),
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, translucent(BLUE, 0)], [1, translucent(BLUE, 0.8)]],
        "hovertemplate": "%{y} and %{x}: both wrong on %{customdata:,} anaphors<extra></extra>",
        "colorbar": {
            "thickness": 12,
            "outlinewidth": 0,
            "title": {"text": "Both wrong / either wrong", "side": "right"},
        },
    }
    # A heatmap would colour its own text as if every cell were opaque.
    shares = [
        (x, y, f"{z:.2f}") for y, row in zip(labels, overlaps, strict=True) for x, z in zip(labels, row, strict=True)
    ]
    return figure(
        [cells],
        f"Of the anaphors that either head gets wrong, the share that both do. {run.caption}",
        height=400,
        xaxis=axis("", tickangle=-45),
        yaxis=axis("", autorange="reversed"),
        annotations=[{"x": x, "y": y, "text": text, "showarrow": False} for x, y, text in shares if len(labels) <= 8],
    )
