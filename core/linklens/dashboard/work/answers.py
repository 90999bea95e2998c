"""A finished job's answer becomes a step of the work that it was started from."""

from functools import partial

import streamlit as st

from linklens import jobs
from linklens.dashboard import widgets
from linklens.dashboard.work.form import Form, changed
from linklens.store import history
from linklens.store.locks import changing_work
from linklens.store.schema import Work
from linklens.store.work import open_work, save_change, save_work

_OVERTAKEN = "overtaken"


def _waiting(form: Form, work: Work) -> list[jobs.Job]:
    """Oldest first."""
    own = jobs.list_jobs(lambda job: job.work_id == work.id and job.state == "done" and job.is_awaited)
    return [job for job in reversed(own) if form.inputs_of(job.inputs)]


def take(form: Form, work: Work) -> Work:
    """One that was overtaken by a change is never taken unasked, not even once that change is undone."""
    waiting = [job for job in _waiting(form, work) if not job.read(_OVERTAKEN)]
    for job in waiting:
        with changing_work():
            if form.completes_a_step(job):
                _complete(form, work, job)
            elif form.inputs_of(job.inputs) == form.inputs_of(open_work(work.id, form.kind).state):
                _use(form, work, job)
            elif job.started:
                job.write(_OVERTAKEN, True)
    return open_work(work.id, form.kind) if waiting else work


def _complete(form: Form, work: Work, job: jobs.Job) -> None:
    """The versions that it worked on, whether or not one of them is shown by now. It is no action of the user's."""
    if not job.started:  # another tab was quicker
        return
    before = open_work(work.id, form.kind)
    after = before
    inputs = form.inputs_of(job.inputs)
    for place, version in enumerate(before.versions):
        is_meant = version.parent is not None and form.inputs_of(version.state) == inputs
        if is_meant and (step := form.with_answer(version.state, job)):
            after = history.with_state(after, place, step.state, form.uploads(step.state))
            if step.note and place == before.current:
                widgets.say(step.note)
    if after is not before:
        save_work(after)
    job.forget()


def _use(form: Form, work: Work, job: jobs.Job) -> None:
    with changing_work():
        newest = open_work(work.id, form.kind)
        if not job.started:  # another tab was quicker
            return
        then = changed(newest.state, **dict.fromkeys(form.inputs) | form.inputs_of(job.inputs))
        if step := form.with_answer(then, job):
            save_change(form.after(newest, step))
            if step.note:
                widgets.say(step.note)
        job.forget()


def offer_overtaken(form: Form, work: Work) -> None:
    for job in (job for job in _waiting(form, work) if job.read(_OVERTAKEN)):
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            widgets.note(f"{job.label.title} finished after you had changed this {form.noun}, so it was not applied.")
            use = widgets.reporting(partial(_use, form, work, job))
            about = "Goes back to the version that it worked on. Undo brings back this one."
            st.button("Use its result", key=f"use-{job.id}", help=about, on_click=use)
            st.button("Discard it", key=f"discard-{job.id}", type="tertiary", on_click=job.forget)
