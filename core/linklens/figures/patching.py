"""Figures of patching."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import plotly.graph_objects as go

from linklens.errors import LinklensError
from linklens.figures.charts import BLUE, GREY, RED, axis, figure, head_scatter, plain
from linklens.figures.head_grid import DOT, RING, head_grid
from linklens.figures.point_names import point_names
from linklens.head import Head
from linklens.models import short_name
from linklens.reports.head_view import head_view
from linklens.reports.passages import opening_words
from linklens.reports.patching import heads as reports
from linklens.reports.patching.task import gap_table, task_finding
from linklens.store.patching import PatchMap
from linklens.store.runs import Run
from linklens.studies.heads.leaders import leaders_on_novels

_HEIGHT = 450
_NAMED_BY_EFFECT = 4
_NUMBERED = 20
_FEWEST_PLACES = 6  # so that one pair is not a slab


def _require_effects(whole: PatchMap) -> None:
    if not whole.does_the_task:
        raise LinklensError(task_finding(whole))


def _ringed(whole: PatchMap, together: Sequence[Head]) -> tuple[str, Sequence[Head]]:
    return ("in the set", together) if together else ("leads on novels", leaders_on_novels(whole.meta.model.ref))


def preferences(whole: PatchMap, *, height: int = _HEIGHT) -> go.Figure:
    """Whether the model does the task at all: then every pair's gap is above zero."""
    pairs = gap_table(whole).rows
    bars: dict[str, Any] = {
        "type": "bar",
        "x": [pair["pair"] or n for n, pair in enumerate(pairs, start=1)],
        "y": [round(pair["gap"], 3) for pair in pairs],
        "marker": {"color": [BLUE if pair["gap"] > 0 else RED for pair in pairs]},
        "hovertext": [plain(opening_words(pair.get("prompt", ""))) for pair in pairs],
        "hoverinfo": "y+text",
    }
    numbering = (
        {"showticklabels": False}
        if whole.numbers is None
        else {"tickvals": bars["x"]}
        if len(pairs) <= _NUMBERED
        else {}
    )
    return figure(
        [bars],
        f"Each bar is a pair. Above zero, the model's answer follows the changed words. {whole.caption}",
        height=height,
        xaxis=axis("Pair", range=[0.4, max(*bars["x"], _FEWEST_PLACES) + 0.6], **numbering),
        yaxis=axis("Gap (nats)"),
    )


def effect_heatmap(
    whole: PatchMap, selected: Sequence[Head] = (), *, together: Sequence[Head] = (), height: int = _HEIGHT
) -> go.Figure:
    _require_effects(whole)
    model = whole.meta.model
    interval = " (%{customdata[1]:+.3f} to %{customdata[2]:+.3f})" * whole.effects.has_interval
    exact = [] if whole.exact.all() else list(compress(model.every_head, whole.exact))
    name, ringed = _ringed(whole, together)
    return head_grid(
        whole.effects.value.reshape(model.shape),
        "Effect",
        reports.caption(whole),
        hover=(f"Effect %{{customdata[0]:+.3f}}{interval}", whole.effects),
        diverging=True,
        marks={"exact; the rest are estimates": (exact, DOT), name: (ringed, RING)},
        selected=selected,
        height=height,
    )


def effect_against_links(
    whole: PatchMap,
    run: Run,
    *,
    together: Sequence[Head] = (),
    selected: Head | None = None,
    slice_name: str = "all",
    height: int = _HEIGHT,
) -> go.Figure:
    """Heads to the right look at antecedents, and heads near the top matter to the answer."""
    _require_effects(whole)
    reports.require_same_model(whole, run)
    exact = whole.exact > 0
    name, ringed = _ringed(whole, together)
    series = {
        "estimated": (~exact, {"size": 5, "color": GREY, "opacity": 0.6}),
        "exact": (exact, {"size": 8, "color": BLUE}),
        name: (np.array([head in ringed for head in run.heads]), RING),
        "selected": (np.array([head == selected for head in run.heads]), {"size": 9, "color": RED}),
    }
    links = head_view(run, "link_f1", slice_name=slice_name).head_values
    of_slice = f", {run.slice_in_words(slice_name)}" * (slice_name != "all")
    effects = whole.effects.value
    named = [*filter(None, [selected]), *(run.heads[n] for n in reports.ranking(whole)[:_NAMED_BY_EFFECT]), *ringed]
    return figure(
        head_scatter(run.heads, links, effects, series),
        f"Each point is a head. {reports.caption(whole)} | Link F1, {run.slice_in_words(slice_name)}: {run.caption}",
        height=height,
        xaxis=axis(f"Where it looks: link F1 on {short_name(run.corpus)}{of_slice}", zeroline=False),
        yaxis=axis("Whether it matters: share of the change", tickformat=".0%"),
        annotations=point_names(links, effects, {run.index(head): head.label for head in named}, prominent=exact),
        hovermode="closest",
        dragmode=False,
    )
