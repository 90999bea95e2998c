import json
from dataclasses import replace

import pytest

from linklens.citations import match
from linklens.models import resolve
from linklens.studies.citations import train_match
from topics import topic

PAPERS = [topic(f"T{n}", seed=n) for n in range(12)]


@pytest.fixture
def train(cli, tiny, tmp_path, monkeypatch):
    def trained_on(topics):
        monkeypatch.setattr(train_match, "load_topics", lambda: (topics, []))
        monkeypatch.setattr(train_match, "DEFAULT_ENCODER", tiny("bert"))
        monkeypatch.setattr(train_match, "_FOLDS", 3)
        return cli("train-match", "--output", tmp_path / "match.json")

    return trained_on


def test_the_written_weights_tell_a_new_papers_citances_from_anothers(train, tiny, tmp_path, monkeypatch):
    held_out = train(PAPERS)
    written = json.loads((tmp_path / "match.json").read_text())
    assert written["encoder"] == vars(resolve(tiny("bert"))) and written["held_out"] == held_out
    assert held_out["words"]["auc"] > 0.95 and held_out["words and meaning"]["auc"] > 0.95
    assert held_out["words, first 12 sentences"]["auc"] < held_out["words"]["auc"]

    monkeypatch.setattr(match, "MATCH_FILE", tmp_path / "match.json")
    monkeypatch.setattr(match, "_shipped", match._shipped.__wrapped__)
    new, other = topic("new", seed=98), topic("other", seed=99)
    assert match.match(new.paper.texts, new.queries, None).min() > 0.5
    assert match.match(new.paper.texts, other.queries, None).mean() < match.NO_MATCH_BELOW


def test_citances_of_no_paper_are_matched_at_chance(train):
    unrelated = [replace(one, paper=topic(one.id, seed=100 + n).paper) for n, one in enumerate(PAPERS)]
    assert [one["auc"] for one in train(unrelated).values()] == pytest.approx([0.5] * 4, abs=0.1)
