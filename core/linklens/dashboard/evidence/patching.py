"""Which heads carry the model's change of mind between two prompts."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from linklens.dashboard import address, current, job_widgets, widgets
from linklens.dashboard.evidence import pair_choice
from linklens.dashboard.work.desk import Desk
from linklens.figures.head_grid import clicked_head
from linklens.figures.patching import effect_against_links, effect_heatmap
from linklens.head import Head, list_heads, parse_heads, write_heads
from linklens.models import short_name
from linklens.reports import patching as reports
from linklens.store.patching import PatchMap, PatchMapShelf
from linklens.store.runs import Run, list_runs
from linklens.store.uploads import TYPED_PAIR_FILE
from linklens.studies.causal.patching import EXACT_HEADS, PLACES, PatchRequest, current_maps
from linklens.studies.costs import patching_cost
from linklens.studies.heads.leaders import leaders_on_novels

_LEADERS = 5
_ROWS = 8


def show(run: Run) -> None:
    stored = current_maps()
    summary = st.container(gap="xsmall")
    with st.container(horizontal=True):
        source = pair_choice.choose(stored)
        at = address.choice("Heads are patched", "at", list(PLACES), format_func=PLACES.get, width=300)
    if (pairs := pair_choice.pairs_of(source)) is None:
        return
    revision = None if run.model.is_folder else run.model.revision
    request = PatchRequest(model=run.model.name, revision=revision, pairs=pairs, at=at)
    on_these = [one for one in stored if (pair_choice.pairs_now(one), one.meta.at) == (pairs, at)]
    fitting = [one for one in on_these if one.meta.model.ref == run.model]
    usual = leaders_on_novels(run.model) or run.ranked_heads[:_LEADERS]
    if not fitting:
        _offer(run, replace(request, heads=write_heads(usual)), summary, source.desk)
        _link_to_other_models([one for one in on_these if _is_own(one)])
        return
    whole = max(fitting, key=lambda one: (one.meta.provenance.created if _is_own(one) else "", len(one.own)))
    with summary:
        widgets.finding(reports.task_finding(whole))
        _describe(whole, with_example=short_name(pairs) != TYPED_PAIR_FILE)
    if whole.does_the_task:
        meta = whole.meta
        _effects(run, whole, replace(request, dtype=meta.dtype, sample=meta.sample, exact=meta.all_exact), usual)
    if _is_own(whole):
        name = f"Patching {short_name(pairs)}"
        consequence = "It will have to be computed again."
        delete = partial(PatchMapShelf().delete, whole.meta.key)
        widgets.delete_button("result", name, consequence, delete, key=whole.meta.key, label="Delete the result")


def _is_own(whole: PatchMap) -> bool:
    return PatchMapShelf().is_own(whole.meta.key)


def _offer(run: Run, request: PatchRequest, summary: Any, desk: Desk | None) -> None:
    with summary:
        widgets.finding(f"{run.model_title} has not been patched on these pairs in this way yet.")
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
        widgets.note(f"For example: “{prompt}” → {answer.strip()}, against “{other_prompt}” → {other_answer.strip()}.")
    widgets.warn(reports.notes(whole))


def _effects(run: Run, whole: PatchMap, request: PatchRequest, usual: list[Head]) -> None:
    sentences = st.container(gap="xsmall")
    left, right = st.columns(2, gap="medium")
    lower_left, lower_right = st.columns(2, gap="medium")
    with lower_right:
        labels = {str(run.heads[n]): run.heads[n].label for n in reports.ranking(whole)}
        hint = f"{list_heads(usual)}. Choose others, or click a chart"
        picked = address.choices(
            "Heads to patch together", "picked", list(labels), format_func=labels.get, placeholder=hint
        )
        heads = parse_heads(picked) or usual
        together = _together(run, whole, replace(request, heads=write_heads(heads)))

    def toggle(head: str) -> None:
        address.put(picked=",".join([one for one in picked if one != head] if head in picked else [*picked, head]))

    with sentences:
        which = "" if picked else f"The best {len(usual)} heads by their links: "
        widgets.finding(f"{which}{together} {reports.map_finding(whole)}")
        widgets.note(f"{reports.WHAT_IS_AN_EFFECT} {reports.agreement_finding(whole, run)}")
    with left:
        figure = effect_against_links(whole, run)
        widgets.chart(figure, "effect-against-links", on_click=lambda point: toggle(point["customdata"]))
    with right:
        figure = effect_heatmap(whole, heads)
        widgets.chart(figure, "effects", on_click=lambda point: toggle(str(clicked_head(point))))
    with lower_left:
        table = reports.head_table(whole, run)
        widgets.table(table.only(first=_ROWS), "head-effects", saved=table)
        shown = heads[-1] if picked else run.heads[int(whole.effects.value.argmax())]
        widgets.link("passage", f"See the links of {shown.label}", current.link(run, head=str(shown)), icon="redo")


def _together(run: Run, whole: PatchMap, request: PatchRequest) -> str:
    """Shows the chosen set's table, or a button to compute it. Returns its sentence."""
    named = list_heads(parse_heads(request.heads or ""))
    if chosen := request.stored_set(whole):
        widgets.table(reports.set_table(whole, chosen), "set-effects")
        return reports.set_finding(whole, chosen)
    cost = patching_cost(run, request.pairs, len(whole.own), passes=request.draws + 1)
    job_widgets.button("Patch them together", request, title=f"Patching {named} of {run.model_title}", cost=cost)
    return f"{named}: not patched together yet, and single effects do not add up."
