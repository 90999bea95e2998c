"""Every measure of a head, in one table. The command line, the library and the pages all list it from here."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from linklens.arrays import Floats
from linklens.coreference.metrics import COUNTS, LINK_COUNTS, conll_f1, f1
from linklens.errors import require_choice


class Measure(NamedTuple):
    title: str
    # The stored rows that it reads: counts, or for a correlation its own.
    needs: tuple[str, ...]
    # From counts, whose first axis is COUNTS. A correlation has none, since it does not add up over passages.
    of_counts: Callable[[Floats], Floats] | None = None


MEASURES = {
    "conll_f1": Measure("CoNLL F1", COUNTS, conll_f1),
    "link_f1": Measure("Link F1", LINK_COUNTS, partial(f1, metric="link")),
    "muc_f1": Measure("MUC F1", COUNTS, partial(f1, metric="muc")),
    "b3_f1": Measure("B³ F1", COUNTS, partial(f1, metric="b3")),
    "ceafe_f1": Measure("CEAFe F1", COUNTS, partial(f1, metric="ceafe")),
    "spearman": Measure("Spearman", ("spearman",)),
    "spearman_weighted": Measure("Weighted Spearman", ("spearman_weighted",)),
}
USUAL_MEASURE = "conll_f1"  # the head paper's


def is_correlation(measure: str) -> bool:
    return MEASURES[measure].of_counts is None


def counted_measures() -> list[str]:
    """Those that baselines and combinations have too."""
    return [name for name in MEASURES if not is_correlation(name)]


def check_ranking(measure: str) -> None:
    require_choice(measure, counted_measures(), "Heads are not ranked by")


def score(counts: Floats, measure: str) -> Floats:
    of_counts = MEASURES[measure].of_counts
    if of_counts is None:
        raise ValueError(f"{measure} is not made from counts.")
    return of_counts(counts)
