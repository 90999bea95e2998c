import json
from dataclasses import replace

import numpy as np
import pytest

import linklens
from linklens.citations import ranker, xts
from linklens.citations.catalogue import RANKERS, Entry, ranker_class
from linklens.citations.task import write_task
from linklens.studies.citations import experiment as study
from topics import TOPICS, topic


@pytest.fixture
def small_corpus(monkeypatch):
    monkeypatch.setattr("linklens.studies.citations.data.load_topics", lambda: (TOPICS, []))
    monkeypatch.setattr("linklens.studies.citations.data.is_downloaded", lambda _: True)


def test_no_ranker_trains_on_the_topic_it_scores():
    seen = {name: [t.id for t in study.training_topics(ranker_class(name)(), TOPICS[0], TOPICS)] for name in RANKERS}
    assert seen["nn1"] == seen["rsvm"] == ["T1", "T2"] and seen["fusion"] == ["T1", "T2", "T3", "T4", "T5"]
    assert not any("T0" in ids for ids in seen.values())


def test_the_papers_svm_ignores_the_citance_and_ours_does_not(small_corpus, cli):
    orders = xts.order_of(study.held_out_scores(ranker_class("rsvm")(), TOPICS[0], TOPICS))
    assert (orders == orders[0]).all()
    mrr = cli("citations", "--sets", "tac2014", "--rankers", "rsvm-pair,fusion-lexical,random")["tac2014"]["mrr"]
    assert min(mrr["rsvm-pair"][0], mrr["fusion-lexical"][0]) > 0.8 > mrr["random"][0]


def test_a_stopped_experiment_resumes(small_corpus, monkeypatch):
    request = study.CitationsRequest(sets="tac2014", rankers="bm25")
    scored, original = [], study.held_out_scores

    def stop_at_the_third(ranker, topic, *rest):
        scored.append(topic.id)
        if len(scored) == 3:
            raise KeyboardInterrupt
        return original(ranker, topic, *rest)

    monkeypatch.setattr(study, "held_out_scores", stop_at_the_third)
    with pytest.raises(KeyboardInterrupt):
        request.perform()
    assert len(request.perform().results["tac2014"]["bm25"].picks) == 18
    assert scored == ["T0", "T1", "T2", "T2"]


def test_a_trec_run_is_scored_and_kept(small_corpus, cli, tmp_path):
    first, second = (citance.targets[0] for citance in TOPICS[0].citances[:2])
    run = tmp_path / "mine.run"
    run.write_text(
        f"T0:1 Q0 {first} 1 2.5 mine\r\nT0:2\tQ0\t{(second + 7) % 14}\t1\t9\tmine\n\nT0:2 Q0 {second} 2 -1e-2 mine\n"
    )
    assert cli("citations", "--sets", "tac2014", "--rankers", "random", "--run", run)["tac2014"]["mrr"]["mine"][
        0
    ] == pytest.approx(1.5 / 18)
    assert "16 of tac2014's 18 citances are not ranked" in cli.stderr
    assert "mine" in study.browse()["tac2014"]
    run.write_text("T0:1 Q0 1 1 2 mine\nT0:1 Q0 99 2 1 mine")
    assert "line 2: T0 has no sentence" in cli(
        "citations", "--sets", "tac2014", "--rankers", "random", "--run", run, fails=True
    )


def test_a_ranker_with_a_model_is_one_class_and_one_line(small_corpus, cli, tiny, tmp_path, monkeypatch):
    given = []

    class Longest(ranker.Ranker):
        def score(self, paper, citances):
            given.append(self.model.name)
            return np.array([[len(text) for text in paper.texts]] * len(citances), dtype=float)

    monkeypatch.setattr(ranker, "Longest", Longest, raising=False)
    monkeypatch.setitem(RANKERS, "longest", Entry("ranker.Longest", "The longest sentence", tiny()))
    command = ["citations", "--sets", "tac2014", "--rankers", "longest"]
    assert cli(*command) == cli(*command) and given == [tiny()] * 3  # once for each topic
    assert "encoder llama @ sha256-" in cli(*command, as_json=False)  # the folder's name, without its path
    (tmp_path / "paper.txt").write_text("It rained. The moths stayed away all night.")
    assert linklens.locate(tmp_path / "paper.txt", "Rain.", ranker="longest").sid.tolist() == [1, 0]


def test_the_tasks_own_targets_score_1_as_a_run(small_corpus, cli, tmp_path):
    cli("citation-task", tmp_path, as_json=False)
    citances = [json.loads(line) for line in (tmp_path / "citances.jsonl").read_text().splitlines()]
    assert [one["text"] for one in citances[:6]] == TOPICS[0].queries and len(citances) == 30
    assert len((tmp_path / "sentences.jsonl").read_text().splitlines()) == 5 * 14
    targets = [line.split() for line in (tmp_path / "qrels.txt").read_text().splitlines()]
    (tmp_path / "run").write_text("".join(f"{citance} Q0 {sid} 1 1 perfect\n" for citance, _, sid, _ in targets))
    found = cli("citations", "--sets", "dsa2016", "--rankers", "position", "--run", tmp_path / "run")
    assert found["dsa2016"]["mrr"]["perfect"] == [1] * 6


def test_a_trec_runs_further_fields_are_ignored(small_corpus, cli, tmp_path):
    first, second = (citance.targets[0] for citance in TOPICS[0].citances[:2])
    (tmp_path / "run").write_text(f"T0:1 Q0 {first} 1 2 mine # sure\nT0:2 Q0 {second} 1 1 mine 0.4 x\n")
    found = cli("citations", "--sets", "tac2014", "--rankers", "random", "--run", tmp_path / "run")
    assert found["tac2014"]["mrr"]["mine"][0] == pytest.approx(2 / 18)


@pytest.mark.parametrize(
    ("name", "title"), [("J98-2005", "A title"), ("j98-2005", "A title"), ("mine", "The Potsdam commentary corpus.")]
)
@pytest.mark.parametrize(("others", "outcome"), [(0, "are not held out"), (2, "So they are not used")])
def test_a_topic_that_the_shipped_weights_saw_is_named_every_time(cli, tmp_path, name, title, others, outcome):
    seen = topic(name)
    sentences = (seen.paper.sentences[0]._replace(text=title), *seen.paper.sentences[1:])
    write_task([replace(seen, paper=replace(seen.paper, sentences=sentences)), *TOPICS[1 : 1 + others]], tmp_path)
    for _ in range(2):
        cli("citations", "--task", tmp_path, "--rankers", "fusion-lexical")
        assert f"trained on 1 of this task's topics, such as {name}" in cli.stderr and outcome in cli.stderr
        assert not (others and "keeps its shipped weights" in cli.stderr)
    paragraph = tmp_path.with_suffix(".tex")
    cli("citations", "--task", tmp_path, "--rankers", "fusion-lexical", "--methods", paragraph)
    said = " ".join(paragraph.read_text().split())
    assert ("which has 1 of these papers" in said, "not trained on" in said) == (not others, bool(others))
    cli("citations", "--task", tmp_path, "--rankers", "bm25")
    assert "shipped weights" not in cli.stderr


def test_new_topics_take_the_shipped_weights_with_no_such_warning(cli, tmp_path):
    write_task(TOPICS[:2], tmp_path)
    cli("citations", "--task", tmp_path, "--rankers", "fusion-lexical")
    assert "keeps its shipped weights" in cli.stderr and "trained on" not in cli.stderr
