from itertools import permutations

import numpy as np
import pytest

from linklens.citations import xts


def test_first_hits_by_hand_and_ties_go_to_the_earlier_sentence():
    order = xts.order_of(np.array([0.5, 0, 0, 0.1, 0, 0, 0, 0, 0.5, 0]))
    assert order[:4].tolist() == [0, 8, 3, 1]
    assert xts.first_hits(order, [5], 10).tolist() == [7, 6, 3, 2, 2, 1]


def test_chance_is_the_mean_over_every_order_and_the_closed_form():
    every = np.mean(
        [xts.measures_of(xts.first_hits(np.array(order), [1], 6)) for order in permutations(range(6))], axis=0
    )
    assert xts.chance([1], 6) == pytest.approx(every)
    assert xts.chance([3, 9], 200)[0, 0] == pytest.approx(2 / 199 * sum(1 / n for n in range(2, 201)))
