"""The three views of the Findings page. Each reads stored results, and offers a job for what is not stored."""

from typing import Any

import numpy as np
import streamlit as st

from linklens.coreference.links import Head, parse_heads, write_heads
from linklens.coreference.measures import is_correlation
from linklens.dashboard import address, current, job_widgets, widgets
from linklens.figures import head_figures, study_figures
from linklens.models import short_name
from linklens.reports import ablations, comparison
from linklens.reports import combinations as reports
from linklens.reports.heads import head_view
from linklens.reports.table import title_of
from linklens.store.attachments import Combination, read_ablations
from linklens.store.links import Detail
from linklens.store.runs import Run, list_runs
from linklens.studies.ablate import MODES, TOKENS_AFTER, AblateRequest
from linklens.studies.combine import ALL_METHODS, CombineRequest, held_out_on, stored_combinations
from linklens.studies.scan import ScanRequest

_TOP = 5
_CURVE_UP_TO = 16


def _measure(run: Run) -> str:
    offered = [name for name in run.measures if not is_correlation(name)]
    return address.choice("Measure", "measure", offered, format_func=title_of)


def _picked(run: Run, measure: str = "conll_f1") -> list[Head]:
    """Heads chosen in a list or by clicking the heatmap."""
    labels = {str(head): head.label for head in run.ranked_heads}
    picked = address.choices(
        "Heads",
        "picked",
        list(labels),
        format_func=labels.get,
        placeholder="The top five. Choose others here, or click the heatmap",
    )

    def toggle(point: dict[str, Any]) -> None:
        head = f"{round(point['x'])}.{round(point['y'])}"
        address.put(picked=",".join([one for one in picked if one != head] if head in picked else [*picked, head]))

    heads = parse_heads(picked)
    widgets.chart(
        head_figures.heatmap(head_view(run, measure), heads or run.ranked_heads[:_TOP], height=400),
        "pick-heads",
        on_click=toggle,
    )
    return heads


def _needs_model(run: Run, heads: list[Head]) -> None:
    if run.link_store.find(run.input_keys[0], heads, Detail.ROUNDED) is None:
        widgets.note(
            f"Some of these heads' runners-up are not stored, so this first runs {run.model.name} over the passages."
        )


def combine(run: Run) -> None:
    summary = st.container(gap="xsmall")
    left, right = st.columns(2, gap="medium")
    with left:
        measure = _measure(run)
    with right:
        heads = _picked(run, measure)
    stored = stored_combinations(run)
    top = min(_TOP, len(run.heads))
    shown = [
        one
        for one in stored
        if (one.meta.top is None and set(one.meta.heads) == set(heads) if heads else one.meta.top == top)
    ]
    with summary:
        missing = "These heads have not been combined yet."
        widgets.finding(reports.combination_finding(run, shown, measure) if shown else missing)
        current.describe(run)
        if not shown:
            _needs_model(run, heads or run.ranked_heads[:top])
            request = CombineRequest(
                scan=ScanRequest(run=run.key), method=ALL_METHODS, heads=write_heads(heads), top=top
            )
            job_widgets.button("Combine them", request)
    with left:
        if len({one.meta.top for one in stored if one.meta.top}) > 1:
            widgets.chart(study_figures.combination_curve(run, stored, measure), "combination-curve")
        else:
            _needs_model(run, run.ranked_heads[:_CURVE_UP_TO])
            request = CombineRequest(scan=ScanRequest(run=run.key), curve=True, top=min(_CURVE_UP_TO, len(run.heads)))
            job_widgets.button("Draw score against number of heads", request, slot="curve", type="secondary")
    if shown:
        _combination_details(run, shown, measure)


def _combination_details(run: Run, shown: list[Combination], measure: str) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("Three ways to combine", anchor=False)
        baseline = address.choice(
            "Difference from",
            "baseline",
            [*run.baselines, reports.BEST_HEAD],
            widget=st.segmented_control,
            format_func=lambda name: name.replace("-", " "),
        )
        widgets.table(reports.combination_table(run, shown, measure, baseline), "combinations")
        widgets.note(
            f"The difference is in {reports.difference_title(run, measure, baseline)}. The oracle takes a right link "
            "whenever any head has one, so it is a ceiling on their first choices and not a system; learned also "
            "weighs runners-up, and with few heads can pass it. Max and learned see no answer: their "
            f"top heads (by CoNLL F1) and weights are chosen on {held_out_on(run)}."
        )
        with st.container(horizontal=True):
            for one in shown:
                st.page_link(
                    "pages/passage.py",
                    label=f"Arrows of {one.meta.method}",
                    icon=":material/redo:",
                    query_params=current.link(run, head=one.meta.key),
                )
    with right:
        st.subheader("Which heads make the same errors?", anchor=False)
        pairs = reports.shared_error_table(run, shown[0])
        widgets.finding(reports.shared_error_finding(pairs))
        widgets.chart(study_figures.error_overlap(run, shown[0]), "shared-errors")
        if pairs.rows:
            with st.expander("Every pair, with counts"):
                widgets.table(pairs, "shared-error-pairs")


def ablate(run: Run) -> None:
    stored = {
        one.meta.key: one
        for one in sorted(read_ablations(run), key=lambda one: one.meta.provenance.created, reverse=True)
    }
    summary = st.container(gap="xsmall")
    if stored:
        ablation = stored[
            address.choice(
                "Ablation", "ablation", list(stored), format_func=lambda key: ablations.ablation_title(stored[key])
            )
        ]
        for column, kind in zip(st.columns(2, gap="medium"), ("loss", "link_f1"), strict=True):
            with column:
                widgets.chart(study_figures.ablation_effects(run, ablation, kind), f"ablation-{kind}")
        widgets.table(ablations.ablation_table(run, ablation), "ablation")
        widgets.note(
            "Excess is the chosen heads' change minus that of random heads from the same layers; its interval "
            f"resamples passages and draws. “Just after” is the {TOKENS_AFTER} tokens after an anaphor. "
            "Later heads are those above the lowest layer switched off."
        )
    with summary:
        widgets.finding(
            ablations.ablation_finding(ablation) if stored else "No head of this run has been switched off yet."
        )
        current.describe(run)
    st.subheader("Switch heads off", anchor=False)
    left, right = st.columns(2, gap="medium")
    with right:
        heads = _picked(run) or run.ranked_heads[:_TOP]
    with left:
        total = len(run.ids)
        mode = st.radio("Replace their output by", MODES, horizontal=True)
        sample = st.number_input("Passages", 1, total, min(10, total))
        draws = st.number_input("Draws of random heads", 2, 100, 5)
        widgets.note(f"This runs {run.model.name} up to {sample * (draws + 2)} times.")
        request = AblateRequest(
            scan=ScanRequest(run=run.key), heads=write_heads(heads), mode=mode, sample=sample, draws=draws
        )
        job_widgets.button("Switch them off", request, slot="ablating")


def compare(run: Run) -> None:
    others = [one for one in list_runs() if one.key != run.key]
    summary = st.container(gap="xsmall")
    peers = {one.key: one for one in others if comparison.same_passages(run, one)}
    names = dict(zip(peers, comparison.run_names([*peers.values(), run]), strict=False))
    left, right = st.columns([4, 1])
    with left:
        chosen = address.choices(
            "Other models on the same passages", "with", list(peers), default=list(peers)[:3], format_func=names.get
        )
    with right:
        measure = _measure(run)
    runs = [run, *(peers[key] for key in chosen)]
    with summary:
        alone = (
            "Choose another model to compare."
            if peers
            else "No other model has been scored on exactly these passages; the Runs page can start one."
        )
        widgets.finding(comparison.comparison_finding(runs, measure) if chosen else alone)
        current.describe(run)
    if chosen:
        _models(runs, measure)
    elsewhere = {one.key: one for one in others if one.model == run.model and one.corpus != run.corpus}
    if elsewhere:
        st.subheader("Do the same heads lead on another corpus?", anchor=False)
        sentence = st.container()
        keys = sorted(elsewhere, key=lambda key: -len(elsewhere[key].ids))
        labels = {key: f"{short_name(one.corpus)} ({len(one.ids)} passages)" for key, one in elsewhere.items()}
        other = elsewhere[address.choice("Other corpus", "elsewhere", keys, format_func=labels.get, width=340)]
        with sentence:
            widgets.finding(comparison.agreement(run, other, measure)["finding"])
        left, right = st.columns(2, gap="medium")
        with left:
            widgets.chart(study_figures.across_corpora(run, other, measure), "across-corpora")
        with right:
            widgets.table(comparison.leader_table(run, other, measure), "leaders")


def _models(runs: list[Run], measure: str) -> None:
    views = [head_view(run, measure) for run in runs]
    values = np.concatenate([head_figures.shown_values(view) for view in views])
    for column, view, name in zip(st.columns(len(runs)), views, comparison.run_names(runs), strict=True):
        with column:
            widgets.facts(name)
            figure = head_figures.heatmap(view, [view.best], limits=(values.min(), values.max()), height=380)
            widgets.chart(figure, f"heatmap-{view.run.key}")
    widgets.chart(study_figures.by_depth(runs, measure), "by-depth")
    widgets.table(comparison.comparison_table(runs, measure), "models")
    widgets.note(
        "The heatmaps share one scale. "
        "“Held out” chooses the head on other books; the difference is from the first model."
    )
    pair = current.link(runs[0], head=str(views[0].best), versus=f"{runs[1].key}:{views[1].best}")
    st.page_link(
        "pages/passage.py",
        label="See the first two models' best heads on one passage",
        icon=":material/redo:",
        query_params=pair,
    )
