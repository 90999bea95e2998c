"""Starting a request from a page, and showing how it goes. A job's id is in the address, so a reload finds it."""

from typing import Any

import streamlit as st

from linklens import jobs
from linklens.corpora.download import is_downloaded
from linklens.dashboard import address, widgets
from linklens.studies.requests import Request
from linklens.studies.texts import FetchRequest


def start(slot: str, title: str, request: Request[Any]) -> None:
    if widgets.is_operator():
        address.put(**{slot: jobs.start(title, request).id})


def _find(slot: str, request: Request[Any]) -> jobs.Job | None:
    job = jobs.find(address.get(slot))
    return job if job and job.request == request else None


def finished(slot: str, request: Request[Any]) -> jobs.Job | None:
    """The job in this slot of the address, if it is this very request's and is done."""
    job = _find(slot, request)
    return job if job and job.state == "done" else None


def button(label: str, request: Request[Any], *, slot: str = "job", **settings: Any) -> None:
    """A button that starts the request, and then shows its progress or why it failed."""
    job = _find(slot, request)
    settings.setdefault("type", "primary")
    is_running = job and job.state == "running"
    if not is_running and widgets.require_operator() and st.button(widgets.literal(label), **settings):
        start(slot, label, request)
        st.rerun()
    if job:
        status(job)


def download_button(corpus: str, label: str) -> bool:
    """True once the corpus is here."""
    if not is_downloaded(corpus):
        button(label, FetchRequest(names=(corpus,)), slot="download", icon=":material/download:", type="secondary")
    return is_downloaded(corpus)


def status(job: jobs.Job) -> bool:
    """True if the job is done."""
    state = job.state
    if state == "running":
        _progress(job)
    elif state == "failed":
        widgets.problem(job.error)
    elif state == "cancelled":
        widgets.note("Cancelled. What was finished is kept, and the same job goes on from there.")
    return state == "done"


@st.fragment(run_every=1)
def _progress(job: jobs.Job) -> None:
    if job.state != "running":
        st.rerun()
    step = job.step
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(step.done / step.total if step else 0.0, widgets.literal(str(step or f"{job.title}: starting…")))
        if widgets.is_operator() and st.button("Cancel", key=f"cancel-{job.id}"):
            job.cancel()
            st.rerun()
