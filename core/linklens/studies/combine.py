"""Scoring a combination of a run's heads, with everything chosen on other books than the one scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from linklens.arrays import Arrays, Bools, Floats, Ints
from linklens.coreference import learned
from linklens.coreference.anaphors import is_anaphor
from linklens.coreference.combination import METHODS, combined_links, shared_errors
from linklens.coreference.links import Head, parse_heads
from linklens.coreference.metrics import COUNTS, F1_MEASURES, f1, link_counts
from linklens.coreference.statistics import book_folds, rank_systems
from linklens.errors import LinklensError, log
from linklens.keys import digest
from linklens.progress import track
from linklens.store.links import Detail
from linklens.store.runs import Run, provenance
from linklens.studies.scan import ensure_links, load_links

# Raise this when the same heads would combine into other links.
COMBINING_METHOD = 1
CURVE_SIZES = (1, 2, 3, 5, 8, 16)
MAX_LEARNED_HEADS = 128


@dataclass(frozen=True)
class Combination:
    key: str
    method: str
    top: int | None  # None where the user named the heads
    heads: list[Head]  # with `top`, the best on all books: the ones to take to new text
    fold_heads: list[list[Head]]  # the heads that each fold was scored with
    fold_of: Ints  # (passages,)
    coefficients: Floats  # (folds, features); empty unless learned
    counts: Floats  # (COUNTS, passages)
    shared_errors: Ints  # (heads, heads)

    @property
    def title(self) -> str:
        which = f"the top {self.top}" if self.top else ", ".join(map(str, self.heads))
        return f"{METHODS[self.method]} of {which}"

    def score(self, measure: str) -> float:
        return float(f1(self.counts.sum(axis=1, dtype=np.float64), measure))

    def report(self, run: Run) -> dict[str, Any]:
        books = np.array(run.column("book"))
        return {
            "method": self.method,
            "sees_the_answer": self.method == "oracle",
            "chosen_on": held_out_on(run) if len(self.fold_heads) > 1 else None,
            **{measure: self.score(measure) for measure in F1_MEASURES},
            "heads": [str(head) for head in self.heads],
            "folds": [
                {"books": sorted(set(books[self.fold_of == fold].tolist())), "heads": [str(head) for head in heads]}
                for fold, heads in enumerate(self.fold_heads)
            ],
        }


def _key(method: str, top: int | None, heads: Sequence[Head]) -> str:
    return digest(COMBINING_METHOD, method, top or list(heads))


def _from_stored(meta: dict[str, Any], arrays: Arrays) -> Combination:
    heads, fold_heads = parse_heads(meta["heads"]), [parse_heads(heads) for heads in meta["fold_heads"]]
    return Combination(meta["key"], meta["method"], meta["top"], heads, fold_heads, **arrays)


def stored_combinations(run: Run, key: str = "*") -> list[Combination]:
    found = [_from_stored(*stored) for stored in run.attachments(f"combination-{key}")]
    current = [one for one in found if one.key == _key(one.method, one.top, one.heads)]
    return sorted(current, key=lambda one: (one.top is None, len(one.heads), list(METHODS).index(one.method)))


def detail_needed(method: str) -> Detail:
    """Coarse weights would tie where the true ones do not, so no combination is made from them."""
    return Detail.ROUNDED if method == "learned" else Detail.FIRST_CHOICES


def check_method(method: str) -> None:
    if method not in METHODS:
        raise LinklensError(f"The method must be one of {', '.join(METHODS)}, not {method!r}.")


def combine(
    run: Run,
    method: str,
    *,
    top: int = 5,
    heads: Sequence[Head] = (),
    force: bool = False,
    device: str | None = None,
) -> Combination:
    check_method(method)
    if not heads and not 1 <= top <= len(run.heads):
        raise LinklensError(f"--top must be from 1 to this model's {len(run.heads)} heads, not {top}.")
    if method == "learned" and (len(heads) or top) > MAX_LEARNED_HEADS:
        raise LinklensError(f"The method learned takes at most {MAX_LEARNED_HEADS} heads.")
    if method != "oracle" and len(set(run.column("book"))) == 1 < len(run.meta["passages"]):
        log.warning("This run has one book, so what is chosen is chosen on its other passages, not on other books.")
    size = None if heads else top
    key = _key(method, size, heads)
    if not force and (stored := stored_combinations(run, key)):
        return stored[0]

    overall = list(heads) or run.ranked_heads[:top]
    folds, fold_heads = _choose(run, method, size, overall)
    passages = run.passages(download=True)
    needed = detail_needed(method)
    ensure_links(run, passages, sorted({*overall, *(head for chosen in fold_heads for head in chosen)}), device, needed)
    counts = np.zeros((len(COUNTS), len(passages)), dtype=np.float32)
    coefficients = np.zeros((len(folds), len(overall) * learned.FEATURES_PER_HEAD if method == "learned" else 0))
    for fold in track(range(len(folds)), f"Combining {len(overall)} heads by {method}", len(folds)):
        if method == "learned":
            coefficients[fold] = learned.fit(
                [
                    (
                        learned.make_pairs(load_links(run, passage, fold_heads[fold]), is_anaphor(passage)),
                        passage.entities,
                    )
                    for passage, scored in zip(passages, folds[fold], strict=True)
                    if not scored
                ]
            )
        for index in np.flatnonzero(folds[fold]):
            links = load_links(run, passages[index], fold_heads[fold], needed)
            chosen, _ = combined_links(method, passages[index], links, coefficients[fold])
            counts[:, index] = link_counts(passages[index], chosen[None])[:, 0]
    meta = {
        "key": key,
        "method": method,
        "top": size,
        "heads": [str(head) for head in overall],
        "fold_heads": [[str(head) for head in chosen] for chosen in fold_heads],
        "provenance": provenance(),
    }
    arrays: Arrays = {
        "fold_of": np.argmax(folds, axis=0),
        "coefficients": coefficients,
        "counts": counts,
        "shared_errors": np.sum([shared_errors(p, load_links(run, p, overall, needed)) for p in passages], axis=0),
    }
    try:
        run.attach(f"combination-{key}", meta, arrays)
    except LinklensError as error:
        log.warning(str(error))
    return _from_stored(meta, arrays)


def _choose(run: Run, method: str, top: int | None, overall: list[Head]) -> tuple[list[Bools], list[list[Head]]]:
    """The oracle sees the answer anyway, and `max` of named heads chooses nothing, so neither needs folds."""
    if method == "oracle" or (method == "max" and top is None):
        return [np.ones(len(run.meta["passages"]), dtype=bool)], [overall]
    folds = book_folds(run.column("book"))
    if top is None:
        return folds, [overall] * len(folds)
    return folds, [[run.heads[index] for index in rank_systems(run.head_counts[:, ~fold])[:top]] for fold in folds]


def curve_sizes(up_to: int) -> list[int]:
    return [*(size for size in CURVE_SIZES if size < up_to), up_to]


def possible_methods(run: Run, *, named: bool) -> list[str]:
    """With one passage there is no other to choose on, which leaves the methods that choose nothing."""
    if len(run.meta["passages"]) > 1:
        return list(METHODS)
    log.warning("This run has one passage, so the methods that choose on other text are left out.")
    return ["oracle", "max"] if named else ["oracle"]


def held_out_on(run: Run) -> str:
    return "other books" if len(set(run.column("book"))) > 1 else "other passages of the same book"
