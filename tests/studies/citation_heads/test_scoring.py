from dataclasses import replace

import numpy as np
import pytest

from linklens.attention import citation_heads
from linklens.citations.citation_heads import Attention
from linklens.citations.ranker import Parts
from linklens.citations.task import read_task, write_task
from linklens.studies.citations.experiment import held_out_scores
from topics import TOPICS


@pytest.fixture
def task(tmp_path):
    write_task(TOPICS, tmp_path / "task")
    return tmp_path / "task"


def test_a_task_reads_back_and_gives_curves(cli, task, no_corpora):
    assert [(one.set, one.paper, [c.targets for c in one.citances]) for one in read_task(task)] == [
        (one.set, one.paper, [c.targets for c in one.citances]) for one in TOPICS[:5]
    ]
    found = cli("citations", "--task", task, "--rankers", "bm25,fusion-lexical,random")
    assert {name: one["citances"] for name, one in found.items()} == {"tac2014": 18, "dsa2016": 12}
    mrr = found["tac2014"]["mrr"]
    assert min(mrr["bm25"][0], mrr["fusion-lexical"][0]) > 0.8 and mrr["random"][0] == pytest.approx(0.2323, abs=1e-4)
    (task / "qrels.txt").write_text("T0:1 0 99 1\n")
    assert "qrels.txt, line 1: the paper that T0:1 cites has no sentence" in cli(
        "citations", "--task", task, fails=True
    )


def test_each_heads_mrr_is_that_of_its_attention_and_papers_are_read_once(cli, tiny, task, no_corpora, monkeypatch):
    read, attention = [], citation_heads.attention_to_sentences
    monkeypatch.setattr(
        citation_heads, "attention_to_sentences", lambda *given: read.append(attention(*given)) or read[-1]
    )
    cli("citation-heads", "--model", tiny(), "--task", task, "--limit", 2)
    heads = cli("citation-heads", "--model", tiny(), "--task", task)["heads"]
    cli("citations", "--model", tiny(), "--task", task, "--rankers", "attention")
    assert len(read) == 5
    for width in (0, 3):
        ranks = [
            next(n for n, place in enumerate(np.argsort(-row), start=1) if abs(place - citance.targets[0]) <= width)
            for topic, shares in zip(TOPICS, read, strict=False)
            for citance, row in zip(topic.citances, shares[7], strict=True)
        ]
        assert heads[7]["mrr"][width] == pytest.approx(np.mean(1 / np.array(ranks)), abs=1e-5)
    assert "is an encoder" in cli("citation-heads", "--model", tiny("bert"), "--task", task, fails=True)


def test_the_scored_topic_has_no_say_in_the_heads():
    def reader(paper, citances):
        """Head 0 is right on the first topic alone, and head 1 on the others."""
        number, topic = next((n, one) for n, one in enumerate(TOPICS) if one.paper is paper)
        shares = np.random.default_rng(number).random((4, len(citances), len(paper.texts))) / 100
        shares[min(number, 1), range(len(citances)), [one.targets[0] for one in topic.citances]] = 1
        return shares

    ranker = Attention(Parts(reader=reader))
    scores = held_out_scores(ranker, TOPICS[0], TOPICS)
    assert ranker.trained.heads == [1]
    relabelled = replace(TOPICS[0], citances=tuple(replace(one, targets=(0,)) for one in TOPICS[0].citances))
    np.testing.assert_array_equal(held_out_scores(ranker, relabelled, [relabelled, *TOPICS[1:]]), scores)


def test_a_cluster_reads_as_one_process_does(cli, tiny, task, no_corpora, tmp_path, distributed):
    command = ["citation-heads", "--model", tiny(), "--task", task, "--dtype", "float32", "--force"]
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options, local_directory=tmp_path / "workers") as cluster:
        clustered = cli(*command, "--scheduler", cluster.scheduler_address)["heads"]
    np.testing.assert_allclose([one["mrr"] for one in clustered], [one["mrr"] for one in cli(*command)["heads"]])
