"""Which piece of work is open: the address names it, and the sidebar lists the others."""

import re
from collections.abc import Callable, Sequence

import streamlit as st

from linklens.dashboard import address, widgets
from linklens.dashboard.work.form import Form, Step
from linklens.errors import DamagedFileError, log
from linklens.keys import KEY, digest
from linklens.reports.runs import local_time
from linklens.store.deleting import belongings, delete_work
from linklens.store.locks import changing_work
from linklens.store.schema import FROM_AN_ADDRESS, Work
from linklens.store.uploads import DRAFT_FILE, find_upload
from linklens.store.work import list_work, new_work_id, open_work, save_change


def _last_opened() -> dict[str, str]:
    """By kind."""
    opened: dict[str, str] = st.session_state.setdefault("opened-work", {})
    return opened


def follow(old: str, new: str) -> None:
    """What was done to one piece of work began another."""
    _last_opened().update({kind: new for kind, work in _last_opened().items() if work == old})
    if address.get("work") == old:
        address.put(work=new)


def choose(forms: Sequence[Form], asked: Form | None = None) -> tuple[Form, Work]:
    """The one that the address names, or else the last one. Its form is `asked`, unless it was made in another."""
    work = _from_released_address(forms) or _named(forms[0]) or _last(forms, asked)
    own = _forms_of(work, forms)
    _last_opened()[work.kind] = work.id
    address.complete(work=work.id)
    return asked if asked and asked in own else own[0], work


def _named(form: Form) -> Work | None:
    named = address.get("work") or ""
    try:
        return open_work(named, form.kind) if re.fullmatch(KEY, named) else None
    except DamagedFileError as error:
        log.warning(str(error))
        return Work(id=new_work_id(), kind=form.kind)


def _forms_of(work: Work, forms: Sequence[Form]) -> Sequence[Form]:
    """Any will do for one that has only a name."""
    return [form for form in forms if form.holds(work)] or forms


def _last(forms: Sequence[Form], asked: Form | None) -> Work:
    kind = forms[0].kind
    works = [work for work in list_work(kind) if asked in (None, *_forms_of(work, forms))]
    opened = [work for work in works if work.id == _last_opened().get(kind)]
    return next(iter(opened + works), Work(id=new_work_id(), kind=kind))


def _from_released_address(forms: Sequence[Form]) -> Work | None:
    """Such an address holds a state. It is saved as a piece of work, or as a version of the one that it names."""
    fields = [field for form in forms for field in (*form.inputs, *form.results)]
    given = {field: value for field in fields if (value := address.get(field)) is not None}
    address.complete(**dict.fromkeys(given))
    state = {field: value for field, value in given.items() if _is_here(forms, field, value)}
    form = next((form for form in forms if form.inputs_of(state)), None)
    if form is None:
        return None
    with changing_work():
        work = _named(form) or open_work(digest("address", state), form.kind)
        is_known = any(state.items() <= version.state.items() for version in work.versions)
        if not is_known:
            kept = form.after(work, Step(FROM_AN_ADDRESS, form.from_address(state)))
            if work.versions:
                kept = kept.model_copy(update={"current": work.current, "undone": work.undone})
            save_change(kept)
            work = open_work(kept.id, kept.kind)
    if not state.items() <= work.state.items():
        widgets.say(f"That address named an earlier state of this {form.noun}. It is under History.", until_closed=True)
    return work


def _is_here(forms: Sequence[Form], field: str, value: str) -> bool:
    is_words = any(field in form.defaults and field not in form.box_files for form in forms)
    return bool(is_words or find_upload(value) or find_upload(f"{value}/{DRAFT_FILE}"))


def listing(label: str, form: Form, work: Work | None, resets: Sequence[str]) -> None:
    """`resets` are the address's other names that belong to the open piece of work."""
    named = {one.id: f"{one.title} · {local_time(one.changed)}" for one in list_work(form.kind)}
    if not named:
        return

    def start_another() -> None:
        address.put(work=new_work_id())

    widgets.select(
        label,
        named,
        work.id if work and work.id in named else None,
        lambda chosen: address.put(work=chosen, **dict.fromkeys(resets)),
        key=f"listed-{form.kind}",
        placeholder=f"A new {form.noun}" if work else "Open one",
    )
    if work is None:
        return
    with st.container(horizontal=True):
        st.button(f"New {form.noun}", on_click=start_another)
        if work.versions:
            delete_button(form, work, work.title, start_another)


def delete_button(form: Form, work: Work, title: str, then: Callable[[], None]) -> None:
    def consequence() -> str:
        runs = ", ".join(run.title for run in belongings(work).runs)
        results = f"its results ({runs})" if runs else "its results"
        return f"It will be gone for good, with all its versions, its jobs and {results}."

    def delete() -> None:
        delete_work(work)
        then()

    widgets.delete_button(form.noun, f"“{title}”", consequence, delete, key=work.id)
