"""Several heads as one system."""

from dataclasses import replace
from typing import Any

import streamlit as st

from linklens.coreference.combination import FITTED, RESOLVER
from linklens.dashboard import address, current, job_widgets, picking, widgets
from linklens.figures import folds
from linklens.figures.combination import combination_bars, combination_curve, error_overlap
from linklens.figures.head_grid import RING, clicked_head
from linklens.figures.heads import heatmap
from linklens.head import Head, list_heads, parse_heads, write_heads
from linklens.models import short_name
from linklens.reports import combination as reports
from linklens.reports import questions
from linklens.reports.head_view import head_view
from linklens.reports.methods.heads import of_combinations
from linklens.store.attachments import Combination
from linklens.store.runs import Run, list_runs
from linklens.studies.costs import corpus_cost, passes_cost
from linklens.studies.heads.combination import (
    ALL_METHODS,
    CombineRequest,
    ready_to_combine,
    stored_combinations,
    tokens_to_scan,
    tokens_to_transfer,
)
from linklens.studies.heads.overlap import in_shared_books
from linklens.studies.heads.scanning import ScanRequest

QUESTION = questions.COMBINATION.title
_CURVE_UP_TO = 16


def _cost(run: Run, tokens: int) -> str:
    return passes_cost(run, tokens) + ("" if tokens else " It takes from seconds to a few minutes.")


def _button(run: Run, label: str, title: str, request: CombineRequest, **settings: Any) -> None:
    cost = _cost(run, tokens_to_scan(run, request))
    job_widgets.button(label, request, title=f"{title} of {run.title}", cost=cost, **settings)


def show(run: Run) -> None:
    opening = st.container()
    left, right = widgets.chart_and_side()
    with left:
        picture = st.container()
        with st.container(horizontal=True):
            measure = picking.counted_measure(run)
            ranking = current.ranking()
    with right:
        heads = _pick(run, measure, ranking)
    stored = [one for one in stored_combinations(run) if not one.meta.source]
    resolvers = [one for one in stored if one.is_unaided]
    stored = [one for one in stored if not one.is_unaided]
    top = min(picking.TOP, len(run.heads))
    scan = ScanRequest(run=run.key)
    request = CombineRequest(scan=scan, method=ALL_METHODS, heads=write_heads(heads), top=top, rank_by=ranking)
    shown = _of_heads(stored, request)
    named = heads or run.ranked_by(ranking)[:top]
    with opening:
        missing = f"Not known yet. {'The chosen' if heads else 'The top'} heads have not been combined."
        widgets.answer(reports.combination_answer(run, shown, measure) if shown else missing)
    ranked = [one for one in stored if one.meta.top and one.meta.ranked_by == ranking]
    has_curve = len({one.meta.top for one in ranked}) > 1
    with picture:
        if not shown:
            widgets.finding(list_heads(named))
            _button(run, "Combine them", f"Combining {list_heads(named)}", request)
        elif has_curve and not heads:
            widgets.chart(combination_curve(run, ranked, measure), "combination-curve")
        else:
            widgets.chart(combination_bars(run, shown, measure), "combination-bars")
    if shown and not has_curve and not heads:
        with left:
            curve = CombineRequest(scan=scan, curve=True, top=min(_CURVE_UP_TO, len(run.heads)), rank_by=ranking)
            _button(run, "Draw score against number of heads", "Combining the top heads", curve, type="secondary")
    with left:
        _link_to_arrows(run, shown)
    current.say_if_sliced()
    current.describe(run)
    if shown:
        with widgets.in_full():
            _in_full(run, shown, measure)
        with st.expander(questions.SHARED_ERRORS):
            _shared_errors(run, shown[0])
    if len(run.ids) > 1:
        with st.expander(questions.RESOLVER):
            _resolver(run, _of_heads(resolvers, request), replace(request, method=RESOLVER), measure)
    _from_another_run(run, request, measure)


def _pick(run: Run, measure: str, ranking: str) -> list[Head]:
    """In a list, or by clicking the heatmap. None picked means the top ones."""
    ranked = run.ranked_by(ranking)
    ready = ready_to_combine(run)
    marked = ready if len(ready) < len(ranked) else []
    picked = picking.heads("Heads", ranked, "The top five. Or click the heatmap", dict.fromkeys(marked, "○"))
    figure = heatmap(
        head_view(run, measure),
        picked or ranked[: picking.TOP],
        height=340,
        marks={"stored": (marked, RING | {"size": 9, "line": {"width": 1.5}})},
    )
    widgets.chart(figure, "pick-heads", on_click=lambda point: picking.toggle(clicked_head(point), picked))
    if marked:
        widgets.note(
            f"The {len(marked)} heads marked ○ are stored. Any other needs the model to read the corpus again."
        )
    return picked


def _of_heads(stored: list[Combination], request: CombineRequest) -> list[Combination]:
    if heads := set(parse_heads(request.heads or "")):
        return [one for one in stored if one.meta.top is None and set(one.meta.heads) == heads]
    return [one for one in stored if (one.meta.top, one.meta.ranked_by) == (request.top, request.rank_by)]


def _resolver(run: Run, found: list[Combination], request: CombineRequest, measure: str) -> None:
    if found:
        widgets.finding(reports.resolver_finding(run, found[0], measure))
    widgets.note(f"{reports.WHAT_THE_RESOLVER_IS} {reports.how_chosen(run, found[0]) if found else ''}")
    if not found:
        _button(run, "Score the resolver", "Fitting the resolver", request, type="secondary")
        return
    widgets.table(reports.behind_the_resolver(reports.resolver_table(run, found[0], measure)), "resolver")
    widgets.methods(of_combinations(run, found[:1], measure), "resolver-methods")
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
            cost = _cost(run, sum(tokens_to_transfer(run, others[source], request)))
            cost += f" {corpus_cost(others[source].corpus)}"
            job_widgets.button(
                "Apply them", request, title=f"Applying weights to {run.title}", cost=cost, type="secondary"
            )


def _in_full(run: Run, shown: list[Combination], measure: str) -> None:
    widgets.finding(reports.combination_finding(run, shown, measure))
    names = {name: name.replace("-", " ") for name in (*run.baselines, reports.BEST_HEAD)}
    baseline = address.tabs("Difference from", "baseline", names, label_visibility="visible")
    widgets.blocks(folds.of_combinations(run, shown, measure, baseline))


def _link_to_arrows(run: Run, shown: list[Combination]) -> None:
    with st.container(horizontal=True):
        for one in shown:
            label = f"Arrows: {reports.METHOD_NAMES[one.meta.method]}"
            widgets.link("passage", label, current.link(run, head=one.meta.key), icon="redo")


def _shared_errors(run: Run, combination: Combination) -> None:
    pairs = reports.shared_error_table(run, combination)
    widgets.finding(reports.shared_error_finding(pairs))
    left, right = st.columns(2, gap="medium")
    with left:
        widgets.chart(error_overlap(run, combination), "shared-errors")
    if pairs.rows:
        with right:
            widgets.table(pairs, "shared-error-pairs")
