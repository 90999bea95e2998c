import numpy as np
import pytest

from linklens.coreference.ablation import OUTCOMES, effects


def first_outcome(sums, sizes):
    """The other outcomes have nothing to measure, and are left out."""
    alone = np.eye(len(OUTCOMES))[0]
    (effect,) = effects(np.array(sums, dtype=float)[..., None] * alone, np.array(sizes, dtype=float)[:, None] * alone)
    return effect


def test_the_excess_and_its_interval_by_hand():
    # Two passages, of 10 and 30 tokens. A resample is the first twice (1 in 4), both, or the second twice (1 in 4).
    effect = first_outcome([[20, 60], [25, 63], [21, 60], [23, 66]], [10, 30])
    assert (effect.outcome, effect.n, effect.intact) == ("loss_at", 40, 2)
    # Chosen: 8/40 on both; 3/30 and 5/10 on each alone.
    assert effect.chosen == pytest.approx((0.2, 0.1, 0.5))
    # The draws: 1/40 and 9/40. The least is the first draw on the second passage, the most the second on the first.
    assert effect.draws == pytest.approx([0.025, 0.225])
    assert effect.random == pytest.approx((0.125, 0, 0.3))
    # The extremes, each 1 resample in 16: 0.1 - 0.2 on the second passage, and 0.5 - 0.1 on the first.
    assert effect.excess == pytest.approx((0.075, -0.1, 0.4))


def test_heads_like_any_others_seldom_show_an_excess():
    generator = np.random.default_rng(0)
    found = [first_outcome(100 + generator.normal(size=(7, 20)), [50] * 20).excess for _ in range(200)]
    assert np.mean([excess.low > 0 or excess.high < 0 for excess in found]) < 0.08
