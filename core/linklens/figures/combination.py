"""Figures of combinations."""

from collections.abc import Sequence

import plotly.graph_objects as go

from linklens.coreference.combination import METHODS, TOLD_THE_ANAPHORS
from linklens.figures.charts import BLUE, SERIES, axis, figure, level, line
from linklens.reports.combination import error_overlaps
from linklens.reports.head_view import head_view
from linklens.reports.table import in_sentence, title_of
from linklens.store.attachments import Combination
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
