"""Two rankers, topic by topic."""

from collections.abc import Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens.citations.catalogue import CHANCE, full_name
from linklens.dashboard import address, widgets
from linklens.dashboard.citations import choices
from linklens.figures.citations import by_topic
from linklens.reports import citation_answers
from linklens.reports import citations as reports
from linklens.studies.citations.experiment import Results


def show(results: Results, colours: Mapping[str, str], top: DeltaGenerator) -> None:
    with st.container(horizontal=True):
        found = results[choices.set_name(results)]
        width = choices.width()
        names = list(found)
        clicked = address.get("ranker")
        first = choices.ranker("Ranker", "first", names, clicked if clicked in names else names[0])
        usual = "bm25" if "bm25" in names and first != "bm25" else names[-1]
        second = choices.ranker("Against", "second", names, usual, before="against ")
    with top:
        widgets.answer(citation_answers.pair(found, first, second, width))
    if first == second:
        return
    readable = [name for name in (first, second) if name != CHANCE]

    def read(leader: str, topic: str | None = None) -> None:
        leader, *others = sorted(readable, key=lambda name: name != leader)
        versus = others[0] if others else None
        address.put(view="citances", ranker=leader, versus=versus, order=leader, topic=topic, citance=None)

    widgets.chart(
        by_topic(found, first, second, width, colours),
        "by-topic",
        on_click=lambda bar: read(first if bar["y"] > 0 else second, bar["x"]),
    )
    widgets.note(f"{reports.pair_finding(found, first, second, width)} Click a bar to read that topic's citances.")
    with st.container(horizontal=True):
        for leader in readable:
            label = widgets.literal(f"Read the citances where {full_name(leader)} wins")
            st.button(label, on_click=read, args=(leader,))
