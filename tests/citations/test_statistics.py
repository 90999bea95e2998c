import numpy as np
import pytest

from linklens.citations.statistics import paired


def test_two_rankers_are_compared_pair_by_pair():
    found = paired(np.array([0.5, 1, 1, 0.5]), np.array([1, 0.5, 0.5, 0.25]), ["a", "b"], np.array([1, 3]))
    assert found.difference.value == pytest.approx(0.75 / 4) and (found.citances_better, found.citances_worse) == (3, 1)
    assert tuple(found.by_topic.values()) == pytest.approx((-0.5, 1.25 / 3)) and np.isnan(found.difference[1:]).all()


def test_an_interval_resamples_whole_topics():
    """Of five topics one is won, and a draw has it more than three times in under 1% of cases."""
    found = paired(np.repeat([1.0, 0, 0, 0, 0], 10), np.zeros(50), list("abcde"), np.full(5, 10))
    assert found.difference == pytest.approx((0.2, 0, 0.6))
