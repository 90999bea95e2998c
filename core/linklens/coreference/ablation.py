"""The statistics of an ablation: how much more the chosen heads matter than random ones, and how sure that is."""

from typing import NamedTuple

from linklens.arrays import Floats
from linklens.bootstrap import DRAWS, interval, resample_weights
from linklens.coreference.metrics import ratio

OUTCOMES = {
    "loss_at": "Loss at anaphors",
    "loss_after": "Loss just after anaphors",
    "loss_elsewhere": "Loss elsewhere",
    "link_f1_best_later": "Link F1, best later heads",
    "link_f1_all_later": "Link F1, all later heads",
}


class Change(NamedTuple):
    """From the intact model, with its 95% interval."""

    change: float
    low: float
    high: float


class Effect(NamedTuple):
    outcome: str
    n: int  # tokens for a loss, links for an F1
    intact: float
    chosen: Change
    random: Change  # the mean of the draws
    excess: Change  # chosen minus random
    draws: list[float]


def effects(sums: Floats, sizes: Floats) -> list[Effect]:
    """`sums` is (conditions, passages, OUTCOMES): intact, chosen, then each draw. `sizes` is (passages, OUTCOMES)."""
    return [
        _effect(outcome, sums[:, :, column], sizes[:, column])
        for column, outcome in enumerate(OUTCOMES)
        if sizes[:, column].sum() > 0
    ]


def _effect(outcome: str, sums: Floats, sizes: Floats) -> Effect:
    """Intervals resample the passages and, for the random heads, the draws too."""
    changes = sums[1:] - sums[0]  # (head sets, passages)
    chosen, *draws = (changes.sum(axis=1) / sizes.sum()).tolist()
    random = sum(draws) / len(draws)

    passage_weights = resample_weights(len(sizes)).T
    resampled = ratio(changes @ passage_weights, sizes @ passage_weights)  # (head sets, DRAWS)
    draw_weights = resample_weights(len(draws), seed=1).T.reshape(len(draws), DRAWS)
    resampled_chosen = resampled[0]
    resampled_random = (resampled[1:] * draw_weights).mean(axis=0)
    return Effect(
        outcome=outcome,
        n=int(sizes.sum()),
        intact=float(sums[0].sum() / sizes.sum()),
        chosen=_with_interval(chosen, resampled_chosen),
        random=_with_interval(random, resampled_random),
        excess=_with_interval(chosen - random, resampled_chosen - resampled_random),
        draws=draws,
    )


def _with_interval(change: float, resampled: Floats) -> Change:
    low, high = interval(resampled)
    return Change(change, float(low), float(high))
