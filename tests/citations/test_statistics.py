import numpy as np
import pytest

from linklens.citations.statistics import paired


def test_two_rankers_are_compared_pair_by_pair():
    found = paired(np.array([0.5, 1, 1, 0.5]), np.array([1, 0.5, 0.5, 0.25]), ["a", "b"], np.array([1, 3]))
    assert found.difference == pytest.approx(0.75 / 4) and (found.citances_better, found.citances_worse) == (3, 1)
    assert (found.low, found.high) == pytest.approx((-0.5, 1.25 / 3)) == tuple(found.by_topic.values())
