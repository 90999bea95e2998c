"""An estimate with its 95% interval, as every study gives it, and the resampling that most of them use."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from linklens.arrays import Bools, Floats

DRAWS = 2000


@lru_cache(maxsize=8)
def resample_weights(units: int, *, seed: int = 0) -> Floats:
    """(DRAWS, units): how often each unit is drawn. The seed is fixed so that every comparison is paired."""
    return np.random.default_rng(seed).multinomial(units, np.full(units, 1 / units), size=DRAWS).astype(np.float32)


def number(value: float | Floats) -> float | None:
    """JSON has no NaN."""
    return None if np.isnan(value) else float(value)


class Estimate(NamedTuple):
    """Of one quantity, or of many in arrays of one shape. What is unknown is NaN."""

    value: Floats
    low: Floats
    high: Floats

    @classmethod
    def resampled(cls, value: ArrayLike, draws: Floats) -> "Estimate":
        """With the percentile interval over the first axis of `draws`."""
        low, high = np.quantile(draws, [0.025, 0.975], axis=0)
        return cls(np.asarray(value), low, high)

    @classmethod
    def without_interval(cls, value: ArrayLike) -> "Estimate":
        unknown = np.full(np.shape(value), np.nan)
        return cls(np.asarray(value), unknown, unknown)

    @property
    def has_interval(self) -> bool:
        return not np.isnan(self.low).all()

    def at(self, index: int) -> "Estimate":
        """One of many. What follows is for one."""
        return Estimate(self.value[index], self.low[index], self.high[index])

    def verdict(self, *, above: str, below: str, unclear: str) -> str:
        """The words for where the interval lies from zero."""
        if self.low > 0:
            return above
        return below if self.high < 0 else unclear

    def interval_in_words(self, form: str) -> str:
        return f"95% interval {self.low:{form}} to {self.high:{form}}"

    def in_words(self, form: str, unit: str = "") -> str:
        """As in "+0.015 MRR (95% interval -0.002 to +0.030)"."""
        value = f"{self.value:{form}} {unit}".rstrip()
        return f"{value} ({self.interval_in_words(form)})" if self.has_interval else value

    def columns(self, name: str, prefix: str = "") -> dict[str, float | None]:
        """For a table's row or for JSON."""
        return {name: number(self.value), f"{prefix}low": number(self.low), f"{prefix}high": number(self.high)}


class Differences(NamedTuple):
    """One for each of many systems, tested together."""

    estimate: Estimate
    clear: Bools | None  # at a 5% chance of any false mark among them all; None with too little data to tell

    @classmethod
    def untested(cls, values: Floats) -> "Differences":
        return cls(Estimate.without_interval(values), None)
