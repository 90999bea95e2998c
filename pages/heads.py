"""Which heads pick antecedents: the heatmap, and a profile of the selected head."""

import streamlit as st

from linklens.coreference.measures import is_correlation
from linklens.coreference.slices import SLICES
from linklens.dashboard import address, current, head_profile, widgets
from linklens.figures.head_grid import clicked_head
from linklens.figures.heads import heatmap
from linklens.reports.head_view import head_view
from linklens.reports.table import title_of

st.title("Which heads find antecedents?", anchor=False)
run = current.run()
summary = st.container(gap="xsmall")
left, right = st.columns([5, 3], gap="medium")

with left, st.container(horizontal=True):
    slices = head_profile.offered_slices(run)
    sliced = address.get("slice") in slices[1:]
    measures = ["link_f1"] if sliced else run.measures
    measure = address.choice(
        "Measure",
        "measure",
        measures,
        format_func=title_of,
        disabled=sliced,
        help="Slices are scored by link F1: clusters need all the links.",
    )
    names = {name: f"minus {name}" for name in run.baselines} | {"none": "absolute"}
    usual = "random" if address.get("slice") == "hard" else None  # the other two score 0 there by definition
    baseline = address.choice(
        "Baseline", "baseline", list(names), default=usual, format_func=names.get, disabled=is_correlation(measure)
    )
    slice_name = address.choice("Anaphors", "slice", slices, format_func=SLICES.get)
view = head_view(run, measure, None if baseline == "none" else baseline, slice_name)
head = current.head(run, view.best)
address.carry(head=str(head))

with summary:
    widgets.finding(view.finding())
    current.describe(run)
with left:
    widgets.chart(
        heatmap(view, [head]),
        "heatmap",
        on_click=lambda point: address.put(head=str(clicked_head(point))),
    )
    dots = f"A dot marks a head that {view.winning}. " if view.winners is not None and view.winners.any() else ""
    widgets.note(f"Click a cell to select its head. {dots}" + " ".join(run.notes[:3]))
with right:
    head_profile.selected(view, head)
    widgets.table(
        view.table.only("head", view.measure, "link_f1", "difference", "winner", first=8), "heads", saved=view.table
    )
    widgets.table(view.baseline_table(), "baselines")
    widgets.note(
        "Only anaphors link, which gives away the number of entities, so even a random link has a high CoNLL F1. "
        "Read it beside link F1. The rules baseline is English only."
    )

head_profile.details(view, head)
head_profile.prepare_slices(run, view.baseline)
