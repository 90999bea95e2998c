"""Which heads carry the model's change of mind between two prompts."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens.dashboard import address, current, job_widgets, picking, widgets
from linklens.dashboard.evidence import pair_choice
from linklens.dashboard.work.desk import Desk
from linklens.figures.head_grid import clicked_head
from linklens.figures.patching import effect_against_links, effect_heatmap, preferences
from linklens.head import Head, list_heads, write_heads
from linklens.models import short_name
from linklens.reports import patching as reports
from linklens.reports import plain
from linklens.store.patching import PatchedSet, PatchMap, PatchMapShelf
from linklens.store.runs import Run, list_runs
from linklens.store.uploads import TYPED_PAIR_FILE
from linklens.studies.causal.patching import EXACT_HEADS, PLACES, PatchRequest, current_maps
from linklens.studies.costs import patching_cost
from linklens.studies.heads.leaders import leaders_on_novels

_ROWS = 8
_CHARTS = {"links": "Against their links", "map": "By layer and head"}
_WHAT_IS_DONE = (
    "A head can look at the right person without the model acting on it. To patch a head is to give it its output "
    "from a prompt with one word changed, and see how far the answer follows."
)


class _Places(NamedTuple):
    opening: DeltaGenerator
    chart: DeltaGenerator
    card: DeltaGenerator
    side: DeltaGenerator
    fold: DeltaGenerator


def show(run: Run) -> None:
    stored = current_maps()
    opening = st.container()
    above = st.container(gap="xsmall")
    left, right = widgets.chart_and_side()
    form = above if pair_choice.is_own() else right  # typed prompts need the width
    card = right.container()
    with form:
        source = pair_choice.choose(stored)
        pairs = pair_choice.pairs_of(source)
    fold = widgets.in_full()
    with fold:
        at = address.choice("Heads are patched", "at", list(PLACES), format_func=PLACES.get, width=300)
    if pairs is None:
        _without_result(
            "Give a pair of prompts that differ in a word or two, to see which heads matter.", opening, left
        )
        return
    revision = None if run.model.is_folder else run.model.revision
    request = PatchRequest(model=run.model.name, revision=revision, pairs=pairs, at=at)
    on_these = [one for one in stored if (pair_choice.pairs_now(one), one.meta.at) == (pairs, at)]
    fitting = [one for one in on_these if one.meta.model.ref == run.model]
    usual = leaders_on_novels(run.model) or run.ranked_heads[: picking.TOP]
    if not fitting:
        _without_result("Not known yet. This model has not been patched on these pairs in this way.", opening, left)
        with form:
            _offer(run, replace(request, heads=write_heads(usual)), source.desk)
            _link_to_other_models([one for one in on_these if _is_own(one)])
        return
    whole = max(fitting, key=lambda one: (one.meta.provenance.created if _is_own(one) else "", len(one.own)))
    with right:
        _describe(whole, with_example=short_name(pairs) != TYPED_PAIR_FILE)
    with fold:
        widgets.finding(reports.task_finding(whole))
    if whole.does_the_task:
        request = replace(request, dtype=whole.meta.dtype, sample=whole.meta.sample, exact=whole.meta.all_exact)
        _effects(run, whole, request, usual, _Places(opening, left, card, right, fold))
    else:
        with opening:
            widgets.answer(reports.answer(whole, None, ""))
        with left:
            widgets.chart(preferences(whole, height=_height()), "preferences")
    with card:
        widgets.note(_WHAT_IS_DONE)
    if _is_own(whole):
        name = f"Patching {short_name(pairs)}"
        consequence = "It will have to be computed again."
        delete = partial(PatchMapShelf().delete, whole.meta.key)
        widgets.delete_button("result", name, consequence, delete, key=whole.meta.key, label="Delete the result")


def _without_result(answer: str, opening: DeltaGenerator, chart: DeltaGenerator) -> None:
    with opening:
        widgets.answer(answer)
    with chart:
        widgets.note(_WHAT_IS_DONE)


def _height() -> int:
    """What the first screen has left, under the form if there is one."""
    return 310 if pair_choice.is_own() else 450


def _is_own(whole: PatchMap) -> bool:
    return PatchMapShelf().is_own(whole.meta.key)


def _offer(run: Run, request: PatchRequest, desk: Desk | None) -> None:
    cost = patching_cost(run, request.pairs, None, passes=EXACT_HEADS + request.draws)
    (desk or job_widgets).button("Patch every head", request, title=f"Patching {run.model_title}", cost=cost)


def _link_to_other_models(results: list[PatchMap]) -> None:
    kept = {name: address.get(name) for name in ("pairs", "work", "at")}
    for model in {one.meta.model.ref: None for one in results}:
        if run := next((run for run in list_runs() if run.model == model), None):
            widgets.link(
                "evidence", f"See the result of {run.model_title}", current.link(run, **kept), icon="swap_horiz"
            )


def _describe(whole: PatchMap, *, with_example: bool) -> None:
    if with_example and whole.meta.example:
        prompt, answer, other_prompt, other_answer = whole.meta.example
        widgets.note(f"“{prompt}” → {answer.strip()}, against “{other_prompt}” → {other_answer.strip()}.")
    if notes := reports.notes(whole):
        widgets.note(" ".join(notes))


def _effects(run: Run, whole: PatchMap, request: PatchRequest, usual: list[Head], places: _Places) -> None:
    head = current.head(run, usual[0])
    with places.side:
        ranked = [run.heads[n] for n in reports.ranking(whole)]
        picked = picking.heads("Heads to patch together", ranked, "The top five by CoNLL F1")
        heads = picked or usual
        chosen = _together(run, whole, replace(request, heads=write_heads(heads)), heads)
    with places.card, st.container(border=True, gap="xsmall", key="selected-head"):
        _selected(run, whole, head, heads)
    with places.opening:
        widgets.answer(reports.answer(whole, chosen, plain.heads(heads, usual)))
    with places.chart:
        _chart(run, whole, head, heads)
    with places.fold:
        widgets.finding(" ".join(reports.findings(whole, chosen)[1:]))
        widgets.note(f"{reports.WHAT_IS_AN_EFFECT} {reports.agreement_finding(whole, run)}")
        if chosen:
            widgets.table(reports.set_table(whole, chosen), "set-effects")
        widgets.note("The strongest single heads, whichever way they pull:")
        table = reports.head_table(whole, run)
        widgets.table(table.only(first=_ROWS), "head-effects", saved=table)


def _selected(run: Run, whole: PatchMap, head: Head, together: list[Head]) -> None:
    widgets.finding(reports.head_finding(whole, head))
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.link("passage", "See its links", current.link(run, head=str(head)), icon="redo")
        label = "Drop from the set" if head in together else "Add to the set"
        st.button(label, on_click=picking.toggle, args=(head, together), type="tertiary", key="toggle-head")


def _chart(run: Run, whole: PatchMap, head: Head, together: list[Head]) -> None:
    picture = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        is_map = address.tabs("Chart", "chart", _CHARTS) == "map"
        slice_name = "all" if is_map else current.anaphors(run)
    with picture:
        if is_map:
            figure = effect_heatmap(whole, [head], together=together, height=_height())
            widgets.chart(figure, "effects", on_click=lambda point: address.put(head=str(clicked_head(point))))
        else:
            figure = effect_against_links(
                whole, run, together=together, selected=head, slice_name=slice_name, height=_height()
            )
            widgets.chart(figure, "effect-against-links", on_click=lambda point: address.put(head=point["customdata"]))


def _together(run: Run, whole: PatchMap, request: PatchRequest, heads: list[Head]) -> PatchedSet | None:
    """The stored result of the set, or else a button to compute it."""
    if (chosen := request.stored_set(whole)) is None:
        cost = patching_cost(run, request.pairs, len(whole.own), passes=request.draws + 1)
        title = f"Patching {list_heads(heads)} of {run.model_title}"
        job_widgets.button("Patch them together", request, title=title, cost=f"Single effects do not add up. {cost}")
    return chosen
