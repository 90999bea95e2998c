"""How sure a ranker's score is. Intervals resample whole topics, since a paper's citances are alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linklens.arrays import Floats, Ints
from linklens.intervals import Estimate, resample_weights

# With fewer, resampling gives an interval that is far too narrow, so its ends are NaN.
MIN_TOPICS_TO_TEST = 5


@dataclass(frozen=True)
class Paired:
    """One ranker's MRR minus another's."""

    difference: Estimate
    citances_better: int
    citances_worse: int
    by_topic: dict[str, float]


def _topic_sums(values: Floats, sizes: Ints) -> Floats:
    return np.add.reduceat(values, sizes.cumsum() - sizes)


def mean_over_topics(values: Floats, sizes: Ints) -> Estimate:
    """Of (citances, widths) values. `sizes` says how many citances each topic has, in order."""
    mean = values.mean(axis=0)
    if len(sizes) < MIN_TOPICS_TO_TEST:
        return Estimate.without_interval(mean)
    weights = resample_weights(len(sizes))
    return Estimate.resampled(mean, weights @ _topic_sums(values, sizes) / (weights @ sizes)[:, None])


def is_ahead_of_many(lead: Paired, sizes: Ints, candidates: int) -> bool:
    """For the best of so many candidates, one of which would lead by luck: a t test over topics, with Bonferroni."""
    from scipy.special import stdtrit

    if not lead.difference.low > 0:
        return False
    topics = len(sizes)
    deviations = sizes * (np.array(list(lead.by_topic.values())) - lead.difference.value)
    error = np.sqrt(topics / (topics - 1) * (deviations**2).sum()) / sizes.sum()
    return bool(lead.difference.value > error * stdtrit(topics - 1, 1 - 0.025 / candidates))


def paired(first: Floats, second: Floats, topics: Sequence[str], sizes: Ints) -> Paired:
    """From each citance's reciprocal rank under two rankers."""
    leads = first - second
    return Paired(
        difference=mean_over_topics(leads[:, None], sizes).at(0),
        citances_better=int((leads.round(6) > 0).sum()),
        citances_worse=int((leads.round(6) < 0).sum()),
        by_topic=dict(zip(topics, (_topic_sums(leads, sizes) / sizes).round(9).tolist(), strict=True)),
    )
