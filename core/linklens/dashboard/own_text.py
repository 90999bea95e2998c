"""The Your text page: from typed words to mentions, and from mentions to links."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from linklens import settings
from linklens.corpora.passage import Passage
from linklens.corpora.prepare import count_anaphors
from linklens.corpora.proposals import MAX_TEXT_CHARACTERS
from linklens.dashboard import address, job_widgets, own_links, redrawing, resolving, widgets
from linklens.dashboard.work import choosing, draft
from linklens.dashboard.work.desk import Desk, open_desk
from linklens.dashboard.work.forms import TEXT
from linklens.errors import LinklensError
from linklens.head import Head
from linklens.models import short_name
from linklens.store.runs import Run, list_runs, with_scores
from linklens.studies.downloads import encoder_download
from linklens.studies.heads.redrawing import RedrawRequest
from linklens.studies.resolving.finding import MentionsRequest

_CHOICES = ("with", "by", "things", "arrows")


def show() -> None:
    desk = open_desk([TEXT])
    desk.remember(*_CHOICES)
    with st.sidebar:
        choosing.listing("Your texts", TEXT, desk.work, resets=(*_CHOICES, "score"))
        run, head = _model_and_head(settings.SMALL_MODEL if desk.work.predates_history else settings.TEXT_MODEL)
        address.switch("Things too", "things", help="Also mark “the violin” and “it”. These are found less reliably.")
    desk = redrawing.follow(desk, run)
    # The same places in every state, so that the arrows stay where they are while new ones are computed.
    opening = st.container(key="text-opening", horizontal=True, vertical_alignment="center")
    desk.bar()
    text = desk.box("typed", "Text", lines=4)
    buttons = st.container(key="text-buttons")
    request = redrawing.needed(desk, run)
    job = redrawing.under_way(desk.work) if request else None
    typed = desk.upload("typed")
    labels = own_links.labels_in(desk.state)
    with buttons:
        if typed and not job:
            _offer_mentions(desk, run, text, typed, request)
        elif labels and request and not job:
            _offer_links(desk, run, labels.passage, request)
    if labels and (job or not typed):
        own_links.show(desk, run, head, labels, opening, is_awaited=job is not None)
        if request is None and resolving.is_behind(labels) and resolving.is_quick(run, text):
            with opening:
                _offer_to_resolve(desk, run, labels.passage, resolving.button_to_catch_up)
        elif request is None:
            _offer_to_resolve(desk, run, labels.passage)
    if job:  # where its button was, unless that would push arrows from under the pointer
        with opening if redrawing.last_linked(desk.work, run) else buttons:
            job_widgets.status(job)


def _model_and_head(usual: str) -> tuple[Run, Head]:
    """For each model, the run with the most anaphors says which heads are best."""
    runs = sorted((run for run in list_runs() if not run.model.is_in_memory), key=lambda run: -run.anaphors)
    models = list(dict.fromkeys(run.model.name for run in runs))
    default = usual if usual in models else None
    model = address.choice("Model", "with", models, default=default, format_func=short_name, resets=["by"])
    run = next(with_scores(run for run in runs if run.model.name == model), None)
    if run is None:
        raise widgets.EndOfPage
    heads = {str(head): head for head in run.ranked_by("link_f1")}
    chosen = address.choice("Head, best first", "by", list(heads), format_func=lambda key: heads[key].label)
    widgets.note(f"Ranked by link F1 of {run.title}.")
    return run, heads[chosen]


def _offer_mentions(desk: Desk, run: Run, text: str, file: Path, redraw: RedrawRequest | None) -> None:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise LinklensError(
            f"This text has {len(text):,} characters, and this page takes {MAX_TEXT_CHARACTERS:,}. It is saved. "
            "Shorten it, or give it to `linklens resolve`, which takes whole books."
        )
    is_labelled = "draft" in desk.state
    if resolving.wants_things():
        resolving.pipeline_notice()
    left, right = st.columns(2, gap="medium")
    with left:
        if redraw:
            redrawing.button(desk, run, redraw)
        elif text.strip():
            about = "Let the model label these words afresh." if is_labelled else "Let the model find who is who."
            resolving.button(desk, run, text, file, about=about, is_main=not is_labelled)
    with right:
        about = "carry your labels over to these words" if is_labelled else "mark the mentions, to group them yourself"
        desk.button(
            "Take over the edit" if is_labelled else "Find mentions",
            MentionsRequest(file=file, all_mentions=resolving.wants_things()),
            title=f"Finding mentions in “{desk.title}”",
            cost=f"Or just {about}. {encoder_download() or 'This takes seconds, and downloads nothing.'}",
            key="job-mentions",
            is_cost_beneath=True,
            type="primary" if is_labelled and not redraw else "secondary",
        )


def _offer_links(desk: Desk, run: Run, passage: Passage, request: RedrawRequest) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        redrawing.button(desk, run, request)
    with right:
        _offer_to_resolve(desk, run, passage)


def _offer_to_resolve(desk: Desk, run: Run, passage: Passage, button: Callable[..., None] = resolving.button) -> None:
    if len(passage.mentions) > 1 and (file := draft.path(desk.state["draft"])):
        about = "Let the model group these mentions into entities."
        about += " That replaces the groups, and Undo brings them back." * bool(count_anaphors([passage]))
        button(desk, run, passage.text, file, about=about)
