"""The open piece of work on its page: its bar, its boxes and files, and the jobs that it starts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import streamlit as st
from pydantic import TypeAdapter, ValidationError

from linklens.dashboard import address, job_widgets, widgets
from linklens.dashboard.payloads import BoxData, Target, WorkBarData
from linklens.dashboard.work import answers, choosing
from linklens.dashboard.work.form import NAME, Form, State, Step, changed, read_text
from linklens.reports.runs import local_time
from linklens.store import history
from linklens.store.locks import changing_work
from linklens.store.schema import Work
from linklens.store.uploads import find_upload, reference_to, save_upload
from linklens.store.work import new_work_id, open_work, save_change, save_work
from linklens.studies.requests import Request

Result = TypeVar("Result")


class Picked(NamedTuple):
    name: str
    data: bytes
    is_another: bool = True  # than the file that was there, and not that one with a part added


@dataclass
class Desk:
    form: Form
    work: Work  # as it was when the page was drawn; a change is made to the newest version

    @cached_property
    def state(self) -> State:
        """Files that are made for it here are noted, so that they are deleted with the work."""
        state = self.form.ready(self.work.state)
        if made := self.form.uploads(state).difference(self.work.uploads):
            self._amend(lambda newest: {"uploads": sorted(made.union(newest.uploads))})
        return state

    @property
    def target(self) -> Target:
        return Target(work=self.work.id, form=self.form.name, seen=len(self.work.actions))

    @property
    def title(self) -> str:
        return self.work.title or self.form.title(self.state)

    def upload(self, field: str) -> Path | None:
        return find_upload(self.state.get(field))

    def result(self, field: str, kind: TypeAdapter[Result]) -> Result | None:
        try:
            return kind.validate_json(stored) if (stored := read_text(self.state.get(field))) else None
        except ValidationError:
            widgets.problem("The saved result is damaged. Compute it again.")
            return None

    def change(self, name: str, change: Callable[[State], State]) -> None:
        with changing_work():
            newest = open_work(self.work.id, self.form.kind)
            state = change(newest.state)
            if state != newest.state:
                save_change(self.form.after(self.form.begun(newest), Step(name, state)))

    def remember(self, *names: str) -> None:
        """These of the address are kept with the work, and filled in from it where the address lacks them."""
        kept = {name: self.work.choices.get(name) or self.work.state.get(name) for name in names}
        address.complete(**{name: value for name, value in kept.items() if address.get(name) is None})
        choices = changed({}, **{name: address.get(name) for name in names})
        if choices != self.work.choices:
            self._amend(lambda newest: {"choices": choices})

    def _amend(self, update: Callable[[Work], Mapping[str, object]]) -> None:
        """With no new version, and only what is saved already."""
        if self.work.versions:
            with changing_work():
                newest = open_work(self.work.id, self.form.kind)
                if newest.versions:
                    save_work(newest.model_copy(update=update(newest)))

    def bar(self, title: str = "") -> None:
        work = self.work
        name = self._box_data(NAME, "Name", 1, title or work.title or f"A new {self.form.noun}")
        versions = [f"{n}. {one.step} · {local_time(one.made)}" for n, one in enumerate(work.versions, start=1)]
        undo = history.step_to_undo(work)
        redo = history.step_to_redo(work)
        data = WorkBarData(name=name, undo=undo, redo=redo, versions=versions, current=work.current)
        widgets.component("work_bar", data=data, key="work-bar")
        answers.offer_overtaken(self.form, work)

    def _box_data(self, field: str, label: str, lines: int, placeholder: str) -> BoxData:
        words = self.form.words(self.work.state, field)
        return BoxData(target=self.target, field=field, label=label, words=words, lines=lines, placeholder=placeholder)

    def box(self, field: str, label: str, *, lines: int = 1, placeholder: str = "") -> str:
        data = self._box_data(field, label, lines, placeholder)
        widgets.component("work_box", data=data, key=f"box-{field}")
        return data["words"]

    def file(
        self,
        field: str,
        label: str,
        *,
        is_the_work: bool = True,
        shares: Sequence[str] = (),
        combine: Callable[[Mapping[str, bytes], Path | None], Picked] | None = None,
    ) -> Path | None:
        """A second file begins another piece of work, if it `is_the_work`. That starts with the fields in `shares`.

        With `combine`, several may be picked. It makes one of them and of the file that was there.
        """

        def take(given: Any) -> None:
            with changing_work():
                newest = open_work(self.work.id, self.form.kind)
                if combine:
                    picked = combine({one.name: one.getvalue() for one in given}, find_upload(newest.state.get(field)))
                else:
                    picked = Picked(given.name, given.getvalue())
                reference = reference_to(save_upload(picked.name, picked.data))
                desk = self
                if is_the_work and picked.is_another and newest.state.get(field) not in (None, reference):
                    desk = Desk(self.form, Work(id=new_work_id(), kind=self.form.kind))
                    choosing.follow(self.work.id, desk.work.id)
                shared = {name: newest.state.get(name) for name in shares}
                desk.change(f"Upload {picked.name}", partial(self.form.with_inputs, **shared, **{field: reference}))

        widgets.picker(label, take, several=bool(combine))
        if path := self.upload(field):
            with st.container(horizontal=True, vertical_alignment="center"):
                widgets.facts(path.name)
                remove = partial(self.change, f"Remove {path.name}", partial(self.form.with_inputs, **{field: None}))
                st.button("Remove", key=f"remove-{field}", type="tertiary", on_click=widgets.reporting(remove))
        return path

    def prepare(self) -> dict[str, str]:
        """Before a job starts. Saves what it reads, an untouched example included, and returns its inputs."""
        self.change("Save", self.form.ready)
        return self.form.inputs_of(self.state)

    def button(self, label: str, request: Request[Any], **settings: Any) -> None:
        # One key in every state, so that a click which comes with an edit is not lost.
        settings.setdefault("key", f"job-{label}")
        job_widgets.button(label, request, on_start=self.prepare, **settings)


def open_desk(forms: Sequence[Form], asked: Form | None = None) -> Desk:
    """With the answers that its jobs have for it."""
    form, work = choosing.choose(forms, asked)
    return Desk(form, answers.take(form, work))
