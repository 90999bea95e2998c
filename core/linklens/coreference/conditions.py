"""The gap between two groups of passages, for every head."""

import numpy as np

from linklens.arrays import Bools, Floats
from linklens.coreference.metrics import ratio
from linklens.coreference.statistics import MIN_PASSAGES_TO_TEST
from linklens.intervals import DRAWS, Differences, Estimate, resample_weights


def gaps(right: Floats, anaphors: Floats) -> Differences:
    """Each head's link F1 in the first group minus that in the second.

    `right` is (2, units, heads) and `anaphors` (2, units). A unit is a pair, or a passage that has none.
    """
    used = anaphors.any(axis=0)
    right = right[:, used].astype(np.float32)
    anaphors = anaphors[:, used, None].astype(np.float32)
    gap = np.subtract(*ratio(right.sum(axis=1, dtype=np.float64), anaphors.sum(axis=1, dtype=np.float64)))
    if np.count_nonzero(anaphors, axis=1).min() < MIN_PASSAGES_TO_TEST:
        return Differences.untested(gap)
    weights = resample_weights(right.shape[1])
    draws = np.subtract(*ratio(weights @ right, weights @ anaphors))
    return Differences(Estimate.resampled(gap, draws), clear=_survive_relabelling(gap, right, anaphors))


def _survive_relabelling(gap: Floats, right: Floats, anaphors: Floats) -> Bools:
    """A two-sided max-t permutation test. It is exact for few pairs too, where resampling would claim too much."""
    swapped = _swaps(anaphors[:, :, 0] > 0)

    def relabelled(counts: Floats) -> Floats:
        moved = swapped @ (counts[1] - counts[0])
        first, second = counts.sum(axis=1)
        return np.stack([first + moved, second - moved])

    by_chance = np.subtract(*ratio(relabelled(right), relabelled(anaphors)))
    spread = np.maximum(by_chance.std(axis=0), 1e-3)
    return np.abs(gap) / spread > np.quantile((np.abs(by_chance) / spread).max(axis=1), 0.95, method="higher") + 1e-3


def _swaps(present: Bools) -> Floats:
    """(DRAWS, units): 1 where a unit's groups change places. Units that lie in one group are dealt out again."""
    generator = np.random.default_rng(0)
    alone = ~present.all(axis=0)
    swapped = generator.random((DRAWS, present.shape[1])) < 0.5
    in_first = np.tile(present[0, alone], (DRAWS, 1))
    swapped[:, alone] = generator.permuted(in_first, axis=1) != in_first
    return swapped.astype(np.float32)
