"""Paste a text, mark its mentions, and see how a model's best heads link them."""

import streamlit as st

from linklens import settings
from linklens.corpora import jsonl
from linklens.corpora.editing import carry_mentions
from linklens.corpora.prepare import count_anaphors
from linklens.corpora.proposals import MAX_TEXT_CHARACTERS
from linklens.dashboard import address, draft, job_widgets, widgets
from linklens.figures import arrows
from linklens.models import short_name
from linklens.reports.heads import head_view
from linklens.reports.table import Table
from linklens.store.runs import list_runs
from linklens.store.uploads import save_upload
from linklens.studies.linking import FillRequest
from linklens.studies.texts import MentionsRequest

EXAMPLE = (
    "Hannah handed the violin to Marcus because he had the steadier hands. He tuned it while she searched the attic "
    "for the bow. When their grandmother heard the first note, she put down her book and listened."
)

st.title("Links in your own text", anchor=False)
if not widgets.require_operator():
    st.stop()

# For each model, the run with the most anaphors says which heads are best.
runs = {run.model.name: run for run in sorted(list_runs(), key=lambda run: run.anaphors)}
with st.sidebar:
    default = settings.SMALL_MODEL if settings.SMALL_MODEL in runs else None
    run = runs[address.choice("Model", "with", list(runs), default=default, format_func=short_name, resets=["by"])]
    heads = {str(run.heads[index]): run.heads[index] for index in head_view(run, "link_f1").ranking}
    head = heads[address.choice("Head, best first", "by", list(heads), format_func=lambda key: heads[key].label)]
    widgets.note(f"Ranked by link F1 on {short_name(run.corpus)}.")

passage = draft.load(address.get("draft"))
st.session_state.setdefault("pasted", passage.text if passage else EXAMPLE)
text = st.text_area("Text", key="pasted", max_chars=MAX_TEXT_CHARACTERS, height=110).replace("\r\n", "\n")

if passage is None or passage.text != text:
    request = MentionsRequest(file=save_upload("text.txt", text.encode()))
    proposing = job_widgets.finished("proposing", request)
    if proposing is None:
        job_widgets.button("Find mentions" if passage is None else "Take over the edit", request, slot="proposing")
        st.stop()
    proposed = [(found.start, found.end) for found in proposing.answer(request)]
    old_text, old_mentions = (passage.text, passage.mentions) if passage else ("", ())
    edited = draft.save(text, carry_mentions(old_text, old_mentions, text, proposed))
    # The edit is compared with the last state of the text whose links were drawn.
    last_drawn = address.get("draft") if draft.linked(run, head, passage) else address.get("before")
    address.put(draft=edited, proposing=None, before=last_drawn)
    st.rerun()

now, labels = draft.linked(run, head, passage), jsonl.write([passage])
with st.container(horizontal=True, vertical_alignment="center"):
    if now is None and passage.mentions:
        with st.container():
            job_widgets.button("Draw the links", FillRequest(run=run.key, text=draft.path(str(address.get("draft")))))
    scored = count_anaphors([passage]) > 0 and address.switch("Score against my groups", "score", default=True)
    widgets.save_button("Save labels (JSON Lines)", lambda: labels, "labels.jsonl", type="secondary")

systems, changed = [now] if now else [], None
before = draft.load(address.get("before"))
if now and before and (earlier := draft.linked(run, head, before)):
    overlay, changed = draft.changes(before, earlier, passage, now)
    systems += [overlay] if changed else []
    widgets.finding(f"The edit changed {len(changed) or 'none'} of the links that {head.label} had made.")


def keep_edit() -> None:
    if passage is not None:
        address.put(draft=draft.save(passage.text, st.session_state["editor"]["mentions"]))


source = f"{run.model.name} @ {run.model.revision[:14]}, {run.options.dtype}; the user's own text and mentions"
data = arrows.view_data(passage, systems, source, scored=scored)
widgets.arrow_view(data | {"editable": True}, key="editor", on_mentions_change=keep_edit)
if not scored:
    widgets.note(
        "With no groups the arrows are neutral and nothing is scored. Group the mentions of each entity to score them."
    )
if now:
    widgets.save_button("↓ As a clickable page (HTML)", lambda: arrows.standalone_html(data), "your-text.html")
if changed:
    widgets.table(Table(changed, source), "changed-links")
