"""What release 0.2.0 left half done goes on from its kept steps, and ends as it would have then."""

import io
import time

import pytest

import released
from linklens import jobs
from promises.releases import SECOND, stored_arrays

pytestmark = pytest.mark.slow

JOBS = SECOND.record("jobs")
RESUMED = SECOND.record("resumed")
# What is left is computed on this machine, whose arithmetic may round otherwise.
ROUNDING = 1e-3
PATIENCE_SECONDS = 180


@pytest.fixture
def opened(monkeypatch):
    """The files that are opened from now on."""
    paths = set()
    original = io.open

    def watched(file, *arguments, **settings):
        paths.add(str(file))
        return original(file, *arguments, **settings)

    monkeypatch.setattr(io, "open", watched)
    return paths


def listed(name):
    (job,) = (one for one in jobs.list_jobs() if one.id == JOBS[name]["id"])
    return job


def assert_ends_as_then(name, cli, cache):
    finished = stored_arrays(cache)
    then = RESUMED[name]
    # These say when and by which version it was finished.
    promised = {key: value for key, value in then["printed"].items() if key not in ("provenance", "source")}
    assert released.differences(promised, cli(*then["command"]), tolerance=ROUNDING) == []
    assert stored_arrays(cache) == finished


@pytest.mark.parametrize("name", RESUMED)
def test_stopped_work_goes_on_from_its_kept_steps(in_place, opened, cli, name):
    before = stored_arrays(in_place)
    if name in JOBS:
        listed(name).request.answer()
    else:
        cli(*RESUMED[name]["command"])
    after = stored_arrays(in_place)
    for step in RESUMED[name]["steps"]:
        assert str(in_place / step) in opened
        # Finished work is free to delete a step, but not to compute it again.
        assert after.get(step) in (before[step], None)
    assert_ends_as_then(name, cli, in_place)


def test_a_killed_job_starts_again_in_its_own_place(in_place, cli, request):
    killed = listed("killed patching")
    job = jobs.start(killed.label, killed.request)
    request.addfinalizer(job.cancel)
    deadline = time.time() + PATIENCE_SECONDS
    while job.state == "running" and time.time() < deadline:
        time.sleep(0.1)
    assert job.state == "done"
    assert {one.id for one in jobs.list_jobs()} == {one["id"] for one in JOBS.values()}
    assert_ends_as_then("killed patching", cli, in_place)
