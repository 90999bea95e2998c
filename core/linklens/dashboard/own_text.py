"""The Your text page: from typed words to mentions, and from mentions to links."""

from pathlib import Path

import streamlit as st

from linklens import settings
from linklens.corpora.prepare import count_anaphors
from linklens.corpora.proposals import MAX_TEXT_CHARACTERS
from linklens.dashboard import address, resolving, widgets
from linklens.dashboard.work import choosing, draft
from linklens.dashboard.work.desk import Desk, open_desk
from linklens.dashboard.work.form import NAME, State, read_text
from linklens.dashboard.work.forms import TEXT
from linklens.errors import LinklensError
from linklens.figures import arrows
from linklens.head import Head
from linklens.keys import digest
from linklens.models import short_name
from linklens.reports.edits import group_note, link_changes
from linklens.reports.own_labels import OwnLabels
from linklens.reports.table import Table
from linklens.store.runs import Run, list_runs, with_scores
from linklens.store.work import open_work
from linklens.studies.costs import CHARACTERS_A_TOKEN, run_cost
from linklens.studies.heads.linking import FillRequest
from linklens.studies.texts import MentionsRequest

_CHOICES = ("with", "by")


def show() -> None:
    desk = open_desk([TEXT])
    desk.remember(*_CHOICES)
    with st.sidebar:
        choosing.listing("Your texts", TEXT, desk.work, resets=(*_CHOICES, "score"))
        run, head = _model_and_head()
    desk.bar()
    text = desk.box("typed", "Text", lines=4)
    if typed := desk.upload("typed"):
        _offer_mentions(desk, run, text, typed)
    elif labels := _labels(desk.state):
        _links(desk, run, head, labels)


def _labels(state: State) -> OwnLabels | None:
    passage = draft.load(state.get("draft"))
    return OwnLabels(passage, state.get(NAME), read_text(state.get("resolved"))) if passage else None


def _model_and_head() -> tuple[Run, Head]:
    """For each model, the run with the most anaphors says which heads are best."""
    runs = sorted((run for run in list_runs() if not run.model.is_in_memory), key=lambda run: -run.anaphors)
    models = list(dict.fromkeys(run.model.name for run in runs))
    default = settings.SMALL_MODEL if settings.SMALL_MODEL in models else None
    model = address.choice("Model", "with", models, default=default, format_func=short_name, resets=["by"])
    run = next(with_scores(run for run in runs if run.model.name == model), None)
    if run is None:
        raise widgets.EndOfPage
    heads = {str(head): head for head in run.ranked_by("link_f1")}
    chosen = address.choice("Head, best first", "by", list(heads), format_func=lambda key: heads[key].label)
    widgets.note(f"Ranked by link F1 of {run.title}.")
    return run, heads[chosen]


def _offer_mentions(desk: Desk, run: Run, text: str, file: Path) -> None:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise LinklensError(
            f"This text has {len(text):,} characters, and this page takes {MAX_TEXT_CHARACTERS:,}. It is saved. "
            "Shorten it, or give it to `linklens resolve`, which takes whole books."
        )
    is_labelled = "draft" in desk.state
    resolving.pipeline_notice()
    left, right = st.columns(2, gap="medium")
    with left:
        about = (
            "Carry your labels over to these words." if is_labelled else "Mark the mentions, to group them yourself."
        )
        desk.button(
            "Take over the edit" if is_labelled else "Find mentions",
            MentionsRequest(file=file),
            title=f"Finding mentions in “{desk.title}”",
            cost=f"{about} This takes a few seconds, and downloads nothing.",
            key="job-mentions",
        )
    if text.strip():
        with right:
            about = f"Or let the model {'label them afresh' if is_labelled else 'group them into entities too'}."
            resolving.button(desk, run, text, file, about=about)


def _controls(desk: Desk, run: Run, labels: OwnLabels, *, has_links: bool) -> bool:
    """True if the links are to be scored. At first they are not, against groups that the heads helped to make."""
    passage = labels.passage

    def newest() -> OwnLabels:
        """An edit may have been made since the page was drawn, here or in another tab."""
        return _labels(open_work(desk.work.id, TEXT.kind).state) or labels

    if not has_links and passage.mentions:
        request = FillRequest(run=run.key, text=draft.path(desk.state["draft"]))
        cost = run_cost(run, len(passage.text) / CHARACTERS_A_TOKEN)
        desk.button("Draw the links", request, title=f"Linking “{desk.title}”", cost=cost)
    with st.container(horizontal=True, vertical_alignment="center"):
        scored = count_anaphors([passage]) > 0 and address.switch(
            "Score against my groups", "score", default=labels.resolved is None
        )
        name = labels.name or "labels"
        widgets.save_button(
            "Save labels (JSON Lines)", lambda: newest().as_json_lines(), f"{name}.jsonl", type="secondary"
        )
        widgets.save_button("↓ CoNLL", lambda: newest().as_conll(), f"{name}.conll")
    return scored


def _links(desk: Desk, run: Run, head: Head, labels: OwnLabels) -> None:
    passage = labels.passage
    now = draft.linked(run, head, passage)
    before = draft.load(desk.state.get("before"))
    resolved = resolving.result(labels)
    with st.container(gap="xsmall"):
        scored = _controls(desk, run, labels, has_links=now is not None)
    systems = [now] if now else []
    changed = []
    with st.container(gap="xsmall"):
        if now and before and (earlier := draft.linked(run, head, before)):
            changes = link_changes(before, (earlier["links"], earlier["weights"]), passage, now["links"], scored=scored)
            overlay = arrows.system("Before the edit", changes.links, changes.weights) | {"changed": list(changes.rows)}
            changed = list(changes.rows.values())
            systems += [overlay] if changed else []
            widgets.finding(changes.finding(head.label))
        if before and (groups := group_note(before, passage)):
            widgets.note(groups)
        if resolved:
            own_links = f" The colours are its groups, and the arrows {head.label}'s links alone." * bool(now)
            widgets.note(f"{resolved.source}.{own_links} Click a mention to correct its group.")
    source = f"{run.model_caption}, {run.options.dtype}; the user's own text"
    source += f". Groups: {resolved.source}" if resolved else " and mentions"
    data = arrows.view_data(passage, systems, source, scored=scored)
    widgets.editor(data, {"target": desk.target, "digest": digest(passage.text)})
    if not scored and not resolved:
        widgets.note(
            "With no groups the arrows are neutral and nothing is scored. "
            "Group the mentions of each entity to score them."
        )
    if now:
        widgets.save_button("↓ As a clickable page (HTML)", lambda: arrows.standalone_html(data), "your-text.html")
    if changed:
        widgets.table(Table(changed, f"{head.label}; {source}"), "changed-links")
    if resolved:
        resolving.show(resolved)
    if len(passage.mentions) > 1 and (file := draft.path(desk.state["draft"])):
        about = "Let the model group these mentions into entities."
        about += " That replaces the groups, and Undo brings them back." * bool(count_anaphors([passage]))
        resolving.button(desk, run, passage.text, file, about=about)
