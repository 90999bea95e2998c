"""Resampling shared by the head statistics, the ablation and the citation curves."""

from functools import lru_cache

import numpy as np

from linklens.arrays import Floats

DRAWS = 2000


@lru_cache(maxsize=8)
def resample_weights(units: int, *, seed: int = 0) -> Floats:
    """(DRAWS, units): how often each unit is drawn. The seed is fixed so that every comparison is paired."""
    return np.random.default_rng(seed).multinomial(units, np.full(units, 1 / units), size=DRAWS).astype(np.float32)


def interval(draws: Floats) -> tuple[Floats, Floats]:
    """The 95% percentile interval over the first axis."""
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    return low, high
