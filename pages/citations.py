"""How well rankers find the sentences that a citation means, against the width of the target span."""

import streamlit as st

from linklens.citations import printed
from linklens.citations.catalogue import CHANCE, RANKERS
from linklens.citations.xts import WIDTHS
from linklens.dashboard import address, citation_views, job_widgets, widgets
from linklens.figures import citation_figures
from linklens.reports import citations as reports
from linklens.store.rankings import POOLED
from linklens.studies.citations import CitationsRequest, browse, with_pooled

USUAL = ("fusion", "bm25", "tfidf", "rsvm", "nn0", "nn1", "nn2", CHANCE)

st.title("Which sentences does a citation mean?", anchor=False)
by_set = browse()
if not by_set:
    job_widgets.button("Run the experiment", CitationsRequest())
    st.stop()
results = with_pooled(by_set)
names = list(dict.fromkeys(name for found in results.values() for name in found))
own = [name for name in names if name not in RANKERS]

summary = st.container()
rankers = address.choices(
    "Rankers",
    "rankers",
    names,
    default=[*USUAL, *own],
    widget=st.pills,
    selection_mode="multi",
    format_func=widgets.literal,
    label_visibility="collapsed",
)
with st.container(horizontal=True):
    intervals = address.switch("95% intervals over topics", "intervals", default=True)
    paper = address.switch("The paper's printed figures", "paper")
    stacked = address.switch("Two panels a row", "stacked", default="Mobi" in st.context.headers.get("User-Agent", ""))
figure = citation_figures.curves(results, rankers, intervals=intervals, paper=paper, columns=2 if stacked else 4)
widgets.chart(figure, "xts-curves")
widgets.note(
    "At XTS ±n a sentence counts as right within n sentences of a target. Each topic is scored by a ranker that never "
    "saw it. Whiskers span three seeds. "
    + (
        f"Dotted lines with crosses are as printed in the paper, not measured here. {printed.WHY_THEY_DIFFER}"
        if paper
        else ""
    )
)

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    view = address.choice(
        "View",
        "view",
        list(citation_views.VIEWS),
        widget=st.segmented_control,
        format_func=citation_views.VIEWS.get,
        label_visibility="collapsed",
    )
    set_name = address.choice("Set", "set", [POOLED, *by_set], resets=["citance"], width=150)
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

if view == "table":
    widgets.table(reports.width_table(found, width), "rankers")
    widgets.save_button(
        "↓ Every curve (CSV)", lambda: reports.curve_table(results).to_csv().encode("utf-8-sig"), "curves.csv"
    )
    citation_views.glossary(names)
elif view == "pair":
    citation_views.pair(found, width)
elif view == "citances":
    citation_views.citances(found, rankers, width)
elif view == "data":
    citation_views.data(by_set)
else:
    citation_views.own_scores()
