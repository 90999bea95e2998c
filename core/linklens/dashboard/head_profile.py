"""The Heads page's account of the selected head and of the run."""

import streamlit as st

from linklens.coreference.kinds import KINDS_OF_HEAD
from linklens.coreference.measures import is_correlation
from linklens.dashboard import address, current, job_widgets, picking, widgets
from linklens.figures.head_grid import clicked_head
from linklens.figures.heads import by_layer, by_slice, calibration, kind_heatmap
from linklens.head import Head
from linklens.reports import heads as reports
from linklens.reports.comparison import PAPER_NOTE, paper_table
from linklens.reports.head_view import HeadView, head_view, interval_note, usual_baseline_on
from linklens.reports.kinds import HOW_MEASURED, kind_profile, kinds_finding, kinds_table
from linklens.reports.language import on_slices, why_not_offered
from linklens.reports.table import Table, title_of
from linklens.store.runs import Run
from linklens.studies.costs import run_cost
from linklens.studies.heads.kinds import stored_kinds
from linklens.studies.heads.kinds_request import KindsRequest
from linklens.studies.heads.scanning import ScanRequest
from linklens.studies.heads.slicing import can_add_slices

_DETAILS = {
    "layers": "By layer",
    "slices": "By slice",
    "habits": "What kind of head?",
    "paper": "Beside the paper",
    "run": "About this run",
}


def _offered_slices(run: Run) -> list[str]:
    """Those that hold an anaphor or are asked for, and those that the stored links can add."""
    addable = run.lacks["slice"] if can_add_slices(run) and current.has_text(run) else []
    asked = {address.get("slice")} & set(run.slices)
    return [name for name in run.every_slice if name in ("all", *run.filled_slices, *addable, *asked)]


def _offered_baselines(run: Run) -> list[str]:
    """An older run gets same-string from its text."""
    has_it = "same-string" not in run.lacks.get("system", ()) or current.has_text(run)
    return list(dict.fromkeys([*run.baselines, *["same-string"] * has_it]))


def choose_view(run: Run) -> HeadView:
    with st.container(horizontal=True):
        slice_name = current.anaphors(run, _offered_slices(run))
        measure = picking.measure(run.measures, slice_name)
        names = {name: f"minus {name}" for name in _offered_baselines(run)} | {"none": "absolute"}
        usual = usual_baseline_on(run, slice_name)
        baseline = address.choice(
            "Baseline", "baseline", list(names), default=usual, format_func=names.get, disabled=is_correlation(measure)
        )
    if why := why_not_offered(run.language):
        widgets.note(why)
    return head_view(run, measure, None if baseline == "none" else baseline, slice_name)


def selected(view: HeadView, head: Head) -> None:
    run = view.run
    rank = view.ranking.tolist().index(run.index(head)) + 1
    with st.container(border=True, gap="xsmall", key="selected-head"):
        widgets.finding(f"{head.label}: {title_of(view.measure)} {view.value(head):.3f}, rank {rank}")
        where = current.link(
            run,
            head=str(head),
            passage=_passage_for(view, head),
            rank="link_f1" if view.measure == "link_f1" else None,
        )
        label = "See its links" if view.slice == "all" else "See its links on this slice"
        widgets.link("passage", label, where, icon="redo", primary=True)


def _passage_for(view: HeadView, head: Head) -> str | None:
    """The one last read, if it has this head's links. For a slice the Passage page finds a better one."""
    last_read = address.get("passage")
    return last_read if view.slice == "all" and last_read in view.run.passages_holding([head]) else None


def details(view: HeadView, head: Head) -> None:
    # The paper's figures are on English novels.
    offered = {name: title for name, title in _DETAILS.items() if name != "paper" or view.run.language.is_english}
    shown = address.optional_tabs("Details", "details", offered)
    if shown == "layers":
        widgets.chart(by_layer(view), "by-layer")
    elif shown == "slices":
        _slices(view, head)
    elif shown == "habits":
        _habits(view, head)
        _kinds(view.run, head)
    elif shown == "paper":
        widgets.finding(PAPER_NOTE)
        widgets.table(paper_table(view.run), "beside-the-paper")
    elif shown == "run":
        _about(view)


def _slices(view: HeadView, head: Head) -> None:
    baseline = view.baseline or view.run.usual_baseline
    table = reports.slice_table(view.run, head, baseline)
    if not table.rows:
        return
    best, worst = (pick(table.rows, key=lambda row: row["link_f1"]) for pick in (max, min))
    widgets.finding(
        f"{head.label} does best on “{best['slice']}” (link F1 {best['link_f1']:.3f}) "
        f"and worst on “{worst['slice']}” ({worst['link_f1']:.3f})."
    )
    left, right = st.columns(2, gap="medium")
    with left:
        widgets.chart(by_slice(table, baseline), "by-slice")
    with right:
        widgets.table(table, "slices")
    widgets.note(
        "Choose a slice under “Anaphors” above for its heatmap and a way to its examples. "
        f"{interval_note(table.rows)} {on_slices(view.run.language)}"
    )


def _kinds(run: Run, head: Head) -> None:
    st.subheader("On random tokens", anchor=False)
    if (kinds := stored_kinds(run)) is None:
        widgets.note(HOW_MEASURED)
        request = KindsRequest(scan=ScanRequest(run=run.key))
        title = f"Kinds of head of {run.model_title}"
        job_widgets.button("Measure the kinds of head", request, title=title, cost=run_cost(run, 800), type="secondary")
        return
    scores = ", ".join(
        f"{row['kind'].lower()} {row['this_head']:.2f} (rank {row['rank']})"
        for row in kind_profile(run, kinds, head).rows
    )
    widgets.finding(f"{head.label} scores: {scores}.")
    for column, kind in zip(st.columns(len(KINDS_OF_HEAD)), KINDS_OF_HEAD, strict=True):
        with column:
            figure = kind_heatmap(run, kinds, kind, [head])
            widgets.chart(figure, kind, on_click=lambda point: address.put(head=str(clicked_head(point))))
    widgets.note(f"{HOW_MEASURED} {kinds_finding(run, kinds)}")
    widgets.save_button("↓ Every head's kinds (CSV)", lambda: kinds_table(run, kinds).to_csv(), "kinds.csv")


def _habits(view: HeadView, head: Head) -> None:
    run = view.run
    widgets.finding(reports.habit_finding(run, head, view.slice))
    left, right = st.columns(2, gap="medium")
    with left:
        widgets.table(reports.habit_table(run, head, view.slice), "habits")
    with right:
        if not (by_weight := reports.calibration_table(run, head, view.slice)).rows:
            widgets.note(reports.UNKNOWN_BY_WEIGHT)
            return
        widgets.chart(calibration(by_weight), "accuracy-by-weight")
        plain, weighted = (head_view(run, name).value(head) for name in ("spearman", "spearman_weighted"))
        over = (
            "every mention with a candidate, first mentions too"
            if view.slice == "all"
            else run.slice_in_words(view.slice)
        )
        widgets.note(
            f"Bars cover {over}. Over all mentions, weight and being right correlate at {plain:.2f} "
            f"(Spearman), or {weighted:.2f} weighted by distance."
        )


def _about(view: HeadView) -> None:
    run = view.run
    widgets.note(run.caption)
    widgets.note(", ".join(f"{name}: {value}" for name, value in run.meta.provenance))
    for text in run.notes:
        widgets.note(text)
    widgets.save_button(
        "↓ Every measure of every head (CSV)", lambda: reports.all_heads_table(run).to_csv(), "all-heads.csv"
    )
    if run.meta.dropped:
        widgets.table(
            Table([{"dropped": name, "because": why} for name, why in run.meta.dropped.items()], run.caption),
            "dropped",
        )
