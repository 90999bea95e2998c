import numpy as np
import pytest

from linklens.coreference.conditions import gaps


@pytest.mark.parametrize("paired", [True, False])
def test_with_no_true_gap_any_head_is_seldom_marked(paired):
    generator, anaphors = np.random.default_rng(0), np.ones((2, 60))
    if not paired:
        anaphors[0, :20] = anaphors[1, 20:] = 0
    draws = ((generator.random((2, 60, 50)) < 0.6) * anaphors[:, :, None] for _ in range(120))
    assert np.mean([gaps(right, anaphors).clear.any() for right in draws]) < 0.1


def test_a_true_gap_is_marked_and_pairs_are_resampled_whole():
    right = np.tile(np.random.default_rng(0).random((1, 80, 20)) < 0.5, (2, 1, 1)).astype(float)
    right[0, :, 3] = 1
    found = gaps(right, np.ones((2, 80)))
    assert np.flatnonzero(found.clear).tolist() == [3] and found.estimate.value[3] == pytest.approx(
        1 - right[1, :, 3].mean()
    )
    gap, low, high = found.estimate
    assert low[0] == high[0] == 0 < low[3] < gap[3] < high[3]
