import numpy as np
import pytest

from helpers import made_up_links
from linklens.head import Head
from linklens.reports import passage_finding
from linklens.reports import passages as passages_module
from linklens.reports.passage_finding import ErrorFilter, next_with_error, telling_passage
from linklens.store.runs import get_run
from linklens.studies.texts import passages_of

HEAD, RIVAL = Head(0, 0), Head(0, 1)
# Each text, the links of the head, and those of its rival.
CORPUS = {
    "flawless": ("[Ada|a] met [Bo|b]. [Ada|a] left [Bo|b].", [-1, 0, 0, 1], [-1, 0, 0, 1]),
    "near": ("[Ada|a] met [Bo|b]. [Ada|a] left [Bo|b].", [-1, 0, 1, 1], [-1, 0, 1, 1]),
    "disputed": ("[Ada|a] saw [Bo|b]. [Ada|a] left [Bo|b].", [-1, 0, 1, 1], [-1, 0, 0, 1]),
    "far": ("[Ada|a] met [Bo|b] by the mill's old door. [Ada|a] left [Bo|b].", [-1, 0, 1, 1], [-1, 0, 1, 1]),
    "pronoun": ("[Ada|a] met [Bo|b]. [She|a] left [Bo|b].", [-1, 0, 1, 1], [-1, 0, 1, 1]),
}


@pytest.fixture
def scanned(cli, tiny, tmp_path, monkeypatch):
    """Stored links depend on the text alone, so each text is made unlike the others."""
    (tmp_path / "corpus").mkdir()
    for number, (name, (text, _, _)) in enumerate(CORPUS.items()):
        (tmp_path / "corpus" / f"{number}-{name}.txt").write_text(f"{text} The end of {name}.")
    run = get_run(cli("heads", "--model", tiny(), "--corpus", tmp_path / "corpus", "--no-filter")["run"])
    for key, (_, *links) in zip(run.input_keys, CORPUS.values(), strict=True):
        run.link_store.save(key, made_up_links(links, np.full((2, 4), 0.5)), "cpu")

    def tally_arrays(_run, _system, slice_name):
        by_passage = [(0, 0)] * 4 + [(0, 1)] if slice_name == "pronoun" else [(2, 2)] + [(1, 2)] * 4
        return np.array(by_passage).T

    monkeypatch.setattr(passages_module, "tally_arrays", tally_arrays)
    monkeypatch.setattr(passage_finding, "tally_arrays", tally_arrays)
    return run, passages_of(run)


def test_the_next_error_passes_every_filter(scanned):
    run, passages = scanned

    def found(**filters):
        passage = next_with_error(run, passages, HEAD, (run, RIVAL), ErrorFilter(**filters))
        return passage and list(CORPUS)[passages.index(passage)]

    assert found() == "near"
    assert found(rival_differs=True) == "disputed"
    assert found(least_words=6) == "far"
    assert found(least_words=7) is None
    assert found(rules_fail=True) == found(slice_name="pronoun") == "pronoun"
    assert found(slice_name="pronoun", least_words=2) is None


def test_the_opening_passage_has_errors_too_or_at_least_the_slice(scanned):
    run, passages = scanned
    assert telling_passage(run, passages, HEAD, "all", np.arange(5)) == passages[1]
    assert telling_passage(run, passages, HEAD, "pronoun", np.arange(5)) == passages[4]
