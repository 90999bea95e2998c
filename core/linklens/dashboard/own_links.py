"""The result on Your text: its opening answer, its arrows, and what can be saved of them."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens.corpora.editing import mentions_now
from linklens.corpora.passage import Passage
from linklens.corpora.prepare import count_anaphors
from linklens.dashboard import address, redrawing, resolving, widgets
from linklens.dashboard.work import draft
from linklens.dashboard.work.desk import Desk
from linklens.dashboard.work.form import NAME, State, read_text
from linklens.dashboard.work.forms import TEXT
from linklens.figures import arrows
from linklens.figures.view_data import SystemData
from linklens.head import Head
from linklens.keys import digest
from linklens.models import short_name
from linklens.reports import edits
from linklens.reports import resolving as resolved_reports
from linklens.reports.own_labels import OwnLabels
from linklens.reports.table import Table
from linklens.store.runs import Run
from linklens.store.work import open_work


def labels_in(state: State) -> OwnLabels | None:
    passage = draft.load(state.get("draft"))
    return OwnLabels(passage, state.get(NAME), read_text(state.get("resolved"))) if passage else None


def _controls(desk: Desk, labels: OwnLabels, head: Head) -> tuple[bool, bool]:
    """Whether links are drawn, and scored. After Resolve, not until a head is chosen: its links are not the groups."""

    def newest() -> OwnLabels:
        """An edit may have been made since the page was drawn, here or in another tab."""
        return labels_in(open_work(desk.work.id, TEXT.kind).state) or labels

    is_expected = address.get("by") is not None or desk.work.predates_history
    is_drawn = labels.resolved is None or address.switch(f"Arrows of {head.label}", "arrows", default=is_expected)
    scored = (
        is_drawn
        and count_anaphors([labels.passage]) > 0
        and address.switch("Score against my groups", "score", default=labels.resolved is None)
    )
    name = labels.name or "labels"
    widgets.save_button("Save labels (JSON Lines)", lambda: newest().as_json_lines(), f"{name}.jsonl", type="secondary")
    widgets.save_button("↓ CoNLL", lambda: newest().as_conll(), f"{name}.conll")
    return is_drawn, scored


def _stand_in(desk: Desk, run: Run, head: Head, passage: Passage) -> SystemData | None:
    """The links that were last drawn, over these mentions."""
    last = redrawing.last_linked(desk.work, run)
    earlier = draft.linked(run, head, last)
    if last is None or earlier is None:
        return None
    now = mentions_now(last, passage)
    carried = edits.carried_links(now, (earlier["links"], earlier["weights"]), len(passage.mentions))
    return arrows.system(f"{head.label} before the edit", *carried)


def _changes(
    run: Run, head: Head, before: Passage | None, passage: Passage, now: SystemData, *, scored: bool
) -> edits.LinkChanges | None:
    earlier = draft.linked(run, head, before)
    if before is None or earlier is None:
        return None
    return edits.link_changes(before, (earlier["links"], earlier["weights"]), passage, now["links"], scored=scored)


def show(desk: Desk, run: Run, head: Head, labels: OwnLabels, opening: DeltaGenerator, *, is_awaited: bool) -> None:
    """The answer goes into `opening`. While new links are awaited, the last ones stay."""
    passage = labels.passage
    view = st.container(key="text-view")
    controls = st.container(horizontal=True, vertical_alignment="center")
    with controls:
        is_drawn, scored = _controls(desk, labels, head)
        if labels.model and labels.model != run.model.public_name:
            widgets.facts(caution=f"Grouped by {short_name(labels.model)}, not the chosen model")
    now = draft.linked(run, head, passage) if is_drawn else None
    before = draft.load(desk.state.get("before"))
    changes = _changes(run, head, before, passage, now, scored=scored) if now else None
    resolved = resolving.result(labels)
    drawn = now or (_stand_in(desk, run, head, passage) if is_awaited and is_drawn else None)
    systems = [drawn] if drawn else []
    changed: list[dict[str, Any]] = list(changes.rows.values()) if changes else []
    if changes and changed:
        earlier = arrows.system("Before the edit", changes.links, changes.weights)
        systems.append(earlier | {"changed": list(changes.rows)})

    with opening:
        if drawn and is_awaited:
            widgets.answer("These links are from before your edit.")
        elif changes:
            widgets.answer(changes.finding(head.label, has_old_groups=labels.is_edited))
        elif resolved:
            widgets.answer(resolved_reports.answer(labels, resolved))
        elif now:
            widgets.answer(edits.links_finding(head.label, passage, now["links"], scored=scored))
        elif not passage.mentions:
            widgets.answer("No mention is marked. Select words to add one.")
        else:
            widgets.answer("The mentions are marked. Select words to add one, or click one to group or remove it.")

    source = f"{run.model_caption}, {run.options.dtype}; the user's own text"
    source += f". Groups: {resolved.source}" if resolved else " and mentions"
    source = resolved.source if resolved and not is_drawn else source
    data = arrows.view_data(passage, systems, source, scored=scored)
    if resolved:
        data["confidence"] = [row["confidence"] for row in resolved.rows]
    with view:
        widgets.editor(data, {"target": desk.target, "digest": digest(passage.text)})
    if now or resolved:
        with controls:
            widgets.save_button("↓ As a clickable page (HTML)", lambda: arrows.standalone_html(data), "your-text.html")
    _notes(head, passage, before, has_links=now is not None, is_resolved=resolved is not None)
    if changed:
        widgets.table(Table(changed, f"{head.label}; {source}"), "changed-links")
    if resolved:
        resolving.show(resolved, labels)


def _notes(head: Head, passage: Passage, before: Passage | None, *, has_links: bool, is_resolved: bool) -> None:
    said = [edits.group_note(before, passage) if before else ""]
    if is_resolved and has_links:
        said.append(f"The colours are the groups, and the arrows {head.label}'s links alone.")
    elif not is_resolved and not count_anaphors([passage]):
        said.append(
            "With no groups the arrows are neutral and nothing is scored. "
            "Group the mentions of each entity to score them."
        )
    if note := " ".join(filter(None, said)):
        widgets.note(note)
