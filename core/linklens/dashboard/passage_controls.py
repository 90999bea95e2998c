"""The Passage page's choices: which links, against which others, and what to do where they are not stored."""

from collections.abc import Sequence
from functools import lru_cache

import streamlit as st

from linklens.corpora.passage import Passage
from linklens.dashboard import address, current, job_widgets, passage_choice, widgets
from linklens.figures import arrows
from linklens.head import list_heads, parse_head
from linklens.reports.head_view import head_view
from linklens.reports.links import clusters_as_conll, link_table
from linklens.reports.passages import places
from linklens.reports.table import title_of
from linklens.store.attachments import Combination
from linklens.store.runs import Run, list_runs, with_scores
from linklens.studies.costs import run_cost
from linklens.studies.heads.combination import stored_combinations
from linklens.studies.heads.linking import FillRequest
from linklens.studies.heads.systems import Rival, System, heads_behind, is_stored

_RIVALS_A_RUN = 10


def on_samples(run: Run) -> Run | None:
    return next(with_scores(one for one in list_runs() if one.corpus == "samples" and one.model == run.model), None)


def readable_run(run: Run) -> Run:
    """Without the corpus there is no text to draw on, so the same model's run on the samples stands in."""
    if current.has_text(run):
        return run
    samples = on_samples(run)
    with st.container(horizontal=True, vertical_alignment="center"):
        instead = ", so this is a sample story, and the scores on this page are on the samples" if samples else ""
        widgets.note(f"The text of {run.corpus} is not on this machine{instead}.")
        job_widgets.download_button(run.corpus)
    if not samples:
        raise widgets.EndOfPage
    return samples


@lru_cache(maxsize=16)
def _head_labels(run: Run, measure: str) -> dict[str, str]:
    view = head_view(run, measure)
    return {str(head): f"{head.label} · {title_of(measure)} {view.value(head):.3f}" for head in run.ranked_by(measure)}


def system(run: Run) -> System:
    """A combination is named in the address by its key, in place of a head."""
    with st.sidebar:
        measure = current.ranking()
    combinations = {
        one.meta.key: one
        for one in stored_combinations(run)
        if one.meta.top is None
        or (one.meta.top, one.meta.ranked_by) == (5, measure)
        or one.meta.key == address.get("head")
    }
    heads = list(_head_labels(run, measure).items())
    if address.get("head") not in combinations:
        address.complete(head=str(current.head(run, parse_head(heads[0][0]))))
    labels = dict([*heads[:5], *((key, one.title) for key, one in combinations.items()), *heads[5:]])
    title = "Head" if run.corpus == address.get("corpus") else f"Head, scored on {run.corpus}"
    chosen = address.choice(title, "head", list(labels), format_func=labels.get)
    return combinations.get(chosen) or parse_head(chosen)


def rival(run: Run, passage: Passage) -> Rival | None:
    """Any other head of this run, or a leading head of another model that scored the same passage."""
    runs = {one.key: one for one in list_runs()}
    others = with_scores(one for one in runs.values() if one.key != run.key and passage.key in one.passage_keys)
    options: dict[str, Rival] = {str(head): (run, head) for head in run.ranked_heads[:_RIVALS_A_RUN]}
    options |= {f"{one.key}:{head}": (one, head) for one in others for head in one.ranked_heads[:_RIVALS_A_RUN]}
    options |= {str(head): (run, head) for head in run.ranked_heads}
    # Where a sample story stands in, the head asked for comes from its model's run on the samples.
    asked_run, _, asked_head = (address.get("versus") or "").rpartition(":")
    lacks_passage = asked_run in runs and passage.key not in runs[asked_run].passage_keys
    if lacks_passage and (stand_in := on_samples(runs[asked_run])) and passage.key in stand_in.passage_keys:
        options.pop(f"{stand_in.key}:{asked_head}", None)
        options |= {f"{asked_run}:{head}": (stand_in, head) for head in stand_in.heads if str(head) == asked_head}

    def label(key: str) -> str:
        return arrows.head_name(run, *options[key]) if key in options else "Nothing"

    return options.get(address.choice("Compare with", "versus", ["none", *options], format_func=label))


def _compute_button(run: Run, passage: Passage) -> None:
    cost = run_cost(run, run.meta.passages[run.passage_index(passage.id)].tokens)
    request = FillRequest(run=run.key, passage=passage.id)
    title = f"Computing {places(run)[passage.id]} for {run.title}"
    job_widgets.button("Compute this passage", request, title=title, cost=cost)


def offer_missing_links(run: Run, system: System, passage: Passage) -> None:
    kind = "runners-up and exact weights" if isinstance(system, Combination) else "links"
    widgets.finding(
        f"The {kind} of {list_heads(heads_behind(run, system, passage))} on this passage are not stored. "
        "Computing them keeps every head's links."
    )
    _compute_button(run, passage)
    if isinstance(system, Combination):
        return
    if run.passages_holding(run.heads):
        passage_choice.offer_every_head(run)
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
    widgets.save_button(
        "↓ Every link (CSV)", lambda: link_table(run, stored(), head).to_csv().encode("utf-8-sig"), f"links-{name}.csv"
    )
    widgets.save_button("↓ Clusters (CoNLL)", lambda: clusters_as_conll(run, stored(), head), f"response-{name}.conll")
    widgets.save_button("↓ Key (CoNLL)", lambda: clusters_as_conll(run, stored(), None), "key.conll")
