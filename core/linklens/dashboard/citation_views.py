"""The views under the Citations page's curves."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import streamlit as st

from linklens import settings
from linklens.citations.catalogue import CHANCE, RANKERS
from linklens.corpora.scisumm import Citance, Topic, load_topics
from linklens.dashboard import address, job_widgets, widgets
from linklens.figures import citation_figures
from linklens.reports import citations as reports
from linklens.reports.passages import opening_words
from linklens.store.rankings import Ranking
from linklens.store.tasks import data_key
from linklens.studies.citations import Results

VIEWS = {
    "table": "Table",
    "pair": "Two rankers",
    "citances": "Read the citances",
    "data": "Data sets",
    "own": "Your scores",
}
_SHOWN_PICKS = 3
_EVERY_TOPIC = "all"


def glossary(names: Sequence[str]) -> None:
    with st.expander("What each ranker is"):
        for name in names:
            widgets.note(f"{name}: {RANKERS[name].description if name in RANKERS else 'Your own scores'}.")


def pair(found: Mapping[str, Ranking], width: int, colours: Mapping[str, str]) -> None:
    names = list(found)
    with st.container(horizontal=True):
        first = address.choice("Ranker", "first", names)
        second = address.choice("Against", "second", names, default="bm25" if "bm25" in names else names[-1])

    def read(leader: str, topic: str | None = None) -> None:
        address.put(view="citances", rankers=f"{first},{second}", order=leader, topic=topic, citance=None)

    widgets.finding(reports.pair_finding(found, first, second, width))
    widgets.chart(
        citation_figures.by_topic(found, first, second, width, colours),
        "by-topic",
        on_click=lambda bar: read(first if bar["y"] > 0 else second, bar["x"]),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        for leader in dict.fromkeys(name for name in (first, second) if name != CHANCE):
            st.button(widgets.literal(f"Read the citances where {leader} wins"), on_click=read, args=(leader,))
        widgets.note("Or click a bar for that topic's.")


def data(by_set: Results) -> None:
    any_ranker = {name: next(iter(found.values())) for name, found in by_set.items()}
    widgets.note(
        "As measured from the files: the paper's Tables 1 and 4. A triplet is a citance, a target and another sentence."
    )
    widgets.table(reports.set_table(any_ranker), "sets")
    widgets.table(reports.topic_table(any_ranker), "topics")


@lru_cache(maxsize=1)
def _topics(_folder: Path) -> list[Topic]:
    return load_topics(download=False)[0]


def citances(found: Mapping[str, Ranking], rankers: Sequence[str], width: int, colours: Mapping[str, str]) -> None:
    if not job_widgets.download_button("scisumm"):
        return
    topics = _topics(settings.data_dir())
    found = {name: result for name, result in found.items() if name != CHANCE and result.meta.data == data_key(topics)}
    if not found:
        widgets.warn(["The stored results are of other files than these. Run `linklens citations` again."])
        return
    by_id = {topic.id: topic for topic in topics}
    rows = [
        (topic, citance)
        for listed in next(iter(found.values())).meta.topics
        for topic in [by_id[listed.id]]
        for citance in topic.citances
    ]
    shown = [name for name in rankers if name in found] or list(found)[:1]
    with st.container(horizontal=True):
        orders = {"file": "As in the corpus"} | {
            name: f"Where {name} most beats the others shown" for name in shown if len(shown) > 1
        }
        order = address.choice("Order", "order", list(orders), format_func=orders.get, resets=["citance"], width=300)
        in_set = list(dict.fromkeys(topic.id for topic, _ in rows))
        only = address.choice("Topic", "topic", [_EVERY_TOPIC, *in_set], resets=["citance"], width=150)
        numbers = [number for number, (topic, _) in enumerate(rows) if only in (_EVERY_TOPIC, topic.id)]
        if order in found:
            lead = found[order].measures[0, :, width, 0] - sum(
                found[name].measures[0, :, width, 0] for name in shown
            ) / len(shown)
            numbers.sort(key=lambda number: -lead[number])
        listed = (rows[number][1] for number in numbers)
        labels = {citance.id: f"{citance.id} · {opening_words(citance.text, 110)}" for citance in listed}
        chosen = address.choice("Citance", "citance", list(labels), format_func=labels.get)
    address.complete(citance=chosen)  # so that it stays while the width changes the order
    number = [citance.id for _, citance in rows].index(chosen)
    _citance(*rows[number], {name: found[name] for name in shown}, number, width, colours)


def _citance(
    topic: Topic, citance: Citance, found: Mapping[str, Ranking], number: int, width: int, colours: Mapping[str, str]
) -> None:
    rankers, sentences = [], topic.paper.sentences
    for name, result in found.items():
        top = [pick for pick in result.picks[number, :_SHOWN_PICKS].tolist() if pick >= 0]
        picks = [[pick, str(rank), f"#{rank}: sentence {sentences[pick].sid}"] for rank, pick in enumerate(top, 1)]
        hit, among = reports.first_hit(result, number, citance.targets, width, len(sentences))
        mark = f"{hit}{'?' * (len(among) > 1)}"
        picks += [[index, mark, f"#{mark}: sentence {sentences[index].sid}"] for index in among if hit > _SHOWN_PICKS]
        summary = f"first hit at rank {hit}{', one of these' * (len(among) > 1)}" if hit else "no hit"
        summary += " (first seed)" * (len(result.measures) > 1)
        rankers.append({"name": name, "colour": colours[name], "picks": picks, "summary": summary})
    widgets.paper_view(
        id=citance.id,
        citance=citance.text,
        sentences=topic.paper.sentences,
        targets=citance.targets,
        width=width,
        rankers=rankers,
    )
