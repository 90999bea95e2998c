"""The Passage page's buttons: getting the text and the links that are not stored, and saving those that are."""

from collections.abc import Sequence

import streamlit as st

from linklens.corpora.passage import Passage
from linklens.dashboard import current, job_widgets, passage_choice, widgets
from linklens.reports.links import clusters_as_conll, link_table
from linklens.reports.passage_answer import not_stored
from linklens.reports.passages import places
from linklens.store.attachments import Combination
from linklens.store.runs import Run, list_runs, with_scores
from linklens.studies.costs import run_cost
from linklens.studies.heads.linking import FillRequest
from linklens.studies.heads.systems import System, is_stored


def on_samples(run: Run) -> Run | None:
    return next(with_scores(one for one in list_runs() if one.corpus == "samples" and one.model == run.model), None)


def readable_run(run: Run) -> Run:
    """Without the corpus there is no text to draw on, so the same model's run on the samples stands in."""
    if current.has_text(run):
        return run
    samples = on_samples(run)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="stand-in"):
        instead = ", so this is a sample story" if samples else ""
        widgets.note(f"The text of {run.corpus} is not on this machine{instead}.")
        job_widgets.download_button(run.corpus)
    if not samples:
        raise widgets.EndOfPage
    return samples


def _compute_button(run: Run, passage: Passage) -> None:
    cost = run_cost(run, run.meta.passages[run.passage_index(passage.id)].tokens)
    request = FillRequest(run=run.key, passage=passage.id)
    title = f"Computing {places(run)[passage.id]} for {run.title}"
    job_widgets.button("Compute this passage", request, title=title, cost=cost)


def what_is_missing(run: Run, owner: Run, system: System) -> str:
    return f"{not_stored(run, owner, system)} Computing them keeps every head's links."


def offer_missing_links(run: Run, system: System, passage: Passage) -> None:
    _compute_button(run, passage)
    if isinstance(system, Combination):
        return
    if mapped := run.passages_holding(run.heads):
        passage_choice.offer_every_head(mapped)
    elif samples := on_samples(run):
        at_once = current.link(samples, head=str(system))
        widgets.link("passage", "Or see this head on a sample story at once", at_once, icon="redo")


def offer_exact_weights(run: Run, passage: Passage) -> None:
    with st.popover("This head's weights are coarse", type="tertiary"):
        widgets.note(
            "Its links are exact, but their weights are only within 19% of the true ones, and it has no runners-up."
        )
        if not job_widgets.is_running(FillRequest(run=run.key, passage=passage.id)):  # then it is in the sidebar
            _compute_button(run, passage)


def link_downloads(run: Run, passages: Sequence[Passage], head: System) -> None:
    """For every passage whose links are stored; the file says so if that is not all of them."""

    def stored() -> list[Passage]:
        return [one for one in passages if is_stored(run, head, one)]

    name = f"{head.meta.method}-{len(head.meta.heads)}" if isinstance(head, Combination) else str(head)
    widgets.save_csv("↓ Every link (CSV)", lambda: link_table(run, stored(), head), f"links-{name}")
    widgets.save_button("↓ Clusters (CoNLL)", lambda: clusters_as_conll(run, stored(), head), f"response-{name}.conll")
    widgets.save_button("↓ Key (CoNLL)", lambda: clusters_as_conll(run, stored(), None), "key.conll")
