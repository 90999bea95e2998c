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
from linklens.store.rankings import Ranking
from linklens.store.uploads import save_upload
from linklens.studies.citations import CitationsRequest, Results, data_key

VIEWS = {
    "table": "Table",
    "pair": "Two rankers",
    "citances": "Read the citances",
    "data": "Data sets",
    "own": "Your scores",
}
_SHOWN_PICKS = 3


def glossary(names: Sequence[str]) -> None:
    with st.expander("What each ranker is"):
        for name in names:
            widgets.note(f"{name}: {RANKERS[name].description if name in RANKERS else 'Your own scores'}.")


def pair(found: Mapping[str, Ranking], width: int) -> None:
    names = list(found)
    with st.container(horizontal=True):
        first = address.choice("Ranker", "first", names)
        second = address.choice("Against", "second", names, default="bm25" if "bm25" in names else names[-1])
    widgets.finding(reports.pair_finding(found, first, second, width))
    widgets.chart(citation_figures.by_topic(found, first, second, width), "by-topic")


def data(by_set: Results) -> None:
    any_ranker = {name: next(iter(found.values())) for name, found in by_set.items()}
    widgets.note(
        "As measured from the files: the paper's Tables 1 and 4. A triplet is a citance, a target and another sentence."
    )
    widgets.table(reports.set_table(any_ranker), "sets")
    widgets.table(reports.topic_table(any_ranker), "topics")


def own_scores() -> None:
    widgets.note(
        "A TREC run file has CITANCE Q0 SID RANK SCORE TAG on each line, as in “C00-2123:1 Q0 179 1 0.93 my-ranker”. "
        "The command “linklens citation-task FOLDER” writes the citances and sentences under those ids. "
        "Your ranker is then drawn with the rest."
    )
    if widgets.require_operator() and (upload := st.file_uploader("TREC run file")):
        request = CitationsRequest(rankers=CHANCE, run_files=(save_upload(upload.name, upload.getvalue()),))
        job_widgets.button("Score it", request)
        if job := job_widgets.finished("job", request):
            widgets.warn(job.answer(request))


@lru_cache(maxsize=1)
def _topics(_folder: Path) -> list[Topic]:
    return load_topics(download=False)[0]


def citances(found: Mapping[str, Ranking], rankers: Sequence[str], width: int) -> None:
    if not job_widgets.download_button("scisumm", "Download CL-SciSumm (5 MB) to read its citances"):
        return
    topics = _topics(settings.data_dir())
    found = {name: result for name, result in found.items() if name != CHANCE and result.meta.data == data_key(topics)}
    if not found:
        widgets.warn(["The stored results are of other files than these. Run “linklens citations” again."])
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
        numbers = list(range(len(rows)))
        if order in found:
            lead = found[order].measures[0, :, width, 0] - sum(
                found[name].measures[0, :, width, 0] for name in shown
            ) / len(shown)
            numbers.sort(key=lambda number: -lead[number])
        labels = {rows[number][1].id: f"{rows[number][1].id} · {rows[number][1].text[:110]}" for number in numbers}
        chosen = address.choice("Citance", "citance", list(labels), format_func=labels.get)
    address.put(citance=chosen)  # so that it stays while the width changes the order
    number = [citance.id for _, citance in rows].index(chosen)
    _citance(*rows[number], {name: found[name] for name in shown}, number, width)


def _citance(topic: Topic, citance: Citance, found: Mapping[str, Ranking], number: int, width: int) -> None:
    rankers = []
    for name, result in found.items():
        picks = [pick for pick in result.picks[number].tolist() if pick >= 0]
        reciprocal = float(result.measures[0, number, width, 0])
        hit = round(1 / reciprocal) if reciprocal else 0
        ranks = [rank for rank in range(1, len(picks) + 1) if rank <= _SHOWN_PICKS or rank == hit]
        rankers.append(
            {
                "name": name,
                "colour": citation_figures.colour_of(name),
                "picks": [
                    [picks[rank - 1], rank, f"#{rank}: sentence {topic.paper.sentences[picks[rank - 1]].sid}"]
                    for rank in ranks
                ],
                "summary": (f"first hit at rank {hit}" if hit else "no hit")
                + (" (first seed)" if len(result.measures) > 1 else ""),
            }
        )
    widgets.paper_view(
        id=citance.id,
        citance=citance.text,
        sentences=topic.paper.sentences,
        targets=citance.targets,
        width=width,
        rankers=rankers,
    )
