"""Which heads carry the model's change of mind between two prompts, where they act, and whether their link matters."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens.corpora.prompt_pairs import BUILT_IN_PAIRS
from linklens.dashboard import address, current, job_widgets, picking, widgets
from linklens.dashboard.evidence import link_choice, pair_choice, patch_picture
from linklens.dashboard.work.desk import Desk
from linklens.figures import folds
from linklens.figures.patching import preferences
from linklens.head import Head, list_heads, write_heads
from linklens.models import short_name
from linklens.reports import plain
from linklens.reports.patching import heads as reports
from linklens.reports.patching import summary, task
from linklens.store.patching import PatchMap, PatchMapShelf, delete_with_paths
from linklens.store.runs import Run, list_runs
from linklens.studies.causal.circuit import EXACT_CIRCUIT_PATHS
from linklens.studies.causal.patching import EXACT_HEADS, PLACES, Patched, PatchRequest, current_maps
from linklens.studies.costs import patching_cost
from linklens.studies.heads.leaders import leaders_on_novels

_LISTED_PAIRS = 40


class _Places(NamedTuple):
    opening: DeltaGenerator
    heads: DeltaGenerator
    job: DeltaGenerator
    picture: DeltaGenerator
    fold: DeltaGenerator


def show(run: Run) -> None:
    stored = current_maps()
    opening = st.container()
    with st.container(gap="xsmall"):
        left, right = widgets.chart_and_side()
        with left:
            source = pair_choice.choose(stored)
        pairs = pair_choice.pairs_of(source)
        link = link_choice.choose(pairs, source.desk) if pairs else link_choice.NO_LINK
    places = _Places(opening, right, st.container(), st.container(gap="xsmall"), widgets.in_full())
    with places.fold:
        at = address.choice("Heads are patched", "at", list(PLACES), format_func=PLACES.get, width=300)
    if pairs is None:
        _without_result("Give a pair of prompts that differ in a word or two, to see which heads matter.", places)
        return
    usual = leaders_on_novels(run.model) or run.ranked_heads[: picking.TOP]
    request = PatchRequest(
        model=run.model.name,
        revision=None if run.model.is_folder else run.model.revision,
        pairs=pairs,
        at=at,
        heads=write_heads(usual),
        cut=link.is_named,
        antecedent=link.antecedent,
        circuit=True,
    )
    on_these = [one for one in stored if (pair_choice.pairs_now(one), one.meta.at) == (pairs, at)]
    if fitting := [one for one in on_these if one.meta.model.ref == run.model]:
        whole = max(fitting, key=lambda one: (one.meta.provenance.created if _is_own(one) else "", len(one.own)))
        request = replace(request, dtype=whole.meta.dtype, sample=whole.meta.sample, exact=whole.meta.all_exact)
        _result(run, whole, request, usual, places)
        return
    _without_result("Not known yet. This model has not been patched on these pairs in this way.", places)
    with places.job:
        _offer_all(run, request, source.desk)
        _link_to_other_models(on_these)


def _without_result(answer: str, places: _Places) -> None:
    with places.opening:
        widgets.answer(answer)
    with places.picture:
        widgets.note(reports.WHAT_IS_A_PATCH)


def _is_own(whole: PatchMap) -> bool:
    return PatchMapShelf().is_own(whole.meta.key)


def _sure_to_run(request: PatchRequest) -> PatchRequest:
    """A fault in a file's antecedents is not to hold up the rest, so its link is cut by a job of its own."""
    return request if request.antecedent or request.pairs in BUILT_IN_PAIRS else replace(request, cut=False)


def _offer_all(run: Run, request: PatchRequest, desk: Desk | None) -> None:
    cost = patching_cost(run, request.pairs, None, passes=2 * (EXACT_HEADS + request.draws) + EXACT_CIRCUIT_PATHS)
    title = f"Patching {run.model_title}"
    (desk or job_widgets).button("Patch every head", _sure_to_run(request), title=title, cost=cost)


def _link_to_other_models(results: list[PatchMap]) -> None:
    kept = {name: address.get(name) for name in ("pairs", "work", "at")}
    for model in {one.meta.model.ref: one.meta.model for one in results}.values():
        if run := next((run for run in list_runs() if run.model == model.ref), None):
            widgets.link("evidence", f"See the result of {model.title}", current.link(run, **kept), icon="swap_horiz")
        else:
            label = f"{model.title} has a result. Scan it on any corpus to see that here"
            widgets.link("runs", label, {"scan": model.name, "revision": model.revision_name}, icon="play_circle")


def _result(run: Run, whole: PatchMap, request: PatchRequest, usual: list[Head], places: _Places) -> None:
    heads = usual
    if whole.does_the_task:
        with places.heads:
            ranked = [run.heads[n] for n in reports.ranking(whole)]
            heads = picking.heads("Heads to patch together", ranked, "The top five by CoNLL F1") or usual
        request = replace(request, heads=write_heads(heads))
    patched = request.stored(whole)
    with places.opening:
        widgets.answer(summary.answer(patched, plain.heads(heads, usual)))
    with places.job:
        if notes := [*task.notes(whole), *[task.next_step(whole)] * summary.needs_more_pairs(patched)]:
            widgets.note(" ".join(notes))
    with places.picture:
        if whole.does_the_task:
            patch_picture.show(run, patched, heads, request)
        else:
            widgets.blocks(folds.example_pair(whole))
            widgets.chart(preferences(whole, height=300), "preferences")
        if summary.needs_more_pairs(patched):
            _gaps(whole)
    if whole.does_the_task:
        # Only what the answer lacks, or an earlier release left out, comes before the picture.
        is_answered = patched.chosen and (patched.cut or not request.cut) and not reports.what_it_lacks(whole)
        with places.picture if is_answered else places.job:
            _offer_the_rest(run, patched, request, heads)
    with places.fold:
        widgets.note(reports.WHAT_IS_A_PATCH)
        widgets.blocks(folds.of_patching(run, patched))
    if _is_own(whole):
        name = f"Patching {short_name(request.pairs)}"
        consequence = "It will have to be computed again."
        delete = partial(delete_with_paths, whole)
        widgets.delete_button("result", name, consequence, delete, key=whole.meta.key, label="Delete the result")


def _gaps(whole: PatchMap) -> None:
    table = task.gap_table(whole)
    widgets.note("Each pair's gap: how far, in nats, the model's preference for the first answer follows the change.")
    widgets.table(table.only(first=_LISTED_PAIRS), "gaps-of-pairs", saved=table)


def _offer_the_rest(run: Run, patched: Patched, request: PatchRequest, heads: list[Head]) -> None:
    """One button, named for the first thing that is missing. Its job adds the others too."""
    whole = patched.whole
    passes = request.draws + 2
    if patched.chosen is None:
        label, why, request = "Patch them together", "Single effects do not add up.", _sure_to_run(request)
        passes = 2 * passes + len(heads)
    elif patched.circuit is None:
        label, why, request = "Follow the circuit", reports.what_it_lacks(whole), _sure_to_run(request)
        passes += EXACT_HEADS + EXACT_CIRCUIT_PATHS
    elif request.cut and patched.cut is None:
        label, why = "Cut the link", ""
    else:
        return
    cost = f"{why} {patching_cost(run, request.pairs, len(whole.own), passes=passes)}".strip()
    job_widgets.button(label, request, title=f"Patching {list_heads(heads)} of {run.model_title}", cost=cost)
