import shutil

import pytest

from dashboard.work.saved import labelled_text, left_job, saved_work
from linklens.dashboard.work import draft
from linklens.dashboard.work.forms import CORPUS_FILE, MANUSCRIPT, SET, TEXT, TYPED_CORPUS
from linklens.files import pack, unpack
from linklens.store.locks import at_work
from linklens.store.runs import get_run
from linklens.store.uploads import find_upload, reference_to, save_upload
from linklens.studies.heads.scanning import ScanRequest
from linklens.studies.resolving.finding import MentionsRequest

PAIRS = b"prompt,answer,other_prompt,other_answer\nJar 1, a,Jar 2, b"


def spare(cli, *flags):
    return {row["folder"]: row["spare_files"] for row in cli("cache", *flags)["holdings"] if row["spare_files"]}


def files(cache):
    return {path.relative_to(cache) for path in cache.rglob("*") if path.is_file() and path.parent.name != "locks"}


def upload(name, data):
    return reference_to(save_upload(name, data))


@pytest.fixture
def needed(cli, tiny, stories, cache):
    """Results, open forms, a stopped job and an answer that nobody has taken."""
    run = cli("heads", "--model", tiny(), "--corpus", save_upload("mine.txt", stories.read_bytes()))["run"]
    cli("patch", "--model", tiny(), "--pairs", save_upload("pairs.csv", PAIRS), as_json=False)
    cli("cache", "--free")  # the finished patching's steps
    cli("combine", "--run", "23471133", "--method", "max", "--heads", "0.0,0.1")  # the user's, on a shipped run
    cli("runs", "fill", run, "--text", draft.path(labelled_text().state["draft"]), as_json=False)
    saved_work(TYPED_CORPUS, lambda state: TYPED_CORPUS.with_words(state, "typed", "[Ada|a] [she|a]"))
    saved_work(CORPUS_FILE, lambda _: {"file": upload("open.txt", b"not scanned yet")})
    saved_work(SET, lambda _: {"scores": upload("mine.run", b"not scored yet")})
    paper = save_upload("cited.pdf", b"a paper")
    saved_work(MANUSCRIPT, lambda _: MANUSCRIPT.with_papers({"manuscript": upload("draft.txt", b"a draft")}, [paper]))
    stopped = left_job(ScanRequest(corpus=str(save_upload("stopped.txt", b"half"))), page="runs", ended="cancelled")
    (stopped.folder / "progress.json").unlink()
    text = saved_work(TEXT, lambda state: TEXT.with_words(state, "typed", "Ada left."))
    left_job(MentionsRequest(file=find_upload(text.state["typed"])), text)
    assert any("pairs.csv" in path.name for path in files(cache))
    return files(cache)


@pytest.mark.parametrize("way", ["as it is", "copied", "through a link"])
def test_only_what_nothing_needs_is_freed(cli, needed, cache, way, monkeypatch):
    save_upload("unused.txt", b"words")
    left_job(MentionsRequest(file=save_upload("taken.txt", b"Bo left.")), page="runs")
    elsewhere = cache.with_name("elsewhere")
    if way == "copied":
        cache = shutil.copytree(cache, elsewhere)
    elif way == "through a link":
        elsewhere.symlink_to(cache)
    monkeypatch.setenv("LINKLENS_CACHE", str(cache if way == "as it is" else elsewhere))
    assert spare(cli) == {"uploads": 2, "jobs": 7}
    with at_work():
        assert "a job is running" in cli("cache", "--free", fails=True)
    assert "Freed" in cli("cache", "--free", as_json=False)
    assert files(cache) == needed


def test_nothing_is_freed_while_any_record_is_unreadable(cli, needed, cache):
    unused = save_upload("unused.txt", b"words")
    for pattern in ("work/*.npz", "runs/*/scores.npz", "patching/map-*.npz", "jobs/*/request.json"):
        record = next(cache.glob(pattern))
        whole = record.read_bytes()
        record.write_bytes(whole[: len(whole) // 2])
        assert record.name in cli("cache", "--free", fails=True) and unused.exists()
        assert spare(cli) == {} and record.name in cli.stderr
        record.write_bytes(whole)
    assert spare(cli) == {"uploads": 1}


def test_what_a_stopped_command_had_finished_is_kept_unless_asked_for(cli, scan, cache, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("linklens.studies.heads.scanning.score_heads", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            cli(*scan, "--limit", 3)
    assert "kept for stopped jobs" in cli("cache", "--free", as_json=False)
    assert len(list(cache.glob("links/*/*"))) == 3
    assert spare(cli, "--free", "--stopped") == {"links": 3, "unfinished": 1} and not files(cache)


def test_links_that_lost_their_run_are_spare_unless_a_job_can_be_resumed(cli, scan):
    shutil.rmtree(get_run(cli(*scan)["run"]).folder)
    job = left_job(ScanRequest(), page="runs", ended="cancelled")
    assert spare(cli) == {}
    job.forget()
    assert spare(cli) == {"links": 4}


def test_nothing_is_freed_beside_a_run_from_a_newer_version(cli, scan, cache):
    scores = get_run(cli(*scan)["run"]).folder / "scores.npz"
    header, arrays = unpack(scores)
    scores.write_bytes(pack(header | {"format": 99}, arrays))
    before = files(cache)
    assert "newer Linklens" in cli("cache", "--free", fails=True) and files(cache) == before
