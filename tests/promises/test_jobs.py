"""The jobs that release 0.2.0 left are listed, found and read."""

from dataclasses import replace

import pytest
from pydantic_core import to_jsonable_python

import released
from linklens import jobs
from promises.releases import SECOND

JOBS = SECOND.record("jobs")


@pytest.mark.parametrize("name", JOBS)
def test_a_job_is_listed_as_it_ended_and_found_from_an_equal_request(moved, name):
    moved(SECOND)
    then = JOBS[name]
    listed = {job.id: job for job in jobs.list_jobs()}
    assert then["id"] in listed
    job = listed[then["id"]]
    now = {
        "label": vars(job.label),
        "state": job.state,
        "request": to_jsonable_python(job.request),
        "warnings": job.warnings,
        "answer": to_jsonable_python(job.answer(job.request)) if job.state == "done" else None,
        "error": then["error"] and job.error,
    }
    assert released.differences({key: then[key] for key in now}, now) == []
    assert jobs.find(replace(job.request)) == job
