"""The Runs page's list of every job."""

import streamlit as st

from linklens import jobs
from linklens.dashboard import current, job_widgets, widgets
from linklens.dashboard.wording import for_page
from linklens.store.runs import Run, list_runs
from linklens.studies.heads.estimate import EstimateRequest
from linklens.studies.heads.scanning import ScanRequest

_SHOWN_WARNINGS = 10


def show() -> None:
    runs = {run.key: run for run in list_runs()}
    listed = [job for job in jobs.list_jobs() if _is_of_interest(job, runs)]
    if listed:
        st.subheader("Jobs", anchor=False)
    for job in listed:
        with st.container(border=True, gap="xsmall"):
            _card(job, runs)


def _is_of_interest(job: jobs.Job, runs: dict[str, Run]) -> bool:
    if job.id in st.session_state["shown-jobs"]:
        return False
    if job.state != "done":
        return job.state == "running" or not isinstance(job.request, EstimateRequest)
    if isinstance(job.request, ScanRequest):
        return job.answer(job.request) in runs
    return not isinstance(job.request, EstimateRequest) and job.ended_ago < job_widgets.RECENT_SECONDS


def _card(job: jobs.Job, runs: dict[str, Run]) -> None:
    label = job.label
    state = job.state
    request = job.request
    widgets.finding(label.title + ": finished" * (state == "done"))
    job_widgets.status(job)
    for warning in job.warnings[:_SHOWN_WARNINGS]:
        widgets.note(for_page(warning))
    can_resume = state in ("cancelled", "failed")
    if can_resume and label.cost:
        widgets.note(f"From the start: {label.cost}")
    with st.container(horizontal=True, vertical_alignment="center"):
        if state == "done" and isinstance(request, ScanRequest):
            widgets.link("heads", "Open the heatmap", current.link(runs[job.answer(request)]), icon="grid_on")
        elif not isinstance(request, ScanRequest | EstimateRequest):
            widgets.link(label.page, "Open its page", label.address, icon="arrow_forward")
        if can_resume and request and st.button("Resume", key=f"resume-{job.id}"):
            job.resume()
            st.rerun()
        if state != "running":
            st.button("Dismiss", key=f"dismiss-{job.id}", type="tertiary", on_click=job.forget)
