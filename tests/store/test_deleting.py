import pytest

from dashboard.work.saved import STORY, holding, labelled_text, left_job, newest, saved_work, typing
from helpers import own_runs
from linklens.dashboard.work import draft
from linklens.dashboard.work.actions import apply
from linklens.dashboard.work.desk import Desk
from linklens.dashboard.work.form import save_text
from linklens.dashboard.work.forms import MANUSCRIPT, TEXT, TYPED_CORPUS, TYPED_PAIR
from linklens.errors import LinklensError
from linklens.store.deleting import delete_work
from linklens.store.links import Detail
from linklens.store.runs import get_run
from linklens.store.tasks import keep_task, list_tasks
from linklens.store.uploads import find_upload, save_upload
from linklens.store.work import list_work, open_work
from linklens.studies.heads.scanning import ScanRequest
from linklens.studies.resolving.finding import MentionsRequest
from topics import TOPICS


def test_a_run_from_saved_labels_takes_its_upload_and_leaves_the_texts_links(cli, tiny, cache):
    work = labelled_text(STORY, [(0, 3, 0), (8, 10, 1), (16, 19, 0), (28, 31, 1)])
    upload = save_upload("labels.jsonl", draft.path(work.state["draft"]).read_bytes())
    run = get_run(cli("heads", "--model", tiny(), "--corpus", upload)["run"])
    cli("runs", "delete", run.key, as_json=False)
    assert not own_runs() and not upload.exists()
    assert run.link_store.find(run.input_keys[0], run.heads, Detail.EXACT)
    delete_work(work)
    assert not [path for folder in ("links", "uploads", "work") for path in (cache / folder).rglob("*.*")]


def test_deleting_a_run_leaves_the_upload_that_a_stopped_job_needs(cli, tiny, stories):
    upload = save_upload("mine.txt", stories.read_bytes())
    run = cli("heads", "--model", tiny(), "--corpus", upload)["run"]
    left_job(ScanRequest(model=tiny("gpt2"), corpus=str(upload)), page="runs", ended="cancelled")
    cli("runs", "delete", run, as_json=False)
    assert upload.exists()


def test_a_deleted_text_leaves_no_word_of_any_version_or_job(cache):
    work = saved_work(TEXT, lambda _: {"typed": save_text("text.txt", STORY)})  # as release 0.2.0 named it
    left_job(MentionsRequest(file=Desk(TEXT, work).upload("typed")), work, title=STORY)
    apply(typing(newest(work), f"{STORY} Then they left."))
    assert len(holding(cache, "Ada met Bo")) > 3
    delete_work(work)
    assert holding(cache, "Ada") == []


def test_a_deleted_corpus_pair_or_set_takes_its_results(cli, tiny, stories, cache):
    other = cli("heads", "--model", tiny(), "--corpus", stories)["run"]
    words = "[Zuleika|a] met [Bo|b], and [she|a] thanked [him|b]."
    corpus = saved_work(TYPED_CORPUS, lambda state: TYPED_CORPUS.with_words(state, "typed", words))
    cli("heads", "--model", tiny(), "--corpus", find_upload(corpus.state["typed"]))
    pair = saved_work(TYPED_PAIR, lambda _: TYPED_PAIR.with_inputs({}, prompt="Zuleika 1", other_prompt="Zuleika 2"))
    cli("patch", "--model", tiny(), "--pairs", find_upload(pair.state["made"]), as_json=False)
    task = keep_task(TOPICS, "Zuleika")
    assert {path.relative_to(cache).parts[0] for path in holding(cache, "Zuleika")} >= {"runs", "patching", "tasks"}
    for work in (corpus, pair, open_work(task.id, "set")):
        delete_work(work)
    assert holding(cache, "Zuleika") == list_tasks() == [] and [run.key for run in own_runs()] == [other]


def test_what_other_work_shares_stays_and_nothing_goes_beside_an_unreadable_record(cache):
    paper = save_upload("paper.txt", b"Moths.")
    first, second, third = (saved_work(MANUSCRIPT, lambda _: MANUSCRIPT.with_papers({}, [paper])) for _ in range(3))
    delete_work(third)
    (cache / "work" / f"{second.id}.npz").write_bytes(b"PK")
    with pytest.raises(LinklensError, match=second.id):
        delete_work(first)
    assert paper.exists() and list_work() == [first]
