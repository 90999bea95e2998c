"""Figures of every head as a citation ranker."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from linklens.figures.charts import SERIES, axis, figure, head_scatter
from linklens.figures.head_grid import DOT, RING, head_grid
from linklens.head import Head
from linklens.models import short_name
from linklens.reports import citation_heads
from linklens.reports.head_view import head_view
from linklens.store.citation_heads import CitationHeads
from linklens.store.runs import Run
from linklens.studies.heads.leaders import leaders_on_novels


def mrr_heatmap(result: CitationHeads, width: int, selected: Sequence[Head] = ()) -> go.Figure:
    model = result.meta.model
    marks = {
        f"the best {len(result.shown)} at ±0": ([model.every_head[number] for number in result.shown], DOT),
        "leads on novels": (leaders_on_novels(model.ref), RING),
    }
    values = result.mrr[:, width].reshape(model.shape)
    source = citation_heads.caption(result)
    return head_grid(values, f"MRR at ±{width}", source, marks=marks, selected=selected, height=400)


def mrr_against_links(result: CitationHeads, run: Run, width: int) -> go.Figure:
    citation_heads.require_same_model(result, run)
    leaders = leaders_on_novels(run.model)
    series = {
        "a head": (np.ones(len(run.heads), dtype=bool), {"size": 6, "color": SERIES[0], "opacity": 0.6}),
        "leads on novels": (np.array([head in leaders for head in run.heads]), RING),
    }
    return figure(
        head_scatter(run.heads, head_view(run, "link_f1").head_values, result.mrr[:, width], series),
        f"Each point is a head. {citation_heads.caption(result)} | Link F1: {run.caption}",
        height=400,
        xaxis=axis(f"Coreference: link F1 on {short_name(run.corpus)}", zeroline=False),
        yaxis=axis(f"Citations: MRR at ±{width}", rangemode="tozero"),
        hovermode="closest",
        dragmode=False,
    )
