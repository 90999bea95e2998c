"""Applying what was done in a browser to the newest version of a piece of work, once, or saying why not."""

from dataclasses import dataclass

from linklens.corpora.editing import regrouped
from linklens.dashboard.payloads import HistoryAction, MentionsAction, WordsAction
from linklens.dashboard.work import draft
from linklens.dashboard.work.form import NAME, Form, Step, changed, cleaned
from linklens.dashboard.work.forms import FORMS
from linklens.errors import DamagedFileError, LinklensError
from linklens.keys import digest
from linklens.reports.passages import opening_words
from linklens.store import history
from linklens.store.locks import changing_work
from linklens.store.schema import Work
from linklens.store.work import WorkShelf, open_work, save_change
from linklens.studies.texts import own_passage

Action = WordsAction | MentionsAction | HistoryAction
_EDITS = {"add": "Add", "remove": "Remove", "move": "Move", "group": "Group", "ungroup": "Ungroup"}


@dataclass(frozen=True)
class Outcome:
    work: str  # where it went, which is another piece of work if it began one
    note: str = ""
    is_warning: bool = False  # it was refused, or did not go where it was meant to


class _Refused(Exception):
    pass


def apply(action: Action) -> Outcome:
    """Raises only if it cannot be written, and is then to be tried again."""
    form = FORMS[action["form"]]
    with changing_work():
        if WorkShelf().is_own(_offshoot(action)):
            return Outcome(_offshoot(action))
        try:
            work = _opened(form, action)
            if action["id"] in work.actions:
                return Outcome(work.id)
            if action["type"] == "words":
                return _type(form, work, action)
            if not work.versions:
                raise _Refused(f"this {form.noun} has been deleted." if action["seen"] else "nothing is saved yet.")
            return _save(_edit(form, work, action) if action["type"] == "mentions" else _travel(work, action), action)
        except _Refused as refusal:
            return Outcome(action["work"], f"{_name(action)} was not applied: {refusal}", is_warning=True)


def _offshoot(action: Action) -> str:
    """The id of the piece of work that an action begins, if it does."""
    return digest("work", action["id"])


def _name(action: Action) -> str:
    if action["type"] == "mentions":
        return f"“{_EDITS[action['edit']]}”"
    return "The new name" if action["type"] == "words" else f"“{action['type'].title()}”"


def _opened(form: Form, action: Action) -> Work:
    try:
        return open_work(action["work"], form.kind)
    except DamagedFileError as error:
        if action["type"] != "words" or action["field"] == NAME:
            raise _Refused(str(error)) from error
        return Work(id=_offshoot(action), kind=form.kind)


def _save(work: Work, action: Action, note: str = "", *, is_warning: bool = False) -> Outcome:
    save_change(work, action["id"])
    return Outcome(work.id, note, is_warning)


def _type(form: Form, work: Work, action: WordsAction) -> Outcome:
    """Words are never refused. Where they would write over something, they begin another piece of work."""
    field = action["field"]
    words = cleaned(action["words"])
    now = form.words(work.state, field)
    if field == NAME and action["seen"] and not work.versions:
        raise _Refused(f"this {form.noun} has been deleted.")
    if words == now:
        return _save(work, action) if work.versions else Outcome(work.id)
    step = Step(form.step_name(field, words), form.with_words(work.state, field, words))
    other = Work(id=_offshoot(action), kind=form.kind, choices=work.choices)
    if action["seen"] and not work.versions:
        note = f"This {form.noun} had been deleted elsewhere. The words in the box are saved as a new one."
        return _save(form.after(other, step), action, note, is_warning=True)
    if field != NAME and work.versions and now != cleaned(action["over"]):
        copy = Step("Typing", form.with_words(step.state, NAME, f"{work.title} (copy)"))
        note = f"This {form.noun} had been changed in another tab. That is kept, and your words are saved in a copy."
        return _save(form.after(other, copy), action, note, is_warning=True)
    if not form.is_other_work(work.state, field, words):
        return _save(form.after(form.begun(work), step), action)
    if not now.strip():  # it was emptied only on the way to the new words
        save_change(history.undo(work))
    note = f"This is a new {form.noun}, so it starts with no labels. The last one is in the sidebar's list."
    return _save(form.after(other, Step("Typing", form.with_words({}, field, words))), action, note)


def _edit(form: Form, work: Work, action: MentionsAction) -> Work:
    passage = draft.load(work.state.get("draft"))
    if passage is None or digest(passage.text) != action["text"]:
        raise _Refused("the text had been changed meanwhile. This is its newest version.")
    mentions = regrouped(passage.mentions, action["edit"], action["spans"])
    if mentions is None:
        raise _Refused("that mention had been removed meanwhile. This is the newest version.")
    try:
        own_passage(passage.text, mentions)
    except LinklensError as error:
        raise _Refused(str(error)) from error
    between = " to " if action["edit"] == "move" else " with "
    named = between.join(f"“{opening_words(passage.text[start:end])}”" for start, end in action["spans"])
    state = changed(work.state, draft=draft.save(passage.text, mentions))
    return work if state == work.state else form.after(work, Step(f"{_EDITS[action['edit']]} {named}", state))


def _travel(work: Work, action: HistoryAction) -> Work:
    if action["type"] == "restore":
        if not 0 <= action.get("version", -1) < len(work.versions):
            raise _Refused("there is no such version.")
        version = work.versions[action["version"]]
        return history.with_version(work, f"Restore version {action['version'] + 1}", version.title, version.state, ())
    tab = action["id"].partition(":")[0]
    if any(one.partition(":")[0] != tab for one in work.actions[action["seen"] :]):
        raise _Refused("there had been a change that this tab had not shown. This is the newest version.")
    moved = history.undo(work) if action["type"] == "undo" else history.redo(work)
    if moved.current == work.current:
        raise _Refused(f"there is nothing to {action['type']}.")
    return moved
