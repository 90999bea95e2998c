"""Every head of a model as a ranker, and one head's attention over a paper."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from linklens.citations.catalogue import DEFAULT_READER
from linklens.citations.xts import order_of
from linklens.corpora.public.scisumm import Topic
from linklens.dashboard import address, current, job_widgets, widgets
from linklens.dashboard.citations import viewer
from linklens.dashboard.payloads import Shades
from linklens.figures.citation_heads import mrr_against_links, mrr_heatmap
from linklens.figures.head_grid import clicked_head
from linklens.head import Head
from linklens.reports import citation_heads as reports
from linklens.store.citation_heads import SHADES, CitationHeads, as_shades
from linklens.store.citations import Ranking
from linklens.store.tasks import Task
from linklens.studies.citation_heads.reading import kept_attention
from linklens.studies.citation_heads.scoring import CitationHeadsRequest, ReadPaperRequest, current_citation_heads
from linklens.studies.citations.experiment import CitationsRequest
from linklens.studies.costs import reading_cost
from linklens.studies.heads.leaders import run_on_novels

_ROWS = 10


def show(task: Task | None, found: Mapping[str, Ranking], width: int, colours: Mapping[str, str]) -> None:
    data = {one.meta.data for one in found.values()}
    fitting = [one for one in current_citation_heads() if one.meta.data in data]
    stored = {one.meta.key: one for one in sorted(fitting, key=lambda one: -len(one.mrr))}
    if stored:
        summary = st.container(gap="xsmall")
        with st.container(horizontal=True):
            key = address.choice(
                "Model", "reader", list(stored), format_func=lambda key: _title(stored[key]), resets=["shade"]
            )
            result = stored[key]
            heads = {
                str(head): head for n in order_of(result.mrr[:, width]) for head in [result.meta.model.every_head[n]]
            }
            usual = str(result.meta.model.every_head[result.shown[0]])
            head = heads[
                address.choice("Head", "shade", list(heads), default=usual, format_func=lambda one: heads[one].label)
            ]
        _charts(result, head, width, summary)
        _offer_curves(task, result, found)
        own = [name for name, one in found.items() if one.meta.reader == result.meta.model.ref]
        viewer.show(task, found, own[:1], width, colours, partial(_shading, task, result, head))
        with st.expander("The best heads at every width"):
            table = reports.table(result, width)
            widgets.table(table.only(first=_ROWS), "citation-heads", saved=table)
    else:
        widgets.finding("No model has read these papers yet.")
    if widgets.is_operator():
        with st.expander("Let another model read the papers", expanded=not stored):
            _offer_reading(task, sum(len(one.sizes) for one in list(found.values())[:1]))


def _title(result: CitationHeads) -> str:
    meta = result.meta
    return f"{meta.model.title}, {meta.dtype}" + (f", first {meta.limit} papers" if meta.limit else "")


def _charts(result: CitationHeads, head: Head, width: int, summary: Any) -> None:
    novels = run_on_novels(result.meta.model.ref)
    with summary:
        widgets.finding(reports.finding(result, width))
        agreement = reports.agreement_finding(result, novels, width) if novels else ""
        widgets.note(f"{reports.HOW_A_HEAD_RANKS} {agreement} Click a head to see its attention over a paper.")
    left, right = st.columns(2, gap="medium")
    with left:
        figure = mrr_heatmap(result, width, [head])
        widgets.chart(figure, "citation-heatmap", on_click=lambda point: address.put(shade=str(clicked_head(point))))
    with right:
        if novels is None:
            widgets.note("Scan this model on litbank or bookcoref to set its heads' MRR against their coreference.")
            return
        figure = mrr_against_links(result, novels, width)
        widgets.chart(figure, "mrr-against-links", on_click=lambda point: address.put(shade=point["customdata"]))
        widgets.link("passage", f"See {head.label} in a novel", current.link(novels, head=str(head)), icon="redo")


def _offer_curves(task: Task | None, result: CitationHeads, found: Mapping[str, Ranking]) -> None:
    meta = result.meta
    is_drawn = any(one.meta.reader and one.meta.reader.name == meta.model.name for one in found.values())
    if not (is_drawn or meta.limit) and len(meta.topics) > 1:
        request = CitationsRequest(
            rankers="attention,fusion-attention",
            task=task.folder if task else None,
            model=meta.model.name,
            dtype=meta.dtype,
        )
        cost = "The papers are read already, so this takes a few minutes."
        title = f"Ranking with {meta.model.title}"
        job_widgets.button("Add this model to the curves", request, title=title, cost=cost, type="secondary")


def _shading(task: Task | None, result: CitationHeads, head: Head, topic: Topic, citance: int) -> Shades | None:
    meta = result.meta
    index = meta.model.every_head.index(head)
    shades = result.shades_of(index, topic.id)
    if shades is None and (attention := kept_attention(meta.model.ref, meta.dtype, topic)) is not None:
        shades = as_shades(attention[index])
    if shades is None:
        request = ReadPaperRequest(
            model=meta.model.ref, dtype=meta.dtype, topic=topic.id, task=task.folder if task else None
        )
        kept = f"Only the {len(result.shown)} best heads' attention is kept with this result."
        cost = f"{kept} {reading_cost(meta.model, meta.dtype, topic)}"
        job_widgets.button("Read this paper, for every head", request, title=f"Reading {topic.id}", cost=cost)
        return None
    return {"name": head.label, "shades": (shades[citance] / SHADES).round(2).tolist()}


def _offer_reading(task: Task | None, papers: int) -> None:
    model = address.text("A decoder: a Hugging Face id or a folder", "other_reader", default=DEFAULT_READER)
    cost = (
        f"The model is downloaded if it is not here. One of 360M parameters takes about a minute a paper on one core, "
        f"and the set shown has {papers}. A stopped job goes on from the last paper."
    )
    request = CitationHeadsRequest(model=model, task=task.folder if task else None)
    job_widgets.button("Score every head", request, title=f"Reading the papers with {model}", cost=cost)
