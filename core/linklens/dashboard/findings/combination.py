"""Several heads as one system."""

from dataclasses import replace
from typing import Any

import streamlit as st

from linklens.coreference.combination import FITTED, RESOLVER
from linklens.dashboard import address, current, job_widgets, widgets
from linklens.dashboard.findings import picking
from linklens.figures.combination import combination_curve, error_overlap
from linklens.head import list_heads, parse_heads, write_heads
from linklens.models import short_name
from linklens.reports import combination as reports
from linklens.reports.head_view import interval_note
from linklens.store.attachments import Combination
from linklens.store.runs import Run, list_runs
from linklens.studies.costs import passes_cost
from linklens.studies.heads.combination import (
    ALL_METHODS,
    CombineRequest,
    held_out_on,
    stored_combinations,
    tokens_to_scan,
)
from linklens.studies.heads.overlap import in_shared_books
from linklens.studies.heads.scanning import ScanRequest

_CURVE_UP_TO = 16


def _button(run: Run, label: str, title: str, request: CombineRequest, **settings: Any) -> None:
    tokens = tokens_to_scan(run, request)
    cost = passes_cost(run, tokens) + ("" if tokens else " It takes from seconds to a few minutes.")
    job_widgets.button(label, request, title=f"{title} of {run.title}", cost=cost, **settings)


def show(run: Run) -> None:
    summary = st.container(gap="xsmall")
    left, right = st.columns(2, gap="medium")
    with left, st.container(horizontal=True):
        measure = picking.measure(run)
        ranking = current.ranking()
    with right:
        heads = picking.heads(run, measure, ranking)
    stored = [one for one in stored_combinations(run) if not one.meta.source]
    scan = ScanRequest(run=run.key)
    resolvers = [one for one in stored if one.is_unaided]
    stored = [one for one in stored if not one.is_unaided]
    ranked = [one for one in stored if one.meta.top and one.meta.ranked_by == ranking]
    top = min(picking.TOP, len(run.heads))
    request = CombineRequest(scan=scan, method=ALL_METHODS, heads=write_heads(heads), top=top, rank_by=ranking)
    shown = _of_heads(stored, request)
    with summary:
        which = list_heads(heads or run.ranked_by(ranking)[:top])
        missing = f"{which} have not been combined yet."
        widgets.finding(reports.combination_finding(run, shown, measure) if shown else missing)
        current.describe(run)
        if not shown:
            _button(run, "Combine them", f"Combining {which}", request)
    with left:
        if len({one.meta.top for one in ranked}) > 1:
            widgets.chart(combination_curve(run, ranked, measure), "combination-curve")
        else:
            curve = CombineRequest(scan=scan, curve=True, top=min(_CURVE_UP_TO, len(run.heads)), rank_by=ranking)
            _button(run, "Draw score against number of heads", "Combining the top heads", curve, type="secondary")
    if shown:
        _combination_details(run, shown, measure)
    _resolver(run, _of_heads(resolvers, request), replace(request, method=RESOLVER), measure)
    _from_another_run(run, request, measure)


def _of_heads(stored: list[Combination], request: CombineRequest) -> list[Combination]:
    if heads := set(parse_heads(request.heads or "")):
        return [one for one in stored if one.meta.top is None and set(one.meta.heads) == heads]
    return [one for one in stored if (one.meta.top, one.meta.ranked_by) == (request.top, request.rank_by)]


def _resolver(run: Run, found: list[Combination], request: CombineRequest, measure: str) -> None:
    if len(run.ids) < 2:
        return
    st.subheader("And if nobody says which mentions are anaphors?", anchor=False)
    if found:
        widgets.finding(reports.resolver_finding(run, found[0], measure))
    widgets.note(
        "Every score above is told which mentions have an antecedent. The resolver decides that for itself, from these "
        f"heads and from the words. Its heads and weights are chosen on {held_out_on(run)}."
    )
    if not found:
        _button(run, "Score the resolver", "Fitting the resolver", request, type="secondary")
        return
    widgets.table(reports.resolver_table(run, found[0], measure), "resolver")
    widgets.link("passage", "Arrows of resolver", current.link(run, head=found[0].meta.key), icon="redo")


def _from_another_run(run: Run, request: CombineRequest, measure: str) -> None:
    others = {one.key: one for one in list_runs() if one.model == run.model and not in_shared_books(run, one)}
    if not others:
        return
    with st.expander("Take the heads and weights from another corpus", expanded=len(run.ids) == 1):
        with st.container(horizontal=True):
            names = {key: f"{short_name(one.corpus)}, {len(one.ids)} passages" for key, one in others.items()}
            largest = max(others, key=lambda key: others[key].anaphors)
            source = address.choice("Chosen on", "from", list(others), default=largest, format_func=names.get)
            method = address.choice("Method", "fitted", FITTED)
        request = replace(request, method=method, source=source)
        fitting = [one for one in stored_combinations(run) if (one.meta.source, one.meta.method) == (source, method)]
        if found := _of_heads(fitting, request):
            widgets.table(reports.combination_table(run, found, measure), "transferred")
            widgets.link("passage", "Its arrows", current.link(run, head=found[0].meta.key), icon="redo")
        else:
            cost = "This takes from seconds to a few minutes. The model is run if either run lacks these heads' links."
            job_widgets.button(
                "Apply them", request, title=f"Applying weights to {run.title}", cost=cost, type="secondary"
            )


def _combination_details(run: Run, shown: list[Combination], measure: str) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("Three ways to combine", anchor=False)
        names = {name: name.replace("-", " ") for name in (*run.baselines, reports.BEST_HEAD)}
        baseline = address.tabs("Difference from", "baseline", names, label_visibility="visible")
        table = reports.combination_table(run, shown, measure, baseline)
        widgets.table(table, "combinations")
        widgets.note(
            f"The difference is in {reports.difference_title(run, measure, baseline)}. The oracle takes a right link "
            "whenever any head has one, so it is a ceiling on their first choices and not a system; learned also "
            "weighs runners-up, and with few heads can pass it. Max and learned see no answer: their "
            f"top heads and weights are chosen on {held_out_on(run)}. {interval_note(table.rows)}"
        )
        with st.container(horizontal=True):
            for one in shown:
                widgets.link(
                    "passage", f"Arrows of {one.meta.method}", current.link(run, head=one.meta.key), icon="redo"
                )
    with right:
        st.subheader("Which heads make the same errors?", anchor=False)
        pairs = reports.shared_error_table(run, shown[0])
        widgets.finding(reports.shared_error_finding(pairs))
        widgets.chart(error_overlap(run, shown[0]), "shared-errors")
        if pairs.rows:
            with st.expander("Every pair, with counts"):
                widgets.table(pairs, "shared-error-pairs")
