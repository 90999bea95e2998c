import time

import psutil

from dashboard.work.saved import left_job
from linklens import jobs
from linklens.store.uploads import save_upload
from linklens.studies.citations.locating import LocateRequest, Pick
from linklens.studies.heads.scanning import ScanRequest
from linklens.studies.resolving.finding import MentionsRequest


def ended(request):
    job = jobs.start(jobs.Label("A job"), request)
    assert jobs.start(jobs.Label("The same again"), request).label.title == "A job"
    while job.state == "running":
        time.sleep(0.1)
    return jobs.find(request)


def test_a_job_hands_back_a_typed_answer_and_its_warnings(tmp_path):
    (tmp_path / "paper.txt").write_text("We sat in the café. Rain lowered the count.", encoding="cp1252")
    request = LocateRequest(paper=tmp_path / "paper.txt", citances=("--rain",), top=1, ranker="BM25")
    job = ended(request)
    assert (job.state, job.request) == ("done", request) and "Windows-1252" in job.warnings[0]
    answer = job.answer(request)
    assert answer == request.perform() and answer.ranker == "bm25" and isinstance(answer.picks[0][0], Pick)


def test_a_failed_job_gives_its_whole_message():
    job = ended(ScanRequest(corpus="/no/such\nplace"))
    assert job.state == "failed" and "place' is not a file" in job.error


def test_a_folder_left_by_another_version_is_no_job(cache):
    (folder := cache / "jobs" / ("a" * 12)).mkdir(parents=True)
    (folder / "job.json").write_text('{"title": "Old", "arguments": ["heads"], "pid": 0, "started": 1}')
    assert jobs.list_jobs() == []


def test_a_job_runs_on_and_can_be_cancelled_when_the_clock_is_set(tmp_path, monkeypatch):
    job = jobs.start(jobs.Label("A job"), ScanRequest(corpus="samples", model=str(tmp_path)))
    process = psutil.Process(job.read("job")["pid"])
    process.suspend()
    started = psutil.Process.create_time
    monkeypatch.setattr(psutil.Process, "create_time", lambda process: started(process) + 3)
    assert job.state == "running"
    job.cancel()
    assert job.state == "cancelled" and not process.is_running()


def test_a_process_that_took_over_a_jobs_number_is_not_the_job():
    job = left_job(ScanRequest(), ended="cancelled")  # with this process's number
    (job.folder / "ended.json").unlink()
    assert job.state == "failed"


def test_a_stopped_job_resumes_after_its_cache_has_moved(cache, monkeypatch):
    left_job(MentionsRequest(file=save_upload("story.txt", b"Ada left.")), ended="cancelled")
    monkeypatch.setenv("LINKLENS_CACHE", str(cache.rename(cache.with_name("moved"))))
    jobs.list_jobs()[0].resume()
    (job,) = jobs.list_jobs()
    while job.state == "running":
        time.sleep(0.1)
    assert [one.text for one in job.answer(job.request)] == ["Ada"]
