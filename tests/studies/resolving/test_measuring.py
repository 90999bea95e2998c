import pytest

from linklens.corpora import proposals


def test_the_trained_pipeline_is_asked_for(cli, scan):
    assert proposals.INSTALL_PIPELINE in cli("measure-resolve", *scan[1:], fails=True)


def test_proposed_mentions_are_scored_beside_the_corpus_own(cli, scan, monkeypatch):
    """The rough rules stand in for the trained pipeline, so both must be given the same figures."""
    monkeypatch.setattr("linklens.studies.resolving.measuring.has_pipeline", lambda: True)
    given, kept, every, rough = cli("measure-resolve", *scan[1:])
    resolver = cli("combine", *scan[1:], "--method", "resolver", "--rank-by", "link_f1")
    assert (given["passages"], given["f1"]) == (4, 1) and given["conll_f1"] == pytest.approx(resolver["conll_f1"])
    assert (every["precision"], every["recall"]) == (rough["precision"], rough["recall"])
    assert 0 < kept["recall"] <= every["recall"] and 0 < every["conll_f1"] < 1
