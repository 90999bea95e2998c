import numpy as np
import pytest

from linklens.citations import ranker
from linklens.citations.catalogue import RANKERS, Entry
from linklens.citations.task import write_task
from linklens.studies.citations import folds
from topics import topic


@pytest.fixture
def spy(monkeypatch):
    """A ranker that notes its fits, and is right only on a paper that it was not fitted on."""

    class Spy(ranker.Ranker):
        trains_on = "all"
        fits = []  # noqa: RUF012

        def fit(self, topics, seed):
            self.fits.append({one.id for one in topics})

        def score(self, paper, citances):
            right = np.array([[text.startswith(citance) for text in paper.texts] for citance in citances], dtype=float)
            return -right if paper.id in self.fits[-1] else right

    monkeypatch.setattr(ranker, "Spy", Spy, raising=False)
    monkeypatch.setitem(RANKERS, "spy", Entry("ranker.Spy", "Notes its fits"))
    return Spy


def made_up(count, sets=1):
    return [topic(f"T{n}", f"set{n % sets}", n) for n in range(count)]


@pytest.mark.parametrize(("count", "sets", "fits"), [(4, 1, 4), (15, 1, 10), (60, 1, 10), (30, 30, 10)])
def test_more_topics_take_no_more_fits_and_none_is_seen_before_it_is_scored(cli, spy, tmp_path, count, sets, fits):
    write_task(made_up(count, sets), tmp_path)
    command = ["citations", "--task", tmp_path, "--rankers", "spy"]
    assert {found["mrr"]["spy"][0] for found in cli(*command).values()} == {1}
    assert len(spy.fits) == fits and sum(count - len(seen) for seen in spy.fits) == count
    assert ("left out in 10 folds" if count > 10 else "one topic left out") in cli(*command, as_json=False)


def test_a_ranker_that_learns_within_a_set_always_has_some_of_it(cli, spy, tmp_path):
    spy.trains_on = "set"
    write_task(made_up(20, sets=10), tmp_path)
    assert {found["mrr"]["spy"][0] for found in cli("citations", "--task", tmp_path, "--rankers", "spy").values()} == {
        1
    }
    assert [len(seen) for seen in spy.fits] == [1] * 20


def test_the_public_corpus_still_leaves_out_one_topic(cli, spy, monkeypatch):
    topics = [topic(f"T{n}", "tac2014", n) for n in range(12)]
    monkeypatch.setattr("linklens.studies.citations.data.load_topics", lambda: (topics, []))
    cli("citations", "--sets", "tac2014", "--rankers", "spy")
    assert [len(seen) for seen in spy.fits] == [11] * 12


@pytest.mark.parametrize(("limit", "most", "said"), [("MAX_TOPICS", 2, "3 topics"), ("MAX_PAIRS", 251, "252 pairs")])
def test_too_large_a_task_is_refused_before_any_ranker_is_scored(
    cli, spy, tmp_path, cache, monkeypatch, limit, most, said
):
    monkeypatch.setattr(folds, limit, most)
    write_task(made_up(3), tmp_path)
    error = cli("citations", "--task", tmp_path, "--rankers", "position,spy", fails=True)
    assert said in error and f"limit of {most}" in error and not list(cache.rglob("*.npz"))
    assert "position" in cli("citations", "--task", tmp_path, "--rankers", "position")["set0"]["mrr"]
