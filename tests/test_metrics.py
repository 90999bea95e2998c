import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from scorch import scores as scorch

from helpers import made_up_links, typed
from linklens.coreference import baselines, metrics
from linklens.coreference.scores import score_heads
from linklens.coreference.slices import SLICES, is_quoted, slice_members
from linklens.coreference.statistics import book_folds, differences, held_out_best
from linklens.corpora.load import load_corpus
from linklens.corpora.prepare import select
from linklens.reports.heads import baseline_report


def counts_of(key, response):
    return np.array([0, 0, 0, *metrics.cluster_counts(np.array(key), np.array(response))], dtype=float)


def test_the_worked_example_of_the_reference_scorer():
    # Key {a b c} {d e f g}; response {a b} {c d} {f g h i}.
    counts = counts_of([0, 0, 0, 1, 1, 1, 1, -1, -1], [0, 0, 1, 1, -1, 2, 2, 2, 2])
    assert metrics.precision_recall(counts, "muc") == pytest.approx((0.4, 0.4))
    assert metrics.precision_recall(counts, "b3") == pytest.approx((0.5, 35 / 84))
    assert metrics.precision_recall(counts, "ceafe") == pytest.approx((1.3 / 3, 0.65))


@given(st.lists(st.tuples(st.integers(-1, 4), st.integers(-1, 5)), max_size=30), st.booleans())
def test_agrees_with_scorch(pairs, sparse):
    key, response = zip((0, 0), (0, 0), *pairs, strict=True)
    as_sets = [
        [{n for n, e in enumerate(side) if e == entity} for entity in set(side) - {-1}] for side in (key, response)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(metrics, "_DENSE_CELLS", 0 if sparse else 1000)
        counts = counts_of(key, response)
    for name, theirs in (("muc", scorch.muc), ("b3", scorch.b_cubed), ("ceafe", scorch.ceaf_e)):
        recall, precision, f1 = theirs(*as_sets)
        assert (*metrics.precision_recall(counts, name), metrics.f1(counts, name)) == pytest.approx(
            (precision, recall, f1)
        )


def test_only_anaphors_link_and_a_missing_link_costs_recall_alone():
    passage = typed("[Ada|a] met [Bo|b]; [she|a] hugged [him|b] and [her|a] dog.")
    counts = metrics.link_counts(passage, np.array([[-1, 0, 0, 2, -1]]))[:, 0]
    assert counts[:3].tolist() == [1, 2, 3]
    assert metrics.f1(counts, "link_f1") == pytest.approx(0.4)
    assert metrics.closure(np.array([[-1, -1, 0, 2, 3, 1]])).tolist() == [[0, 1, 0, 0, 0, 1]]


def test_score_sums_over_documents_and_lines_up_formats(cli, tmp_path):
    key, response = tmp_path / "key.txt", tmp_path / "response.jsonl"
    key.write_text("# doc: one\n[Ada|a] ,  said [she|a] .\n# doc: two\n[Bo|b] [he|b] [him|b]")
    response.write_text(
        json.dumps({"doc_key": "one", "sentences": [["Ada", ",", "said", "she", "."]], "clusters": [[[0, 0], [3, 3]]]})
        + '\n{"doc_key": "three", "text": "x", "clusters": []}'
    )
    assert cli("score", key, response)["muc"] == pytest.approx({"precision": 1, "recall": 1 / 3, "f1": 0.5})
    assert "'two' is not in" in cli.stderr
    response.write_text('{"doc_key": "one", "text": "Other words", "clusters": []}')
    assert "different text" in cli("score", key, response, fails=True)


def test_baselines_by_hand():
    passage = typed(
        "[Mrs. Hale|h] saw [the old dog|d]. [[Her|h] son|s] fed [THE DOG|d], and [he|s] told [me|m] about [it|d]."
    )
    assert passage.strings[2:4] == ["Her", "Her son"]
    assert baselines.rules(passage).tolist() == [-1, -1, 0, -1, 1, 3, -1, -1]
    assert baselines.nearest(passage).tolist() == [-1, 0, 1, 1, 2, 4, 5, 6]
    drawn = baselines.random(passage)
    assert drawn[0] == -1 and (passage.spans[drawn[1:], 0] < passage.spans[1:, 0]).all()


def test_slices_by_hand():
    passage = typed(f"[Ada|a] met [Bo|b]. “[I|a] like [the lad|b],” said [Ada|a]. {'so ' * 60}[He|b] left.")
    members = {name: np.flatnonzero(row).tolist() for name, row in zip(SLICES, slice_members(passage), strict=True)}
    assert members == {
        "all": [2, 3, 4, 5], "pronoun": [2, 5], "name": [4], "nominal": [3], "within-10": [2, 3, 4], "within-50": [],
        "within-200": [5], "beyond-200": [], "quoted": [2, 3], "unquoted": [4, 5], "hard": [2, 3, 5],
    }  # fmt: skip


@pytest.mark.parametrize(("opening", "closing"), ["“”", '""', "‘’", "''", "「」", ("``", "''")])
def test_every_kind_of_quotation_mark(opening, closing):
    passage = typed(f"[He|a] said, {opening}don't tell [her|b],{closing} and [he|a] took the boys' ball to [her|b].")
    assert is_quoted(passage).tolist() == [False, True, False, False]


def test_correlations_and_habits_by_hand():
    passage = typed("[Ada|a] [Bo|b] [she|a] [he|b] [Ada|a] [Cy|c]")
    choices, weights = [-1, 0, 0, 2, 0, 4], [0, 0.1, 0.3, 0.35, 0.2, 0.05]
    scores = score_heads([(passage, made_up_links([choices], [weights]))])
    right, distance = [0, 1, 0, 1, 0], np.array([1, 2, 1, 4, 1])  # first mentions count here, as wrong
    expected = [spearmanr(score, right).statistic for score in (weights[1:], weights[1:] * np.log(distance + 1))]
    assert scores.correlations[:, 0] == pytest.approx(expected)
    assert scores.habits[:, 0, 0] == pytest.approx([1, 1, 2, 0.85])
    assert scores.calibration[:, 0, 0].sum(axis=1).tolist() == [2, 5]


def link_rows(right, anaphors=100):
    return np.stack([right, np.full_like(right, anaphors), np.full_like(right, anaphors)]).astype(float)


def test_the_correction_keeps_lucky_heads_unmarked_and_finds_a_real_one():
    generator = np.random.default_rng(0)
    right = generator.binomial(100, 0.5, size=(60, 400))
    right[:, 7] += 6
    found = differences(link_rows(right), link_rows(np.full(60, 50)), "link_f1")
    assert (found.low > 0).sum() > 5  # taken one at a time, several pass by luck
    assert np.flatnonzero(found.beats).tolist() == [7]
    assert found.high[7] - found.low[7] == pytest.approx(2 * 1.96 * 0.05 / 60**0.5, rel=0.25)
    assert not differences(link_rows(right[:4] + 30), link_rows(np.full(4, 50)), "link_f1").beats.any()


def test_the_best_head_is_chosen_without_the_book_it_is_scored_on():
    assert held_out_best(link_rows(np.array([[90, 20], [10, 60]])), ["a", "b"], "link_f1") == (
        pytest.approx(0.15),
        [1, 0],
    )
    books = [f"book{n // 2}" for n in range(60)]
    folds = np.array(book_folds(books))
    assert len(folds) == 5 and (folds.sum(axis=0) == 1).all() and (folds[:, ::2] == folds[:, 1::2]).all()


@pytest.mark.parametrize(
    ("name", "passages", "anaphors", "nearest"),
    [("bookcoref-predicted", 129, 19314, (0.455, 0.575)), ("litbank", 99, 21001, (0.395, 0.570))],
)
def test_the_real_corpora(corpora, name, passages, anaphors, nearest):
    report = baseline_report(select(load_corpus(name)).passages)
    scores = report["baselines"]["nearest"]
    assert (report["passages"], report["anaphors"]) == (passages, anaphors)
    assert (scores["link_f1"], scores["conll_f1"]) == pytest.approx(nearest, abs=0.001)
