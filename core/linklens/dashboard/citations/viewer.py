"""One citance at a time, over its paper, with the rankers' picks or a head's attention."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens import settings
from linklens.citations.catalogue import CHANCE, full_name
from linklens.corpora.public.scisumm import Citance, Topic, load_topics
from linklens.dashboard import address, job_widgets, widgets
from linklens.dashboard.citations import choices
from linklens.dashboard.paper.stepping import step_through
from linklens.dashboard.payloads import RankedSentence, RankerPicks, Shades
from linklens.reports import citation_answers
from linklens.reports import citations as reports
from linklens.reports.passages import opening_words
from linklens.store.citations import Ranking
from linklens.store.tasks import Task, data_key
from linklens.studies.citations.experiment import Results

_SHOWN_PICKS = 3
_EVERY_TOPIC = "all"
_OTHER_FILES = "The stored results are of other files than these. Run `linklens citations` again."


@dataclass(frozen=True)
class Row:
    number: int  # in a ranking's arrays
    topic: Topic
    citance: Citance

    def first_hit(self, ranking: Ranking, width: int) -> tuple[int, list[int]]:
        return reports.first_hit(ranking, self.number, self.citance.targets, width, len(self.topic.paper.sentences))


@lru_cache(maxsize=1)
def _public_topics(_folder: Path) -> list[Topic]:
    return load_topics(download=False)[0]


def rows_of(task: Task | None, rankings: Sequence[Ranking]) -> list[Row]:
    """The citances that these were scored on. With none, the page says why."""
    if not task and not job_widgets.download_button("scisumm"):
        return []
    topics = task.topics() if task else _public_topics(settings.data_dir())
    if {one.meta.data for one in rankings} != {data_key(topics)}:
        widgets.warn([_OTHER_FILES])
        return []
    by_id = {topic.id: topic for topic in topics}
    listed = [(by_id[one.id], citance) for one in rankings[0].meta.topics for citance in by_id[one.id].citances]
    return [Row(number, topic, citance) for number, (topic, citance) in enumerate(listed)]


def show(task: Task | None, results: Results, colours: Mapping[str, str], top: DeltaGenerator) -> None:
    with st.container(horizontal=True):
        found = results[choices.set_name(results)]
        width = choices.width()
        shown = {name: found[name] for name in _choose_rankers(found, width)}
    rows = rows_of(task, list(shown.values()))
    if not rows:
        with top:
            widgets.answer(citation_answers.best_ranker(found, width))
        return
    row = choose_citance(rows, shown, width)
    name, ranking = next(iter(shown.items()))
    with top:
        widgets.answer(citation_answers.citance(name, row.first_hit(ranking, width)[0], width))
    draw(row, width, [_picks(row, one, width, colours) for one in shown.values()])


def _choose_rankers(found: Mapping[str, Ranking], width: int) -> list[str]:
    """One or two, though an address may list more."""
    names = reports.best_first(found, width)
    is_chosen = address.get("ranker") in names or address.get("versus") is not None
    listed = [] if is_chosen else [name for name in choices.listed(names) or [] if name != CHANCE]
    usual = [*(listed or names[:1]), ""]
    first = choices.ranker("Ranker", "ranker", [name for name in found if name != CHANCE], usual[0])
    second = choices.ranker(
        "Against", "versus", ["", *(name for name in names if name != first)], usual[1], before="against "
    )
    return [name for name in (first, second, *listed[2:]) if name]


def choose_citance(rows: Sequence[Row], shown: Mapping[str, Ranking], width: int) -> Row:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        steps = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
        in_set = list(dict.fromkeys(row.topic.id for row in rows))
        with st.popover("Filter", type="tertiary"):
            only = address.choice("Topic", "topic", [_EVERY_TOPIC, *in_set], resets=["citance"])
            rows = _in_order([row for row in rows if only in (_EVERY_TOPIC, row.topic.id)], shown, width)
        by_id = {row.citance.id: row for row in rows}
        labels = {
            citance: f"{place} of {len(rows)} · {citance} · {opening_words(row.citance.text, 90)}"
            for place, (citance, row) in enumerate(by_id.items(), start=1)
        }
        with steps:
            chosen = step_through(labels)
    address.complete(citance=chosen)  # so that it stays while the width changes the order
    return by_id[chosen]


def _in_order(rows: list[Row], shown: Mapping[str, Ranking], width: int) -> list[Row]:
    if len(shown) < 2:
        return rows
    orders = {"file": "As in the corpus"} | {name: f"Where {full_name(name)} wins most" for name in shown}
    order = address.choice("Order", "order", list(orders), format_func=orders.get, resets=["citance"])
    if order not in shown:
        return rows
    scores = {name: one.reciprocal_ranks[0, :, width] for name, one in shown.items()}
    lead = scores[order] - sum(scores.values()) / len(scores)
    return sorted(rows, key=lambda row: -lead[row.number])


def draw(row: Row, width: int, rankers: list[RankerPicks], attention: Shades | None = None) -> None:
    widgets.paper_view(
        id=row.citance.id,
        citance=row.citance.text,
        sentences=row.topic.paper.sentences,
        targets=row.citance.targets,
        width=width,
        rankers=rankers,
        attention=attention,
    )


def _picks(row: Row, ranking: Ranking, width: int, colours: Mapping[str, str]) -> RankerPicks:
    def ranked(place: int, rank: str) -> RankedSentence:
        return RankedSentence(place, rank, f"#{rank} {opening_words(row.topic.paper.sentences[place].text, 90)}")

    top = [pick for pick in ranking.picks[row.number, :_SHOWN_PICKS].tolist() if pick >= 0]
    picks = [ranked(pick, str(rank)) for rank, pick in enumerate(top, 1)]
    hit, among = row.first_hit(ranking, width)
    mark = f"{hit}{'?' * (len(among) > 1)}"
    picks += [ranked(index, mark) for index in among if hit > _SHOWN_PICKS]
    summary = f"first hit at rank {hit}{', one of these' * (len(among) > 1)}" if hit else "no hit"
    summary += " (first seed)" * (len(ranking.measures) > 1)
    return {"name": full_name(ranking.name), "colour": colours[ranking.name], "picks": picks, "summary": summary}
