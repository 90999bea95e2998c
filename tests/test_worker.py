"""Jobs share a worker, and nothing else."""

import shutil
import subprocess
import sys
import time
import weakref
from contextvars import copy_context
from dataclasses import replace

import numpy as np
import psutil
import pytest

import tiny_models
from helpers import own_runs
from linklens import jobs, kept, settings
from linklens.errors import LinklensError
from linklens.files import unpack
from linklens.models import resolve
from linklens.store.locks import is_in_use
from linklens.store.runs import list_runs
from linklens.store.uploads import save_upload
from linklens.studies.causal.patching import PatchRequest
from linklens.studies.citations.locating import LocateRequest
from linklens.studies.citations.shipped_weights import shipped_encoder
from linklens.studies.heads.linking import FillRequest
from linklens.studies.heads.scanning import ScanRequest
from linklens.studies.models import open_model
from linklens.studies.resolving.sources import usual_source

PAIRS = "prompt,answer,other_prompt,other_answer\nAda met Bo and she, smiled,Ada met Bo and he, left\n"


def until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def started(request):
    return jobs.start(jobs.Label("A job"), request)


def ended(job):
    until(lambda: job.state != "running")
    return job


def done(request):
    job = ended(started(request))
    assert job.state == "done", job.error + job.log.read_text()
    return job


def pid(job):
    return job.read("job")["pid"]


def is_gone(number):
    try:
        return psutil.Process(number).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def quick(word="Rain", encoding="utf-8"):
    """With no mention it needs no model. Any encoding but UTF-8 is warned of."""
    corpus = save_upload("story.jsonl", f'{{"text": "{word} in the café.", "clusters": []}}'.encode(encoding))
    return FillRequest(run=list_runs()[0].key, text=corpus)


@pytest.fixture
def hold(monkeypatch):
    """Starts a job that stays under way until its worker is resumed."""

    def start(request):
        with monkeypatch.context() as patch:
            record = jobs.Job.record_worker

            def suspend_first(job, number, name):
                psutil.Process(number).suspend()
                record(job, number, name)

            patch.setattr(jobs.Job, "record_worker", suspend_first)
            return started(request)

    return start


def test_jobs_share_a_worker_but_not_their_warnings_logs_or_errors(cache):
    warned = done(quick(encoding="cp1252"))
    failed = ended(started(ScanRequest(corpus="/no/such/place")))
    plain = done(quick("Snow"))
    warned_again = done(quick("Hail", encoding="cp1252"))
    assert len({pid(job) for job in (warned, failed, plain, warned_again)}) == 1
    assert (failed.state, plain.warnings, plain.log.read_text()) == ("failed", [], "")
    for job in (warned, warned_again):
        assert len(job.warnings) == job.log.read_text().count("Windows-1252") == 1
    assert not is_in_use()


def test_cancelling_ends_one_job_only(hold):
    earlier = done(quick())
    job = hold(quick("Snow"))
    earlier.cancel()
    assert (earlier.state, job.state, pid(job)) == ("done", "running", pid(earlier))
    other = done(quick("Hail"))
    assert job.state == "running" and pid(other) != pid(job)
    job.cancel()
    assert job.state == "cancelled" and is_gone(pid(job))
    assert pid(done(quick("Snow"))) == pid(other)


def test_a_crash_costs_only_its_job(hold):
    earlier = done(quick())
    job = hold(quick("Snow"))
    psutil.Process(pid(job)).kill()
    assert ended(job).state == "failed" and "without a message" in job.error
    assert earlier.state == "done" and done(quick("Hail"))


def test_only_the_last_worker_to_finish_stays(hold):
    slow = hold(quick())
    other = done(quick("Snow"))
    psutil.Process(pid(slow)).resume()
    until(lambda: is_gone(pid(other)))
    assert pid(done(quick("Hail"))) == pid(slow)


def test_an_idle_worker_leaves_and_a_changed_setting_reaches_the_next_job(monkeypatch):
    first = done(quick())
    monkeypatch.setenv("LINKLENS_IDLE_SECONDS", "0")
    second = done(quick("Snow"))
    until(lambda: is_gone(pid(first)) and is_gone(pid(second)))
    assert pid(first) != pid(second) and second.state == "done"
    monkeypatch.setenv("LINKLENS_IDLE_SECONDS", "soon")
    with pytest.raises(LinklensError, match="LINKLENS_IDLE_SECONDS must be a whole number"):
        started(quick("Hail"))


def test_a_job_outlives_a_killed_server_and_its_worker_then_leaves():
    request = quick()
    server = f"""
import os, signal
from linklens import jobs
request = jobs.StoredRequest.model_validate_json({jobs.StoredRequest.of(request).model_dump_json()!r}).request()
jobs.start(jobs.Label("A job"), request)
os.kill(os.getpid(), signal.SIGKILL)
"""
    subprocess.run([sys.executable, "-c", server], check=False)
    job = ended(jobs.find(request))
    assert job.state == "done"
    until(lambda: is_gone(pid(job)))


def test_a_job_whose_cache_is_moved_stops_and_its_copy_cannot_cancel_another(hold, cache):
    job = hold(quick())
    worker = psutil.Process(pid(job))
    copy = jobs.Job(shutil.copytree(cache, cache.with_name("copy")) / "jobs" / job.id)
    copy.cancel()
    assert (copy.state, job.state) == ("failed", "running")
    (job.folder / "job.json").unlink()
    worker.resume()
    done(quick("Snow"))
    assert job.read("answer") is None and job.read("ended") is None


def test_a_process_that_a_released_version_started_is_still_a_running_job(cache):
    job = jobs.Job(cache / "jobs" / ("a" * 12))
    with subprocess.Popen([sys.executable, "-c", "input()", str(job.folder)], stdin=subprocess.PIPE) as child:
        job.write("job", {"pid": child.pid, "started": time.time()})
        assert job.state == "running"
        job.cancel()
        assert job.state == "cancelled" and is_gone(child.pid)


def test_a_model_is_kept_until_another_is_needed_and_goes_before_that_is_loaded(tiny, monkeypatch):
    def load():
        kept.is_keeping.set(True)
        ref = resolve(tiny())
        first = weakref.ref(open_model(ref, dtype="float32").network)
        assert open_model(ref, dtype="float32").network is first()
        other = open_model(ref, dtype="bfloat16")
        load_weights = other._load_weights
        monkeypatch.setattr(other, "_load_weights", lambda: first() or load_weights())
        assert str(other.network.dtype) == "torch.bfloat16"
        kept.release_all()

    copy_context().run(load)
    assert open_model(resolve(tiny())).network is not open_model(resolve(tiny())).network


def test_a_model_folder_that_is_saved_again_is_loaded_again(tmp_path, stories, cache):
    from safetensors.numpy import load_file, save_file

    tiny_models.save("llama", tmp_path / "model")
    request = ScanRequest(model=str(tmp_path / "model"), corpus=str(stories), dtype="float32")
    worker = pid(done(request))
    weights = tmp_path / "model" / "model.safetensors"
    save_file({name: one * 2 for name, one in load_file(weights).items()}, tmp_path / "new", {"format": "pt"})
    (tmp_path / "new").replace(weights)
    assert pid(done(request)) == worker and len(own_runs()) == 2
    warm = stored(cache)
    replace(request, force=True).perform()
    assert_same(stored(cache), warm)


def stored(cache):
    files = [*cache.glob("links/*/*.npz"), *cache.glob("patch*/**/*.npz")]
    return {path.relative_to(cache): unpack(path)[1] for path in files}


def assert_same(found, expected):
    assert found and found.keys() == expected.keys()
    for path, arrays in found.items():
        for name, array in arrays.items():
            np.testing.assert_array_equal(array, expected[path][name], err_msg=f"{path}: {name}")


def test_a_warm_worker_gives_what_a_fresh_process_does(hub_model, stories, tmp_path, cache):
    ref = usual_source(settings.SMALL_MODEL).model
    hub_model(ref.name, ref.revision)
    hub_model(shipped_encoder().name, shipped_encoder().revision)
    (tmp_path / "pairs.csv").write_text(PAIRS)
    (tmp_path / "paper.txt").write_text("We sat in the garden. Rain lowered the count. Moths fly at night.")
    model = {"model": ref.name, "revision": ref.revision, "dtype": "float32"}
    scan = ScanRequest(corpus=str(stories), **model)
    patch = PatchRequest(pairs=str(tmp_path / "pairs.csv"), **model)
    locate = LocateRequest(paper=tmp_path / "paper.txt", citances=("Fewer came in wet weather.",))

    def results(*requests):
        shutil.rmtree(cache, ignore_errors=True)
        finished = [done(request) for request in requests]
        return stored(cache), finished[-1].read("answer"), {pid(job) for job in finished}

    # The second time, each finds what it loaded the first time, and what the others have left.
    fresh_patch, _, first = results(patch)
    warm_patch, _, second = results(patch)
    _, fresh_answer, _ = results(scan, locate)
    warm_links, warm_answer, last = results(scan, locate)
    assert first == second == last and warm_answer == fresh_answer
    assert_same(warm_patch, fresh_patch)
    shutil.rmtree(cache)
    command = [f"--{name}={value}" for name, value in model.items()]
    subprocess.run([sys.executable, "-m", "linklens", "heads", f"--corpus={stories}", *command], check=True)
    assert_same(warm_links, stored(cache))
