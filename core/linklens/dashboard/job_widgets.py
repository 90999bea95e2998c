"""Starting a request from a page, and showing how it goes: where it was asked for, or else in the sidebar."""

import time
from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens import jobs
from linklens.corpora.public.download import DOWNLOAD_BYTES, is_downloaded
from linklens.dashboard import address, widgets
from linklens.errors import LinklensError
from linklens.studies.downloads import in_bytes
from linklens.studies.requests import Answer, Request
from linklens.studies.texts import FetchRequest

# After this, how a job ended is old news beside its button. The Runs page still has it.
RECENT_SECONDS = 900
_ENDINGS = {"done": "Finished", "cancelled": "Cancelled", "failed": "Failed"}
# For so long after its start, a job is looked at often, since the user is waiting for it.
_AWAITED_SECONDS = 20


def begin() -> None:
    """Says which of the jobs that this browser saw running have ended."""
    watched: dict[str, jobs.Job] = st.session_state.setdefault("watched-jobs", {})
    for job in [job for job in watched.values() if job.state != "running"]:
        del watched[job.id]
        is_plain_to_see = job.is_awaited and (job.label.page, job.work_id) == (address.page(), address.get("work"))
        if job.started and not is_plain_to_see:
            why = f" {job.error}" if job.state == "failed" else ""
            widgets.say(f"{_ENDINGS[job.state]}: {job.label.title}.{why}")
    st.session_state["shown-jobs"] = set()


def finish(elsewhere: DeltaGenerator) -> None:
    """`elsewhere` gets the running jobs that the page has not shown."""
    with elsewhere:
        for job in jobs.list_jobs(lambda job: job.state == "running"):
            if job.id not in st.session_state["shown-jobs"]:
                widgets.note(job.label.title)
                status(job)
    # One may have ended while the page was drawn: too late for its result, and too soon for a progress bar.
    if any(job.started and job.state != "running" for job in st.session_state["watched-jobs"].values()):
        st.rerun()


def start(title: str, request: Request[Any], cost: str, inputs: Mapping[str, str] | None = None) -> jobs.Job:
    job = jobs.start(jobs.Label(title, cost, address.page(), address.whole()), request, inputs)
    st.session_state["watched-jobs"][job.id] = job
    return job


def recent(request: Request[Any]) -> jobs.Job | None:
    job = jobs.find(request)
    return job if job and (job.state == "running" or job.ended_ago < RECENT_SECONDS) else None


def is_running(request: Request[Any]) -> bool:
    job = jobs.find(request)
    return job is not None and job.state == "running"


def collect(request: Request[Answer]) -> Answer | None:
    """A finished job's answer, once: the page is to keep what it needs of it."""
    job = jobs.find(request)
    if job is None or job.state != "done":
        return None
    found = job.answer(request)
    job.forget()
    return found


def button(
    label: str,
    request: Request[Any],
    *,
    title: str,
    cost: str,
    on_start: Callable[[], Mapping[str, str] | None] = lambda: None,
    is_cost_beneath: bool = False,
    **settings: Any,
) -> None:
    """Says what the request costs and starts it, and then shows its progress or why it failed.

    `on_start` may return the inputs of a piece of work, for the job to keep. Buttons that stand side by side line up
    if `is_cost_beneath`.
    """
    job = recent(request)
    settings.setdefault("type", "primary")
    is_offered = not is_running(request) and widgets.require_operator()
    if is_offered:
        if cost and not is_cost_beneath:
            widgets.note(cost)
        if st.button(widgets.literal(label), **settings):
            try:
                start(title, request, cost, on_start())
                st.rerun()
            except LinklensError as error:
                widgets.problem(error)
    if job:
        status(job)
    if is_offered and is_cost_beneath:
        widgets.note(cost)


def download_button(corpus: str) -> bool:
    """True once the corpus is here."""
    if not is_downloaded(corpus):
        label = f"Download {corpus} ({in_bytes(DOWNLOAD_BYTES[corpus])}, under a minute)"
        look: dict[str, Any] = {"icon": ":material/download:", "type": "secondary"}
        button(label, FetchRequest(names=(corpus,)), title=f"Downloading {corpus}", cost="", **look)
    return is_downloaded(corpus)


def status(job: jobs.Job) -> None:
    """Once on a page."""
    if job.id in st.session_state["shown-jobs"]:
        return
    st.session_state["shown-jobs"].add(job.id)
    state = job.state
    if state == "running":
        st.session_state["watched-jobs"][job.id] = job
        _progress(job)
    elif state == "failed":
        widgets.problem(job.error)
    elif state == "cancelled":
        widgets.note("Cancelled. What was finished is kept, and the same job goes on from there.")


def _redraw_if_ended(job: jobs.Job) -> None:
    """Not from an old address, which would undo what the user has just chosen. The next look brings the new one."""
    if job.state != "running" and not address.is_out_of_date():
        st.rerun()


@st.fragment(run_every=1)
def _progress(job: jobs.Job) -> None:
    _redraw_if_ended(job)
    step = job.step
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(step.done / step.total if step else 0.0, widgets.literal(str(step or f"{job.label.title}…")))
        if st.button("Cancel", key=f"cancel-{job.id}"):
            job.cancel()
            st.rerun()
        if time.time() - job.started < _AWAITED_SECONDS:
            _look_out(job)


@st.fragment(run_every=0.2)
def _look_out(job: jobs.Job) -> None:
    _redraw_if_ended(job)
