"""How well rankers find the sentences that a citation means, against the width of the target span."""

from functools import partial

import streamlit as st

from linklens.citations import printed
from linklens.citations.catalogue import CHANCE, RANKERS
from linklens.citations.task import POOLED
from linklens.citations.xts import WIDTHS
from linklens.dashboard import address, widgets
from linklens.dashboard.citations import citation_heads, labels, own_scores, viewer
from linklens.dashboard.citations.rankers import glossary, pair
from linklens.figures.citations import colours_of, curves, curves_key
from linklens.reports import citations as reports
from linklens.studies.citations.experiment import browse, with_pooled

USUAL = ("fusion", "bm25", "tfidf", "rsvm", "nn0", "nn1", "nn2", CHANCE)
VIEWS = {
    "table": "Table",
    "pair": "Two rankers",
    "citances": "Read the citances",
    "heads": "Heads",
    "data": "Data sets",
    "own": "Your scores",
}

st.title("Which sentences does a citation mean?", anchor=False)
task = labels.choose()
own_scores.take_result(task)
by_set = browse(task)
if not by_set:
    labels.offer_experiment(task)
    raise widgets.EndOfPage
results = with_pooled(by_set)
every_ranker = {name: one for found in results.values() for name, one in found.items()}
names = list(every_ranker)
own = [name for name, one in every_ranker.items() if one.meta.ranker not in RANKERS]
colours = colours_of(names)

summary = st.container()
rankers = address.choices(
    "Rankers",
    "rankers",
    names,
    default=[*USUAL, *(name for name, one in every_ranker.items() if one.meta.ranker == "attention"), *own],
    widget=st.pills,
    selection_mode="multi",
    format_func=widgets.literal,
    label_visibility="collapsed",
)
with st.container(horizontal=True):
    intervals = address.switch("95% intervals over topics", "intervals", default=True)
    paper = not task and address.switch("The paper's printed figures", "paper")
    stacked = address.switch("Two panels a row", "stacked", default="Mobi" in st.context.headers.get("User-Agent", ""))
draw = partial(curves, results, rankers, intervals=intervals, paper=paper)
# A phone stacks the panels by itself, which is not to show in the saved figure.
for_print = draw(columns=2 if address.get("stacked") == "1" else 4, legend_beside=True)
widgets.chart(draw(columns=2 if stacked else 4), "xts-curves", printed=for_print)
chosen = reports.of_rankers(results, rankers or names)
marks = curves_key([one for found in chosen.values() for one in found.values()], intervals, paper)
widgets.note(
    "At XTS ±n a sentence counts as right within n sentences of a target. Each topic is scored by a ranker that never "
    f"saw it. {marks} {printed.WHY_THEY_DIFFER if paper else ''}"
)

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    view = address.tabs("View", "view", VIEWS)
    set_name = address.choice("Set", "set", [POOLED, *by_set], resets=["citance", "topic"], width=150)
    width = int(
        address.choice(
            "XTS width",
            "width",
            [str(width) for width in WIDTHS],
            widget=st.select_slider,
            format_func="±{}".format,
            width=260,
        )
    )
found = results[set_name]
with summary:
    widgets.finding(reports.finding(found, width))
    for gain in reports.gain_from_attention(found, width):
        widgets.note(gain)
if absent := reports.absence_note(results, set_name, rankers):
    widgets.note(f"{absent} Choose that set to see it.")

if view == "table":
    if set_name in chosen:
        widgets.table(reports.width_table(chosen[set_name], width), "rankers")
    every_curve = reports.curve_table(chosen)
    widgets.save_button("↓ These curves (CSV)", lambda: every_curve.to_csv().encode("utf-8-sig"), "curves.csv")
    glossary(every_ranker)
elif view == "pair":
    pair(found, width, colours)
elif view == "citances":
    viewer.show(task, found, rankers, width, colours)
elif view == "heads":
    citation_heads.show(task, found, width, colours)
elif view == "data":
    labels.show(by_set)
else:
    own_scores.show(task, by_set, own)
