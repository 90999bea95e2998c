"""How sure a difference is, and how a head scores on books that had no say in choosing it."""

from collections.abc import Sequence

import numpy as np

from linklens.arrays import Bools, Floats, Ints
from linklens.coreference.measures import MEASURES, score
from linklens.coreference.metrics import COUNTS, ratio
from linklens.errors import LinklensError
from linklens.intervals import Differences, Estimate, resample_weights

# With fewer passages a bootstrap's intervals are far too narrow, so there are none and nothing is significant.
MIN_PASSAGES_TO_TEST = 10
MAX_SINGLE_BOOK_FOLDS = 10
FOLDS_OF_BOOKS = 5


def differences(counts: Floats, baseline: Floats, measure: str) -> Differences:
    """Paired bootstrap over passages. `counts` is (COUNTS, passages, systems), `baseline` (COUNTS, passages).

    The correction is single-step max-t, one-sided: a system's lead in standard errors must exceed the 95th
    percentile of the largest such lead that resampling alone produces. Unlike Bonferroni's, it allows for
    heads that rise and fall together.
    """
    rows = 1 + max(map(COUNTS.index, MEASURES[measure].needs))  # resampling the others would be wasted
    both = np.concatenate([counts, baseline[:, :, None]], axis=2)[:rows]
    whole = score(both.sum(axis=1), measure)
    difference = whole[:-1] - whole[-1]
    if np.count_nonzero(baseline[COUNTS.index("anaphors")]) < MIN_PASSAGES_TO_TEST:
        return Differences.untested(difference)
    resampled = score(resample_weights(both.shape[1]) @ both.astype(np.float32), measure)  # (draws, systems)
    draws = resampled[:, :-1] - resampled[:, -1:]
    error = np.maximum(draws.std(axis=0), 1e-6)
    threshold = np.quantile(ratio(draws - difference, error).max(axis=1), 0.95)
    beats = (difference > 1e-9) & (difference > threshold * error)
    return Differences(Estimate.resampled(difference, draws), clear=beats)


def sum_by_unit(counts: Floats, units: Ints) -> Floats:
    """Along the second axis, which has the passages."""
    order = np.argsort(units, kind="stable")
    return np.add.reduceat(counts[:, order], np.flatnonzero(np.diff(units[order], prepend=-1)), axis=1)


def book_folds(books: Sequence[str]) -> list[Bools]:
    """For each fold, which passages it scores: one book at a time, or five groups where books are many.

    A single book is divided into stretches of consecutive passages.
    """
    if len(books) < 2:
        raise LinklensError(
            "Choosing on other text than the one scored needs at least two passages. Scan more, "
            "take the weights of another run with --from, or name the heads yourself and use the method max or oracle."
        )
    names, book_of = np.unique(books, return_inverse=True)
    if len(names) == 1:
        count = min(len(books), FOLDS_OF_BOOKS)
        return [np.arange(len(books)) * count // len(books) == fold for fold in range(count)]
    count = len(names) if len(names) <= MAX_SINGLE_BOOK_FOLDS else FOLDS_OF_BOOKS
    return [book_of % count == fold for fold in range(count)]


def rank_systems(counts: Floats, measure: str = "conll_f1") -> Ints:
    """Best first; a tie goes to the earlier system."""
    return np.argsort(-score(counts.sum(axis=1), measure), kind="stable")


def held_out_best(counts: Floats, books: Sequence[str], measure: str) -> tuple[float, list[int]]:
    """The score of "the best head" when each fold's head is chosen on the other books, and the heads chosen."""
    folds = book_folds(books)
    chosen = [int(rank_systems(counts[:, ~fold], measure)[0]) for fold in folds]
    total = np.sum([counts[:, fold, head].sum(axis=1) for fold, head in zip(folds, chosen, strict=True)], axis=0)
    return float(score(total, measure)), chosen
