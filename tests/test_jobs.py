import time

from linklens import jobs
from linklens.studies.citations.locating import LocateRequest, Pick
from linklens.studies.heads.scanning import ScanRequest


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
