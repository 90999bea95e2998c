"""One citance at a time, over its paper, with the rankers' picks or a head's attention."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import streamlit as st

from linklens import settings
from linklens.citations.catalogue import CHANCE
from linklens.corpora.public.scisumm import Citance, Topic, load_topics
from linklens.dashboard import address, job_widgets, widgets
from linklens.dashboard.payloads import RankedSentence, RankerPicks, Shades
from linklens.reports import citations as reports
from linklens.reports.passages import opening_words
from linklens.store.citations import Ranking
from linklens.store.tasks import Task, data_key

_SHOWN_PICKS = 3
_EVERY_TOPIC = "all"

# For a topic and one of its citances, what the paper view needs to shade the sentences.
Shading = Callable[[Topic, int], Shades | None]


@lru_cache(maxsize=2)
def _topics(_folder: Path, task: Task | None) -> list[Topic]:
    return task.topics() if task else load_topics(download=False)[0]


def show(
    task: Task | None,
    found: Mapping[str, Ranking],
    rankers: Sequence[str],
    width: int,
    colours: Mapping[str, str],
    shading: Shading | None = None,
) -> None:
    if not task and not job_widgets.download_button("scisumm"):
        return
    topics = _topics(settings.data_dir(), task)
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
    topic, citance = rows[number]
    widgets.paper_view(
        id=citance.id,
        citance=citance.text,
        sentences=topic.paper.sentences,
        targets=citance.targets,
        width=width,
        rankers=_picks(topic, citance, {name: found[name] for name in shown}, number, width, colours),
        attention=shading(topic, topic.citances.index(citance)) if shading else None,
    )


def _picks(
    topic: Topic, citance: Citance, found: Mapping[str, Ranking], number: int, width: int, colours: Mapping[str, str]
) -> list[RankerPicks]:
    rankers: list[RankerPicks] = []
    sentences = topic.paper.sentences

    def ranked(place: int, rank: str) -> RankedSentence:
        return RankedSentence(place, rank, f"#{rank}: sentence {sentences[place].sid}")

    for name, result in found.items():
        top = [pick for pick in result.picks[number, :_SHOWN_PICKS].tolist() if pick >= 0]
        picks = [ranked(pick, str(rank)) for rank, pick in enumerate(top, 1)]
        hit, among = reports.first_hit(result, number, citance.targets, width, len(sentences))
        mark = f"{hit}{'?' * (len(among) > 1)}"
        picks += [ranked(index, mark) for index in among if hit > _SHOWN_PICKS]
        summary = f"first hit at rank {hit}{', one of these' * (len(among) > 1)}" if hit else "no hit"
        summary += " (first seed)" * (len(result.measures) > 1)
        rankers.append({"name": name, "colour": colours[name], "picks": picks, "summary": summary})
    return rankers
