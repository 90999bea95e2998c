"""What the Citations page draws for an address, with no browser."""

import json

import pytest

from drawn_page import Page
from linklens.citations.task import QRELS, read_task, task_files, write_task
from linklens.figures.citation_colours import colours_of
from linklens.store.tasks import keep_task, keep_uploaded_task
from linklens.store.work import WorkShelf
from linklens.studies.citations.experiment import CitationsRequest, browse
from topics import TOPICS

BEST = "fusion-attention (SmolLM2-135M-Instruct)"
CHANCE = "random (chance)"


@pytest.fixture
def visit(app_test, monkeypatch):
    monkeypatch.setenv("LINKLENS_ALLOW_JOBS", "1")
    return lambda query="": Page(app_test, f"/citations?{query}")


@pytest.fixture
def task(tmp_path):
    write_task(TOPICS, tmp_path / "task")
    return keep_task(read_task(tmp_path / "task"), "Moths")


def traces(page):
    return json.loads(page.app.get("plotly_chart")[0].proto.spec)["data"]


def curves(page):
    """By set, the names of its curves."""
    found = {}
    for trace in (one for one in traces(page) if "set" in one.get("meta", {})):
        found.setdefault(trace["meta"]["set"], set()).add(trace["name"])
    return found


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("", {"tfidf", "rsvm", "nn0", "nn1", "nn2"}),
        ("rankers=attention,unknown", {"attention (SmolLM2-360M-Instruct)"}),
        ("rankers=none&ranker=bm25", {"bm25"}),
    ],
)
def test_the_best_ranker_and_chance_are_always_drawn(visit, query, names):
    page = visit(query)
    assert curves(page) == {"pooled": {*names, BEST, CHANCE}}
    assert page.answer.startswith(f"The best ranker, {BEST}, puts a cited sentence in its top three")
    assert page.answer.endswith("One other ranker is not clearly worse.")


def test_the_choice_of_rankers_replaces_a_released_list(visit):
    page = visit("rankers=bm25&set=dsa2016")
    page.app.button_group(key="ranker-group").set_value("all").run()
    assert len(curves(page)["dsa2016"]) == len(browse()["dsa2016"])


def test_released_switches_still_draw_what_they_drew(visit):
    page = visit("rankers=nn0&paper=1&intervals=1")
    assert list(curves(page)) == ["tac2014", "dsa2016", "srd2016", "pooled"]
    assert [trace["name"] for trace in traces(page)].count("nn0, as printed in the paper") == 3
    assert {trace["opacity"] for trace in traces(page) if "fill" in trace} == {1}
    assert len(curves(visit("stacked=1&set=tac2014"))) == 4


def test_each_models_gain_over_fusion_is_given_clear_or_not(visit):
    gains = ["fusion-attention (SmolLM2-360M-Instruct) is not clearly apart from", f"{BEST} is ahead of fusion"]
    assert visit().lacks(gains) == []


@pytest.mark.parametrize("view", ["pair", "citances", "heads", "data", "own"])
def test_every_view_opens_with_one_brief_answer(visit, view):
    assert visit(f"view={view}&width=3").answer


def test_heads_with_stored_attention_are_marked_in_the_list_and_on_the_map(visit):
    page = visit("view=heads")
    listed = {label.split(" · ")[0] for label in page.select("Head").options if "stored" in label}
    (dots,) = (trace for trace in traces(page) if trace.get("name") == f"the best {len(listed)} at ±0")
    assert "L20 H11" in listed
    assert listed == {f"L{layer} H{head}" for layer, head in zip(dots["x"], dots["y"], strict=True)}


def test_a_part_of_an_experiment_is_not_pooled_and_can_be_finished(visit, task):
    CitationsRequest(task=task.folder, rankers="bm25", sets="tac2014").perform()
    page = visit(f"task={task.id}&set=pooled")
    assert curves(page) == {"tac2014": {"bm25", CHANCE}}
    assert "on tac2014 so far" in page.answer and "Nothing is scored on dsa2016" in page.text
    assert "Finish the experiment" in [button.label for button in page.app.button]
    CitationsRequest(task=task.folder, rankers="bm25").perform()
    page = visit(f"task={task.id}")
    assert list(curves(page)) == ["pooled"] and "Still to score: fusion," in page.text


def test_citances_with_no_target_are_named_before_and_after_the_experiment(visit, tmp_path):
    write_task(TOPICS[:5], tmp_path)
    (tmp_path / QRELS).write_text("".join((tmp_path / QRELS).read_text().splitlines(keepends=True)[2:]))
    task = keep_uploaded_task({path.name: path.read_bytes() for path in task_files(tmp_path)})
    said = "2 citances have no target in qrels.txt and are left out, such as T0:1."
    assert [alert.replace("\u2060", "") for alert in visit(f"task={task.id}").alerts] == [said]
    CitationsRequest(task=task.folder, rankers="bm25").perform()
    assert said in visit(f"task={task.id}").text


def test_sets_that_a_release_left_unnamed_are_named_after_their_papers(visit):
    keep_task(TOPICS[:3], "Your upload")
    keep_task(TOPICS[3:4], "Your upload")
    assert set(visit().select("Labelled set").options) == {"CL-SciSumm", "T0 and 2 more", "T3"}


@pytest.mark.parametrize("damaged", ["record", "labels"])
def test_a_damaged_file_of_a_set_is_passed_over_with_a_warning(visit, task, damaged):
    CitationsRequest(task=task.folder, rankers="bm25").perform()
    path = WorkShelf().own_path(task.id) if damaged == "record" else task.folder / QRELS
    path.parent.mkdir(exist_ok=True)
    path.write_text("damaged")
    page = visit(f"task={task.id}")
    assert "bm25" in curves(page)["pooled"] and not page.app.error
    assert [path.name in alert for alert in page.alerts] == [True]


def test_new_scores_for_an_uploaded_ranker_recolour_no_other(task, tmp_path):

    def upload(tag, sid):
        (tmp_path / "run").write_text(f"T0:1 Q0 {sid} 1 1 {tag}\n")
        CitationsRequest(task=task.folder, rankers="random", run_files=(tmp_path / "run",)).perform()
        return colours_of(browse(task)["tac2014"].values())

    steps = [upload(tag, 1) for tag in "fedcba"]
    assert all(step.items() <= steps[-1].items() for step in steps)
    assert upload("f", 2) == steps[-1]
