"""Figures of patching."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import plotly.graph_objects as go

from linklens.errors import LinklensError
from linklens.figures.charts import BLUE, GREY, axis, figure, head_scatter
from linklens.figures.head_grid import DOT, RING, head_grid
from linklens.head import Head
from linklens.models import short_name
from linklens.reports import patching as reports
from linklens.reports.head_view import head_view
from linklens.store.patching import PatchMap
from linklens.store.runs import Run
from linklens.studies.heads.leaders import leaders_on_novels


def _require_effects(whole: PatchMap) -> None:
    if not whole.does_the_task:
        raise LinklensError(reports.task_finding(whole))


def effect_heatmap(whole: PatchMap, selected: Sequence[Head] = ()) -> go.Figure:
    _require_effects(whole)
    model = whole.meta.model
    interval = " (%{customdata[1]:+.3f} to %{customdata[2]:+.3f})" * (len(whole.own) > 1)
    exact = [] if whole.exact.all() else list(compress(model.every_head, whole.exact))
    return head_grid(
        whole.effects.value.reshape(model.shape),
        "Effect",
        reports.caption(whole),
        hover=(f"Effect %{{customdata[0]:+.3f}}{interval}", whole.effects),
        diverging=True,
        marks={"exact; the rest are estimates": (exact, DOT), "leads on novels": (leaders_on_novels(model.ref), RING)},
        selected=selected,
        height=440,
    )


def effect_against_links(whole: PatchMap, run: Run) -> go.Figure:
    """Heads to the right look at antecedents, and heads near the top matter to the answer."""
    _require_effects(whole)
    reports.require_same_model(whole, run)
    exact = whole.exact > 0
    leaders = leaders_on_novels(run.model)
    series = {
        "estimated": (~exact, {"size": 5, "color": GREY, "opacity": 0.6}),
        "exact": (exact, {"size": 8, "color": BLUE}),
        "leads on novels": (np.array([head in leaders for head in run.heads]), RING),
    }
    return figure(
        head_scatter(run.heads, head_view(run, "link_f1").head_values, whole.effects.value, series),
        f"Each point is a head. {reports.caption(whole)} | Link F1: {run.caption}",
        height=440,
        xaxis=axis(f"Where it looks: link F1 on {short_name(run.corpus)}", zeroline=False),
        yaxis=axis("Whether it matters: effect"),
        hovermode="closest",
        dragmode=False,
    )
