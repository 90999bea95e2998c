"""Every view of every page, against a cache in which all that is not a run is marked."""

from dataclasses import replace

import pytest

import linklens
from dashboard.test_pages import VIEWS
from dashboard.work.saved import labelled_text, left_job, saved_work
from drawn_page import Page
from helpers import ROOT
from linklens import settings
from linklens.corpora.papers.paper import Sentence
from linklens.dashboard.work.forms import MANUSCRIPT, PAPER, TYPED_CORPUS, TYPED_PAIR
from linklens.keys import digest
from linklens.store.citation_heads import CitationHeadsShelf
from linklens.store.citations import RankingShelf
from linklens.store.tasks import keep_task
from linklens.store.uploads import find_upload, reference_to, save_upload
from linklens.studies.citations.experiment import CitationsRequest
from linklens.studies.heads.scanning import ScanRequest
from topics import TOPICS

MARK = "zzprivate"


def renamed(result, **changes):
    return replace(result, meta=result.meta.model_copy(update={"key": digest(result.meta.key, MARK), **changes}))


@pytest.fixture(scope="module")
def marked(tmp_path_factory, tiny):
    """The cache, and the addresses at which its owner sees the mark."""
    cache = tmp_path_factory.mktemp("marked")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LINKLENS_CACHE", str(cache))
        linklens.scan_heads(tiny(), ROOT / "tests/fixtures/stories.txt")
        text = labelled_text(f"{MARK} met Bo.", [(0, 9, 0)])
        paper = saved_work(PAPER, lambda state: PAPER.with_words(state, "citing", MARK))
        upload = reference_to(save_upload(f"{MARK}.txt", b"Words"))
        manuscript = saved_work(MANUSCRIPT, lambda _: {"manuscript": upload})
        corpus = saved_work(TYPED_CORPUS, lambda state: TYPED_CORPUS.with_words(state, "typed", f"[{MARK}|a] [it|a]"))
        pair = saved_work(
            TYPED_PAIR, lambda _: TYPED_PAIR.with_inputs({}, prompt=f"{MARK} 1", other_prompt=f"{MARK} 2")
        )
        linklens.patch(tiny(), pairs := find_upload(pair.state["made"]))
        left_job(ScanRequest(corpus=MARK), page="runs", ended="cancelled", title=MARK)
        sentences = tuple(Sentence(one.sid, f"{MARK} {one.text}", "") for one in TOPICS[0].paper.sentences)
        task = keep_task([replace(TOPICS[0], paper=replace(TOPICS[0].paper, sentences=sentences)), TOPICS[1]], MARK)
        CitationsRequest(task=task.folder, rankers="bm25").perform()
        for ranking in (one for one in RankingShelf().all() if one.meta.ranker == "bm25"):
            RankingShelf().save(renamed(ranking, ranker=MARK, method=None, file=f"{MARK}.run"))
        heads = CitationHeadsShelf().all()[0]
        CitationHeadsShelf().save(renamed(heads, model=heads.meta.model.model_copy(update={"name": MARK})))
    return cache, [
        "/text",
        f"/text?work={text.id}",
        f"/text?draft={text.state['draft']}",
        f"/locate?work={paper.id}",
        f"/locate?work={manuscript.id}",
        "/runs",
        f"/runs?on=typed&work={corpus.id}",
        "/evidence",
        f"/evidence?model={tiny()}&work={pair.id}",
        f"/evidence?model={tiny()}&pairs={digest(str(pairs))[:8]}",
        f"/citations?task={task.id}&view=citances",
        "/citations?view=own",
        "/citations?view=heads",
    ]


@pytest.fixture
def addresses(marked, monkeypatch):
    monkeypatch.setenv("LINKLENS_CACHE", str(marked[0]))
    return marked[1]


@pytest.fixture
def visit(app_test, monkeypatch, addresses):
    monkeypatch.setattr("linklens.dashboard.frame.may_operate", lambda *_: False)
    return lambda address: Page(app_test, address)


def test_the_owner_sees_the_mark_wherever_a_visitor_is_tried(app_test, addresses, monkeypatch):
    monkeypatch.setenv("LINKLENS_ALLOW_JOBS", "1")
    assert [address for address in addresses if MARK not in Page(app_test, address).everything] == []


def test_a_visitor_sees_the_mark_nowhere_and_changes_nothing(visit, addresses, marked, tiny):
    before = {path: path.stat().st_mtime_ns for path in marked[0].rglob("*")}
    views = [f"/{page}?{view}&model={tiny()}" for page in VIEWS for view in VIEWS[page]]
    assert [address for address in (*addresses, *views) if MARK in visit(address).everything] == []
    assert {path: path.stat().st_mtime_ns for path in marked[0].rglob("*")} == before


def test_a_visitor_sees_the_owners_run_with_its_text_and_links(visit, tiny):
    view = visit(f"/passage?model={tiny()}").drawn("arrow_view")
    assert view["text"] and max(view["systems"][0]["links"]) >= 0


@pytest.mark.parametrize("page", ["text", "runs", "locate"])
def test_a_visitor_is_offered_nothing_to_start(visit, page):
    app = visit(f"/{page}").app
    assert "only browsing is on" in app.info[0].value and not app.button


def test_a_page_that_takes_no_care_finds_nothing_of_the_owners(addresses):
    assert list(settings.cache_dir().rglob("*"))
    token = settings.visiting.set(True)
    try:
        assert not list(settings.cache_dir().rglob("*"))
        with pytest.raises(linklens.LinklensError):
            save_upload("a.txt", b"words")
    finally:
        settings.visiting.reset(token)


def test_a_private_set_is_not_silently_replaced_by_the_public_one(visit, addresses):
    assert "private or deleted" in visit(next(one for one in addresses if "task=" in one)).alerts[0]
