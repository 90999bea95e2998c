"""Scoring a combination of a run's heads, with everything chosen on other books than the one scored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Annotated

import numpy as np

from linklens.arrays import Bools, Floats
from linklens.coreference import learned
from linklens.coreference.anaphors import is_anaphor
from linklens.coreference.combination import METHODS, combined_links, shared_errors
from linklens.coreference.links import Head, parse_heads
from linklens.coreference.measures import USUAL_MEASURE, check_ranking
from linklens.coreference.metrics import COUNTS, link_counts
from linklens.coreference.statistics import book_folds, rank_systems
from linklens.corpora.passage import Passage
from linklens.errors import LinklensError, log
from linklens.keys import digest
from linklens.progress import track
from linklens.store.attachments import Combination, attach, read_combinations
from linklens.store.links import Detail
from linklens.store.runs import Run
from linklens.store.schema import CombinationMeta, provenance
from linklens.studies.linking import ensure_links, load_links
from linklens.studies.requests import Flag
from linklens.studies.run_request import Heads, RankBy, RunRequest
from linklens.studies.texts import passages_of

# Raise this when the same heads would combine into other links.
COMBINING_METHOD = 1
CURVE_SIZES = (1, 2, 3, 5, 8, 16)
MAX_LEARNED_HEADS = 128
ALL_METHODS = "all"


@dataclass(frozen=True, kw_only=True)
class CombineRequest(RunRequest[list[Combination]]):
    method: Annotated[str, Flag("oracle (sees the answer), max, learned, or all three.")] = "learned"
    top: Annotated[int, Flag("How many of the best heads.")] = 5
    heads: Heads = None
    rank_by: RankBy = USUAL_MEASURE
    curve: Annotated[bool, Flag("Every method, from 1 head up to --top.")] = False

    @property
    def tries_every_method(self) -> bool:
        return self.curve or self.method == ALL_METHODS

    def _check(self) -> None:
        if self.method != ALL_METHODS:
            check_method(self.method)
        check_ranking(self.rank_by)
        parse_heads(self.heads or "")

    def _on(self, run: Run) -> list[Combination]:
        named = parse_heads(self.heads or "", run.shape)
        sizes = _curve_sizes(self.top) if self.curve and not named else [self.top]
        methods = _possible_methods(run, named=bool(named)) if self.tries_every_method else [self.method]
        return [_combine(run, method, size, named, self) for size in sizes for method in methods]


def _key(method: str, top: int | None, heads: Sequence[Head], ranked_by: str) -> str:
    unusual = [ranked_by] if ranked_by != USUAL_MEASURE else []  # so that stored combinations keep their keys
    return digest(COMBINING_METHOD, method, top or list(heads), *unusual)


def stored_combinations(run: Run, key: str = "*") -> list[Combination]:
    """Those that today's method would give."""
    found = ((one, one.meta) for one in read_combinations(run, key))
    current = [one for one, meta in found if meta.key == _key(meta.method, meta.top, meta.heads, meta.ranked_by)]
    order = list(METHODS).index
    return sorted(current, key=lambda one: (one.meta.top is None, len(one.meta.heads), order(one.meta.method)))


def detail_needed(method: str) -> Detail:
    """Coarse weights would tie where the true ones do not, so no combination is made from them."""
    return Detail.ROUNDED if method == "learned" else Detail.FIRST_CHOICES


def check_method(method: str) -> None:
    if method not in METHODS:
        raise LinklensError(f"The method must be one of {', '.join(METHODS)}, not {method!r}.")


def _combine(run: Run, method: str, top: int, heads: list[Head], request: CombineRequest) -> Combination:
    scan, ranked_by = request.scan, USUAL_MEASURE if heads else request.rank_by
    if not heads and not 1 <= top <= len(run.heads):
        raise LinklensError(f"--top must be from 1 to this model's {len(run.heads)} heads, not {top}.")
    if method == "learned" and (len(heads) or top) > MAX_LEARNED_HEADS:
        raise LinklensError(f"The method learned takes at most {MAX_LEARNED_HEADS} heads.")
    if method != "oracle" and len(set(run.books)) == 1 < len(run.ids):
        log.warning("This run has one book, so what is chosen is chosen on its other passages, not on other books.")
    size = None if heads else top
    key = _key(method, size, heads, ranked_by)
    if not scan.force and (stored := stored_combinations(run, key)):
        return stored[0]

    overall = list(heads) or run.ranked_by(ranked_by)[:top]
    folds, fold_heads = _choose(run, method, size, overall, ranked_by)
    passages = passages_of(run, download=True)
    needed = detail_needed(method)
    ensure_links(
        run, passages, sorted({*overall, *(head for chosen in fold_heads for head in chosen)}), scan.device, needed
    )
    counts = np.zeros((len(COUNTS), len(passages)), dtype=np.float32)
    coefficients = np.zeros((len(folds), len(overall) * learned.FEATURES_PER_HEAD if method == "learned" else 0))
    for fold in track(range(len(folds)), f"Combining {len(overall)} heads by {method}", len(folds)):
        if method == "learned":
            coefficients[fold] = _fit(run, compress(passages, ~folds[fold]), fold_heads[fold])
        for index in np.flatnonzero(folds[fold]):
            links = load_links(run, passages[index], fold_heads[fold], needed)
            chosen, _ = combined_links(method, passages[index], links, coefficients[fold])
            counts[:, index] = link_counts(passages[index], chosen[None])[:, 0]
    combination = Combination(
        CombinationMeta(
            key=key,
            method=method,
            top=size,
            ranked_by=ranked_by,
            heads=overall,
            fold_heads=fold_heads,
            provenance=provenance(),
        ),
        fold_of=np.argmax(folds, axis=0),
        coefficients=coefficients,
        counts=counts,
        shared_errors=np.sum([shared_errors(one, load_links(run, one, overall, needed)) for one in passages], axis=0),
    )
    try:
        attach(run, combination)
    except LinklensError as error:
        log.warning(str(error))
    return combination


def tokens_to_scan(run: Run, request: CombineRequest) -> int:
    """How much text the model would have to read for the links that a request lacks."""
    named = parse_heads(request.heads or "", run.shape)
    overall = named or run.ranked_by(request.rank_by)[: request.top]
    methods = _possible_methods(run, named=bool(named)) if request.tries_every_method else [request.method]
    top = None if named else request.top
    chosen = (heads for method in methods for heads in _choose(run, method, top, overall, request.rank_by)[1])
    wanted = sorted({*overall, *(head for heads in chosen for head in heads)})
    held = run.link_store.holding(wanted, run.input_keys, runners_up="learned" in methods)
    return sum(passage.tokens for passage, is_held in zip(run.meta.passages, held, strict=True) if not is_held)


def _fit(run: Run, passages: Iterable[Passage], heads: list[Head]) -> Floats:
    examples = [(learned.make_pairs(load_links(run, one, heads), is_anaphor(one)), one.entities) for one in passages]
    return learned.fit(examples)


def _choose(
    run: Run, method: str, top: int | None, overall: list[Head], ranked_by: str
) -> tuple[list[Bools], list[list[Head]]]:
    """The oracle sees the answer anyway, and `max` of named heads chooses nothing, so neither needs folds."""
    if method == "oracle" or (method == "max" and top is None):
        return [np.ones(len(run.ids), dtype=bool)], [overall]
    folds = book_folds(run.books)
    if top is None:
        return folds, [overall] * len(folds)
    rankings = (rank_systems(run.head_counts[:, ~fold], ranked_by) for fold in folds)
    return folds, [[run.heads[index] for index in ranking[:top]] for ranking in rankings]


def _curve_sizes(up_to: int) -> list[int]:
    return [*(size for size in CURVE_SIZES if size < up_to), up_to]


def _possible_methods(run: Run, *, named: bool) -> list[str]:
    """With one passage there is no other to choose on, which leaves the methods that choose nothing."""
    if len(run.ids) > 1:
        return list(METHODS)
    log.warning("This run has one passage, so the methods that choose on other text are left out.")
    return ["oracle", "max"] if named else ["oracle"]


def held_out_on(run: Run) -> str:
    return "other books" if len(set(run.books)) > 1 else "other passages of the same book"
