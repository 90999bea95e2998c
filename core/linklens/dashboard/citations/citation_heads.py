"""Every head of a model as a ranker, and one head's attention over a paper."""

from collections.abc import Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens.citations.catalogue import DEFAULT_READER
from linklens.citations.xts import order_of
from linklens.corpora.public.scisumm import Topic
from linklens.dashboard import address, current, job_widgets, widgets
from linklens.dashboard.citations import choices, viewer
from linklens.dashboard.payloads import Shades
from linklens.figures.citation_heads import mrr_against_links, mrr_heatmap
from linklens.figures.head_grid import clicked_head
from linklens.head import Head
from linklens.reports import citation_heads as reports
from linklens.reports.citations import finding as ranker_finding
from linklens.reports.methods.citations import of_citation_heads
from linklens.store.citation_heads import SHADES, CitationHeads, as_shades
from linklens.store.citations import Ranking
from linklens.store.tasks import Task
from linklens.studies.citation_heads.reading import kept_attention
from linklens.studies.citation_heads.scoring import CitationHeadsRequest, ReadPaperRequest, current_citation_heads
from linklens.studies.citations.experiment import CitationsRequest, Results
from linklens.studies.costs import reading_cost
from linklens.studies.heads.leaders import run_on_novels

_ROWS = 10


def show(task: Task | None, results: Results, top: DeltaGenerator) -> None:
    found = results[choices.whole(results)]
    data = {one.meta.data for one in found.values()}
    fitting = [one for one in current_citation_heads() if one.meta.data in data]
    stored = {one.meta.key: one for one in sorted(fitting, key=lambda one: -len(one.mrr))}
    if stored:
        _of_one_model(task, results, stored, top)
    else:
        with top:
            widgets.finding("No model has read these papers yet.")
    if widgets.is_operator():
        with st.expander("Let another model read the papers", expanded=not stored):
            _offer_reading(task, len(task.topics()) if task else len(next(iter(found.values())).sizes))


def _of_one_model(
    task: Task | None, results: Results, stored: Mapping[str, CitationHeads], top: DeltaGenerator
) -> None:
    with st.container(horizontal=True):
        titles = {key: _title(one) for key, one in stored.items()}
        result = stored[choices.among("Model", "reader", titles, resets=["shade"])]
        width = choices.width()
        head = _choose_head(result, width)
    with top:
        widgets.answer(reports.answer(result, width))
    set_name = address.get("set") or ""
    found = results[set_name if set_name in results else choices.whole(results)]
    left, right = st.columns(2, gap="medium")
    with left:
        _charts(result, head, width)
    with right:
        scored_alike = [one for one in found.values() if one.meta.data == result.meta.data]
        if rows := viewer.rows_of(task, scored_alike[:1]):
            row = viewer.choose_citance(rows, {}, width)
            shades = _shading(task, result, head, row.topic, row.topic.citances.index(row.citance))
            viewer.draw(row, width, [], shades)
    _offer_curves(task, result, found)
    with st.expander("The best heads at every width"):
        widgets.note(f"{reports.HOW_A_HEAD_RANKS} {reports.finding(result, width)}")
        widgets.note(ranker_finding(found, width))
        table = reports.table(result, width)
        widgets.table(table.only(first=_ROWS), "citation-heads", saved=table)
        widgets.methods(of_citation_heads(result))


def _title(result: CitationHeads) -> str:
    meta = result.meta
    return f"{meta.model.title}, {meta.dtype}" + (f", first {meta.limit} papers" if meta.limit else "")


def _choose_head(result: CitationHeads, width: int) -> Head:
    """The best first."""
    heads = result.meta.model.every_head
    mrr = result.mrr[:, width]
    shown = set(result.shown.tolist())
    labels = {
        str(heads[n]): f"{heads[n].label} · MRR {mrr[n]:.2f}" + " · ● attention stored" * (n in shown)
        for n in order_of(mrr).tolist()
    }
    chosen = choices.among("Head", "shade", labels, default=str(heads[result.shown[0]]))
    return next(head for head in heads if str(head) == chosen)


def _charts(result: CitationHeads, head: Head, width: int) -> None:
    """One at a time, so that the paper is in view beside whichever is clicked."""
    novels = run_on_novels(result.meta.model.ref)
    if novels and address.get("against") == "1":
        figure = mrr_against_links(result, novels, width)
        widgets.chart(figure, "mrr-against-links", on_click=lambda point: address.put(shade=point["customdata"]))
    else:
        figure = mrr_heatmap(result, width, [head])
        widgets.chart(figure, "citation-heatmap", on_click=lambda point: address.put(shade=str(clicked_head(point))))
    if novels is None:
        widgets.note("Scan this model on litbank or bookcoref to set its heads' MRR against their coreference.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        address.switch("Against coreference", "against")
        widgets.link("passage", f"See {head.label} in a novel", current.link(novels, head=str(head)), icon="redo")
    widgets.note(reports.agreement_finding(result, novels, width))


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
        kept = f"Attention is stored only for the {len(result.shown)} best heads, which have a dot."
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
