"""Extended target spans: a sentence counts as right within so many sentences of a target."""

from collections.abc import Sequence

import numpy as np

from linklens.arrays import Bools, Floats, Ints
from linklens.errors import LinklensError

WIDTHS = tuple(range(6))
CUTOFFS = (1, 3, 10)
RANK_MEASURES = ("mrr", *(f"hit@{cutoff}" for cutoff in CUTOFFS))


def checked_width(width: int) -> int:
    if width not in WIDTHS:
        raise LinklensError(f"The width must be from 0 to {max(WIDTHS)}, not {width!r}.")
    return int(width)


def order_of(scores: Floats) -> Ints:
    """Sentences from best to worst, along the last axis. A tie goes to the earlier sentence."""
    return np.argsort(-scores, axis=-1, kind="stable")


def distance_to_target(sentences: int, targets: Sequence[int]) -> Ints:
    return np.abs(np.arange(sentences)[:, None] - np.asarray(targets)).min(axis=1)


def first_hits(order: Ints, targets: Sequence[int], sentences: int) -> Floats:
    """(WIDTHS,): the rank, from 1, of the first right sentence; infinite if `order` stops before one."""
    distance = distance_to_target(sentences, targets)[order]
    ranks = np.arange(1, len(order) + 1, dtype=np.float64)
    return np.array([ranks[distance <= width].min(initial=np.inf) for width in WIDTHS])


def reciprocal_ranks(scores: Floats, right: Bools) -> Floats:
    """Of the first right sentence, for many rankers at once. `right` is (citances, sentences), as `scores` ends."""
    best = np.where(right, scores, -np.inf)
    top = best.max(axis=-1, keepdims=True)
    first = best.argmax(axis=-1, keepdims=True)
    ahead = (scores > top) | ((scores == top) & (np.arange(scores.shape[-1]) < first))
    return 1 / (1 + ahead.sum(axis=-1))


def measures_of(ranks: Floats) -> Floats:
    """RANK_MEASURES on a new last axis."""
    return np.stack([1 / ranks, *(ranks <= cutoff for cutoff in CUTOFFS)], axis=-1)


def chance(targets: Sequence[int], sentences: int) -> Floats:
    """(WIDTHS, RANK_MEASURES): their exact expectation under a random order.

    With m right sentences of N, the first comes at rank r when r - 1 wrong ones are drawn and then a right one.
    """
    distance = distance_to_target(sentences, targets)
    drawn = np.arange(sentences)
    expected = []
    for width in WIDTHS:
        right_next = np.minimum((distance <= width).sum() / (sentences - drawn), 1)
        all_wrong_so_far = np.append(1, np.cumprod(1 - right_next)[:-1])
        expected.append((all_wrong_so_far * right_next) @ measures_of(drawn + 1.0))
    return np.array(expected)
