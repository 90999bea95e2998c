"""One model on two corpora, or in two languages."""

import streamlit as st

from linklens.dashboard import address, current, picking, widgets
from linklens.figures.comparison import across_corpora
from linklens.models import short_name
from linklens.reports.agreement import Agreement, question
from linklens.reports.methods.heads import of_comparison
from linklens.store.runs import Run, list_runs


def _choose(run: Run, elsewhere: list[Run]) -> Run:
    def order(one: Run) -> tuple[bool, bool, int]:
        return one.language.code == run.language.code, one.has_conditions, -len(one.ids)

    runs = {one.key: one for one in sorted(elsewhere, key=order)}
    labels = {key: f"{short_name(one.corpus)} ({len(one.ids)} passages)" for key, one in runs.items()}
    return runs[address.choice("Other corpus", "elsewhere", list(runs), format_func=labels.get)]


def show_below(run: Run, elsewhere: list[Run], measure: str, slice_name: str) -> None:
    opening = st.container()
    left, right = widgets.chart_and_side()
    with right:
        other = _choose(run, elsewhere)
        both = Agreement.of(run, other, measure, slice_name)
        widgets.table(both.table(), "leaders")
    with opening:
        st.subheader(question(run, other), anchor=False)
        widgets.finding(both.finding())
    with left:
        widgets.chart(across_corpora(both), "across-corpora")


def show_alone(run: Run, elsewhere: list[Run]) -> None:
    opening = st.container()
    left, right = widgets.chart_and_side()
    with st.container(horizontal=True):
        other = _choose(run, elsewhere)
        slice_name = current.anaphors(run, [name for name in run.filled_slices if name in other.filled_slices])
        both = Agreement.of(run, other, picking.counted_measure(run, slice_name), slice_name)
    table = both.table()
    with opening:
        st.title(question(run, other), anchor=False)
        widgets.answer(both.answer())
    with left:
        widgets.chart(across_corpora(both), "across-corpora")
    with right:
        widgets.table(table.only("head", "rank_here", "rank_there", "string_matcher"), "leaders", saved=table)
        best = both.leaders[0]
        widgets.link("passage", f"See the links of {best.label}", current.link(run, head=str(best)), icon="redo")
    current.describe(run)
    with widgets.in_full():
        widgets.finding(both.finding())
        widgets.note("Corpora differ in genre and in what counts as a mention, and not in their language alone.")
        widgets.table(table, "leaders-in-full")
        widgets.methods(of_comparison([run, other], both.here.measure, slice_name))


def link_to_languages(run: Run) -> None:
    """To this model's runs in two languages, or else to another's."""
    runs = list_runs()
    in_english = {one.model for one in runs if one.language.is_english}
    found = [one for one in runs if one.model in in_english and not one.language.is_english]
    if other := min(found, key=lambda one: (one.model != run.model, -len(one.ids)), default=None):
        where = current.link(other, view="compare")
        widgets.link("findings", "Do the same heads lead in another language?", where, icon="translate")
