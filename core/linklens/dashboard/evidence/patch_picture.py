"""The picture of a patching result, and the head that is selected in it."""

from typing import Any

import streamlit as st

from linklens.dashboard import address, current, job_widgets, picking, widgets
from linklens.figures import folds
from linklens.figures.circuit import circuit_picture
from linklens.figures.head_grid import clicked_head
from linklens.figures.patching import effect_against_links, effect_heatmap
from linklens.head import Head
from linklens.reports import questions
from linklens.reports.methods.causal import of_paths
from linklens.reports.patching import heads as reports
from linklens.reports.patching import paths as path_reports
from linklens.reports.patching.circuit import CircuitView
from linklens.store.patching import PatchMap, paths_beside
from linklens.store.runs import Run
from linklens.studies.causal.patching import Patched, PatchRequest
from linklens.studies.causal.paths import EXACT_PATHS, PathsRequest, sides
from linklens.studies.costs import patching_cost
from linklens.studies.heads.leaders import linking_run

_CHARTS = {"circuit": "The circuit", "links": "Against their links", "map": "By layer and head"}
_HEIGHT = 400


def show(run: Run, patched: Patched, together: list[Head], request: PatchRequest) -> None:
    whole = patched.whole
    view = CircuitView(whole, patched.circuit, linking_run(run), patched.cut) if patched.circuit else None
    head = current.head(run, reports.strongest(whole))
    _selected(run, whole, view, head, together)
    picture = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chart = address.tabs("Chart", "chart", {name: _CHARTS[name] for name in _CHARTS if view or name != "circuit"})
        slice_name = current.anaphors(run) if chart == "links" else "all"
    with picture:
        if view and chart == "circuit":
            figure = circuit_picture(view, together=together, selected=head, height=_HEIGHT)
            widgets.chart(figure, "circuit", on_click=_select)
        elif chart == "map":
            figure = effect_heatmap(whole, [head], together=together, height=_HEIGHT)
            widgets.chart(figure, "effects", on_click=lambda point: address.put(head=str(clicked_head(point))))
        else:
            figure = effect_against_links(
                whole, run, together=together, selected=head, slice_name=slice_name, height=_HEIGHT
            )
            widgets.chart(figure, "effect-against-links", on_click=_select)
    with st.expander(questions.PATHS.format(head=head.label), key="paths-of-head"):
        if patched.circuit and patched.circuit.meta.why_no_paths:
            widgets.note(patched.circuit.meta.why_no_paths)
        else:
            _paths(run, whole, head, request)


def _select(point: dict[str, Any]) -> None:
    if "customdata" in point:  # a path has none
        address.put(head=point["customdata"])


def _selected(run: Run, whole: PatchMap, view: CircuitView | None, head: Head, together: list[Head]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="patched-head"):
        attending = f" {view.attention_finding(head)}" if view and head in view.nodes else ""
        hint = " Click any head." * (address.get("head") is None)
        widgets.note(reports.head_finding(whole, head) + attending + hint)
        widgets.link("passage", "See its links", current.link(linking_run(run), head=str(head)), icon="redo")
        label = "Drop from the set" if head in together else "Add to the set"
        st.button(label, on_click=picking.toggle, args=(head, together), type="tertiary", key="toggle-head")


def _paths(run: Run, whole: PatchMap, head: Head, patching: PatchRequest) -> None:
    found = next((one for one in paths_beside(whole) if one.meta.head == head), None)
    if found is None:
        shared = {name: getattr(patching, name) for name in ("model", "revision", "pairs", "sample", "dtype")}
        cost = patching_cost(run, patching.pairs, len(whole.own), passes=2 * EXACT_PATHS)
        title = f"Following the paths of {head.label} in {run.model_title}"
        job_widgets.button("Follow its paths", PathsRequest(**shared, head=str(head)), title=title, cost=cost)
        return
    widgets.finding(" ".join(path_reports.side_findings(found)))
    for column, side in zip(st.columns(2, gap="medium"), sides(found), strict=True):
        with column:
            widgets.blocks(folds.of_side(found, side))
    widgets.note(path_reports.WHAT_IS_A_PATH)
    widgets.methods(of_paths(found), "path-methods")
