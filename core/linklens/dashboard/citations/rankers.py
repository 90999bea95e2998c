"""What each ranker is, and two of them topic by topic."""

from collections.abc import Mapping

import streamlit as st

from linklens.citations.catalogue import CHANCE, RANKERS
from linklens.dashboard import address, widgets
from linklens.figures.citations import by_topic
from linklens.models import short_name
from linklens.reports import citations as reports
from linklens.store.citations import Ranking


def glossary(rankings: Mapping[str, Ranking]) -> None:
    with st.expander("What each ranker is"):
        for name, one in rankings.items():
            entry = None if one.meta.file else RANKERS.get(one.meta.ranker)
            reader = one.meta.reader
            read_by = f" ({short_name(reader.name)})" if reader else ""
            widgets.note(f"{name}: {entry.description if entry else 'Your own scores'}{read_by}.")


def pair(found: Mapping[str, Ranking], width: int, colours: Mapping[str, str]) -> None:
    names = list(found)
    with st.container(horizontal=True):
        first = address.choice("Ranker", "first", names)
        second = address.choice("Against", "second", names, default="bm25" if "bm25" in names else names[-1])

    def read(leader: str, topic: str | None = None) -> None:
        address.put(view="citances", rankers=f"{first},{second}", order=leader, topic=topic, citance=None)

    widgets.finding(reports.pair_finding(found, first, second, width))
    widgets.chart(
        by_topic(found, first, second, width, colours),
        "by-topic",
        on_click=lambda bar: read(first if bar["y"] > 0 else second, bar["x"]),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        for leader in dict.fromkeys(name for name in (first, second) if name != CHANCE):
            st.button(widgets.literal(f"Read the citances where {leader} wins"), on_click=read, args=(leader,))
        widgets.note("Or click a bar for that topic's.")
