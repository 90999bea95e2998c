import numpy as np
import pytest

from linklens.coreference.statistics import book_folds, differences, held_out_best


def link_rows(right, anaphors=100):
    return np.stack([right, np.full_like(right, anaphors), np.full_like(right, anaphors)]).astype(float)


def test_the_correction_keeps_lucky_heads_unmarked_and_finds_a_real_one():
    generator = np.random.default_rng(0)
    right = generator.binomial(100, 0.5, size=(60, 400))
    right[:, 7] += 6
    found = differences(link_rows(right), link_rows(np.full(60, 50)), "link_f1")
    assert (found.estimate.low > 0).sum() > 5  # taken one at a time, several pass by luck
    assert np.flatnonzero(found.clear).tolist() == [7]
    assert found.estimate.high[7] - found.estimate.low[7] == pytest.approx(2 * 1.96 * 0.05 / 60**0.5, rel=0.25)
    assert differences(link_rows(right[:4] + 30), link_rows(np.full(4, 50)), "link_f1").clear is None


def test_the_best_head_is_chosen_without_the_book_it_is_scored_on():
    assert held_out_best(link_rows(np.array([[90, 20], [10, 60]])), ["a", "b"], "link_f1") == (
        pytest.approx(0.15),
        [1, 0],
    )
    books = [f"book{n // 2}" for n in range(60)]
    folds = np.array(book_folds(books))
    assert len(folds) == 5 and (folds.sum(axis=0) == 1).all() and (folds[:, ::2] == folds[:, 1::2]).all()
