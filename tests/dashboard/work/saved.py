"""Putting work into the store, and reading it back."""

from dashboard.work.plain_model import State, groups_of
from linklens.dashboard.work import draft
from linklens.dashboard.work.desk import Desk
from linklens.dashboard.work.forms import TEXT
from linklens.store.work import new_work_id, open_work

STORY = "Ada met Bo, and she thanked him."
MENTIONS = [(0, 3, 0), (8, 10, 1), (16, 19, 2), (28, 31, 3)]


def saved_work(form, change):
    work = open_work(new_work_id(), form.kind)
    Desk(form, work).change("Made", change)
    return open_work(work.id, form.kind)


def labelled_text(text=STORY, mentions=MENTIONS):
    return saved_work(TEXT, lambda _: {"draft": draft.save(text, mentions)})


def state_of(fields):
    passage = draft.load(fields.get("draft"))
    labels = (passage.text, groups_of(passage.mentions)) if passage else (None, frozenset())
    return State(TEXT.words(fields, "typed"), *labels, fields.get("name", ""))
