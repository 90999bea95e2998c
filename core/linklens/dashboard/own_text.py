"""The Your text page: from typed words to mentions, and from mentions to links."""

from functools import partial

import streamlit as st

from linklens import settings
from linklens.corpora.editing import carry_mentions, is_edit
from linklens.corpora.formats import conll_writer, jsonl
from linklens.corpora.passage import Mention, Passage
from linklens.corpora.prepare import count_anaphors
from linklens.corpora.proposals import MAX_TEXT_CHARACTERS
from linklens.dashboard import address, draft, job_widgets, kept, resolving, widgets
from linklens.dashboard.saved_work import Desk
from linklens.figures import arrows
from linklens.head import Head
from linklens.models import short_name
from linklens.reports.edits import group_note, link_changes
from linklens.reports.passages import opening_words
from linklens.reports.table import Table
from linklens.store.runs import Run, list_runs, with_scores
from linklens.store.uploads import save_upload
from linklens.studies.costs import CHARACTERS_A_TOKEN, run_cost
from linklens.studies.heads.linking import FillRequest
from linklens.studies.texts import MentionsRequest

EXAMPLE = (
    "Hannah handed the violin to Marcus because he had the steadier hands. He tuned it while she searched the attic "
    "for the bow. When their grandmother heard the first note, she put down her book and listened."
)
# The labelled text; the last one before it whose links were drawn; words that have no mentions yet; and what
# the resolver made of it.
DESK = Desk("text", ("draft", "before", "typed", "resolved"))
_FILE = "text.txt"


def model_and_head() -> tuple[Run, Head]:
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


def labelled_text(run: Run, head: Head) -> Passage:
    """Ends the page if what is in the box has no mentions yet."""
    passage = draft.load(address.get("draft"))
    typed = kept.read_text(address.get("typed"))
    text = typed if typed is not None else passage.text if passage else EXAMPLE
    kept.text_area("Text", text, lambda new: _typed(new, text, passage), max_chars=MAX_TEXT_CHARACTERS, height=110)
    if passage and passage.text == text:
        return passage
    request = MentionsRequest(file=save_upload(_FILE, text.encode()))
    if answer := job_widgets.collect(request):
        old_text, old_mentions = (passage.text, passage.mentions) if passage else ("", ())
        mentions = carry_mentions(old_text, old_mentions, text, [(one.start, one.end) for one in answer[0]])
        last_drawn = address.get("draft" if draft.linked(run, head, passage) else "before")
        DESK.keep(opening_words(text), draft=draft.save(text, mentions), before=last_drawn, typed=None)
        st.rerun()
    label = "Take over the edit" if passage else "Find mentions"
    title = f"Finding mentions in “{opening_words(text)}”"
    resolving.pipeline_notice()
    left, right = st.columns(2, gap="medium")
    with left:
        cost = "Mark the mentions, to group them yourself. " * (not passage)
        job_widgets.button(label, request, title=title, cost=f"{cost}This takes a few seconds, and downloads nothing.")
    if text.strip() and not passage:
        with right:
            about = "Or let the model group them into entities too."
            keep = partial(DESK.keep, opening_words(text))
            resolving.button(run, text, request.file, keep, about=about, kind="secondary")
    raise widgets.EndOfPage


def _typed(new: str, shown: str, passage: Passage | None) -> None:
    typed = kept.save_text(_FILE, new)
    old = passage.text if passage else shown
    if not new.strip():  # on the way to other words; what was saved stays as it is
        address.put(typed=typed)
    elif address.get("draft") is address.get("typed") is None or is_edit(old, new):
        DESK.keep(opening_words(new), typed=None if passage and new == old else typed)
    else:
        DESK.keep(opening_words(new), afresh=True, typed=typed)
        widgets.say("This is a new text, so it starts with no labels. The last one is under “Your texts”.")


def _controls(run: Run, passage: Passage, *, has_links: bool, is_resolved: bool) -> bool:
    """True if the links are to be scored. At first they are not, against groups that the heads helped to make."""
    if not has_links and passage.mentions:
        request = FillRequest(run=run.key, text=draft.path(address.get("draft")))
        title = f"Linking “{opening_words(passage.text)}”"
        cost = run_cost(run, len(passage.text) / CHARACTERS_A_TOKEN)
        job_widgets.button("Draw the links", request, title=title, cost=cost)
    with st.container(horizontal=True, vertical_alignment="center"):
        scored = count_anaphors([passage]) > 0 and address.switch(
            "Score against my groups", "score", default=not is_resolved
        )
        widgets.save_button(
            "Save labels (JSON Lines)", lambda: jsonl.write([passage]), "labels.jsonl", type="secondary"
        )
        widgets.save_button("↓ CoNLL", lambda: conll_writer.write([passage]), "labels.conll")
    return scored


def links(run: Run, head: Head, passage: Passage) -> None:
    now = draft.linked(run, head, passage)
    before = draft.load(address.get("before"))
    resolved = resolving.result(passage)
    with st.container(gap="xsmall"):
        scored = _controls(run, passage, has_links=now is not None, is_resolved=resolved is not None)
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

    def keep_edit(mentions: list[Mention]) -> None:
        DESK.keep(opening_words(passage.text), draft=draft.save(passage.text, mentions))

    source = f"{run.model_caption}, {run.options.dtype}; the user's own text"
    source += f". Groups: {resolved.source}" if resolved else " and mentions"
    if resolved:
        own_links = f" The colours are its groups, and the arrows {head.label}'s links alone." * bool(now)
        widgets.note(f"{resolved.source}.{own_links} Click a mention to correct its group.")
    data = arrows.view_data(passage, systems, source, scored=scored)
    widgets.arrow_view(data, key="editor", on_edit=keep_edit)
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
    if len(passage.mentions) > 1 and (file := draft.path(address.get("draft"))):
        about = "Let the model group these mentions into entities."
        about += " That replaces the groups, and Back brings them back." * bool(count_anaphors([passage]))
        keep = partial(DESK.keep, opening_words(passage.text))
        resolving.button(run, passage.text, file, keep, about=about, kind="secondary")
