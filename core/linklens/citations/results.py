"""Rankers' results, citance by citance, and the statistics over them. Intervals resample whole topics."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from linklens.arrays import Floats, Ints
from linklens.bootstrap import interval, resample_weights
from linklens.citations.xts import MEASURES

POOLED = "pooled"


@dataclass(frozen=True)
class Result:
    """One ranker on one set, or on several pooled."""

    meta: dict[str, Any]
    measures: Floats  # (seeds, citances, WIDTHS, MEASURES)
    picks: Ints  # (citances, 10): the first seed's top sentences, -1 where there are none

    @property
    def topics(self) -> list[dict[str, Any]]:
        return self.meta["topics"]

    @property
    def sizes(self) -> Ints:
        return np.array([topic["citances"] for topic in self.topics])

    def mean(self, measure: str = "mrr") -> Floats:
        """(WIDTHS,), over citances and seeds."""
        return self.by_seed(measure).mean(axis=0)

    def by_seed(self, measure: str = "mrr") -> Floats:
        return self.measures[..., MEASURES.index(measure)].mean(axis=1, dtype=np.float64)

    def topic_sums(self) -> Floats:
        """(topics, WIDTHS): summed reciprocal ranks."""
        return np.add.reduceat(self.measures[..., 0].mean(axis=0, dtype=np.float64), self.sizes.cumsum() - self.sizes)

    def interval(self) -> tuple[Floats, Floats]:
        return _topic_interval(self.topic_sums(), self.sizes)


def _topic_interval(sums: Floats, sizes: Ints) -> tuple[Floats, Floats]:
    weights = resample_weights(len(sizes))
    return interval(weights @ sums / (weights @ sizes)[:, None])


def pool(results: Sequence[Result]) -> Result:
    meta = results[0].meta | {"set": POOLED, "topics": [topic for result in results for topic in result.topics]}
    return Result(
        meta, np.concatenate([r.measures for r in results], axis=1), np.concatenate([r.picks for r in results])
    )


def compare(first: Result, second: Result, width: int) -> dict[str, Any]:
    """MRR of `first` minus `second`, paired by citance."""
    sums = (first.topic_sums() - second.topic_sums())[:, [width]]
    low, high = _topic_interval(sums, first.sizes)
    by_citance = (first.measures[:, :, width, 0].mean(axis=0) - second.measures[:, :, width, 0].mean(axis=0)).round(6)
    return {
        "difference": float(sums.sum() / first.sizes.sum()),
        "low": float(low[0]),
        "high": float(high[0]),
        "citances": {"first": int((by_citance > 0).sum()), "second": int((by_citance < 0).sum())},
        "topics": {t["id"]: round(float(s), 9) for t, s in zip(first.topics, sums[:, 0] / first.sizes, strict=True)},
    }
