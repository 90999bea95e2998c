"""The statistics of an ablation: how much more the chosen heads matter than random ones, and how sure that is."""

from typing import NamedTuple

from linklens.arrays import Floats
from linklens.coreference.metrics import ratio
from linklens.intervals import DRAWS, Estimate, resample_weights

OUTCOMES = {
    "loss_at": "Loss at anaphors",
    "loss_after": "Loss just after anaphors",
    "loss_elsewhere": "Loss elsewhere",
    "link_f1_best_later": "Link F1, best later heads",
    "link_f1_all_later": "Link F1, all later heads",
}


class Effect(NamedTuple):
    outcome: str
    n: int  # tokens for a loss, links for an F1
    intact: float
    chosen: Estimate  # the change from the intact model
    random: Estimate  # the mean of the draws
    excess: Estimate  # chosen minus random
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
        chosen=Estimate.resampled(chosen, resampled_chosen),
        random=Estimate.resampled(random, resampled_random),
        excess=Estimate.resampled(chosen - random, resampled_chosen - resampled_random),
        draws=draws,
    )
