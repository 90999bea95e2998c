import numpy as np
import pytest

from linklens.coreference.patching import does_the_task, effects, moments


def test_an_effect_is_the_mean_fall_over_the_mean_gap():
    gaps, falls = np.array([1.0, 3.0]), np.array([[1.0, 0.5], [0.0, 1.5]])
    found = effects(moments(falls, gaps), gaps)
    assert found.value.tolist() == [0.25, 0.5] and not found.has_interval
    gaps = np.tile(gaps, 3)
    steady = effects(moments(np.tile(falls, (3, 1)), gaps), gaps)
    assert steady.low[0] < 0.25 < steady.high[0] and steady.low[1] == steady.high[1] == 0.5


def test_intervals_cover_the_truth_and_no_task_is_found_in_noise():
    generator, covered, claimed = np.random.default_rng(0), [], []
    for _ in range(600):
        gaps = generator.normal(3, 1.5, 30)
        found = effects(moments(0.4 * gaps[:, None] + generator.normal(0, 1, (30, 1)), gaps), gaps)
        covered.append(found.low[0] < 0.4 < found.high[0])
        claimed.append(does_the_task(generator.normal(0, 1, 30)))
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025) and np.mean(claimed) < 0.05
