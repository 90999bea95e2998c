"""Scoring a combination of a run's heads, with everything chosen on other books than the one scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Annotated

import numpy as np

from linklens.arrays import Bools
from linklens.coreference.combination import (
    BESIDE,
    FITTED,
    METHODS,
    RESOLVER,
    TOLD_THE_ANAPHORS,
    combined_links,
    links_beside,
    shared_errors,
)
from linklens.coreference.measures import USUAL_MEASURE, check_ranking
from linklens.coreference.metrics import COUNTS, link_counts
from linklens.coreference.statistics import book_folds, rank_systems
from linklens.errors import LinklensError, log
from linklens.head import Head, parse_heads
from linklens.keys import digest
from linklens.progress import track
from linklens.store.attachments import Combination, CombinationShelf
from linklens.store.fitted import as_vector
from linklens.store.links import Detail
from linklens.store.runs import Run, get_run
from linklens.store.schema import CombinationMeta, provenance
from linklens.studies.heads.fitting import (
    COMBINING_METHOD,
    Fit,
    features_of,
    fit,
    stored_weights,
    version_of,
    weights_of,
)
from linklens.studies.heads.linking import ensure_links, load_links
from linklens.studies.heads.overlap import require_unseen
from linklens.studies.heads.run_request import Heads, RankBy, RunRequest
from linklens.studies.requests import Flag
from linklens.studies.texts import passages_of

CURVE_SIZES = (1, 2, 3, 5, 8, 16)
MAX_LEARNED_HEADS = 128
ALL_METHODS = "all"
Source = Annotated[str | None, Flag("Choose the heads and weights on this other run of the model.", "--from")]


@dataclass(frozen=True, kw_only=True)
class CombineRequest(RunRequest[list[Combination]]):
    method: Annotated[str, Flag("oracle (sees the answer), max, learned, all three, or resolver.")] = "learned"
    top: Annotated[int, Flag("How many of the best heads.")] = 5
    heads: Heads = None
    rank_by: RankBy = USUAL_MEASURE
    source: Source = None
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
        methods = self.methods(run)
        source = _source_for(run, self.source) if self.source else None
        return [_combine(run, method, size, named, source, self) for size in sizes for method in methods]

    def methods(self, run: Run) -> list[str]:
        """With one passage there is no other to choose on, which leaves the methods that choose nothing."""
        if not self.tries_every_method or self.method == RESOLVER:
            return [self.method]
        if len(run.ids) > 1 or self.source:
            return list(TOLD_THE_ANAPHORS)
        log.warning("This run has one passage, so the methods that choose on other text are left out.")
        return ["oracle", "max"] if self.heads else ["oracle"]


def _key(method: str, top: int | None, heads: Sequence[Head], ranked_by: str, source: str | None) -> str:
    # Only where they are unusual, so that stored combinations keep their keys.
    unusual = [one for one in (ranked_by, source) if one not in (USUAL_MEASURE, None)]
    return digest(COMBINING_METHOD, method, top or list(heads), *unusual, *version_of(method))


def _is_current(meta: CombinationMeta) -> bool:
    return meta.key == _key(meta.method, meta.top, meta.heads, meta.ranked_by, meta.source)


def stored_combinations(run: Run) -> list[Combination]:
    """Those that today's method would give."""

    def place(one: Combination) -> tuple[bool, int, int, str]:
        return one.meta.top is None, len(one.meta.heads), list(METHODS).index(one.meta.method), one.meta.key

    return sorted((one for one in CombinationShelf(run).all() if _is_current(one.meta)), key=place)


def detail_needed(method: str) -> Detail:
    """Coarse weights would tie where the true ones do not, so no combination is made from them."""
    return Detail.ROUNDED if method in FITTED else Detail.FIRST_CHOICES


def check_method(method: str) -> None:
    if method not in METHODS:
        raise LinklensError(f"The method must be one of {', '.join(METHODS)}, not {method!r}.")


def _combine(
    run: Run, method: str, top: int, heads: list[Head], source: Run | None, request: CombineRequest
) -> Combination:
    scan = request.scan
    ranked_by = USUAL_MEASURE if heads else request.rank_by
    if not heads and not 1 <= top <= len(run.heads):
        raise LinklensError(f"--top must be from 1 to this model's {len(run.heads)} heads, not {top}.")
    if method in FITTED and (len(heads) or top) > MAX_LEARNED_HEADS:
        raise LinklensError(f"The method {method} takes at most {MAX_LEARNED_HEADS} heads.")
    if method != "oracle" and not source and len(set(run.books)) == 1 < len(run.ids):
        log.warning("This run has one book, so what is chosen is chosen on its other passages, not on other books.")
    size = None if heads else top
    key = _key(method, size, heads, ranked_by, source.key if source else None)
    if not scan.force and (stored := CombinationShelf(run).find(key)):
        return stored

    overall = list(heads) or (source or run).ranked_by(ranked_by)[:top]
    folds, fold_heads = _in_one_fold(run, overall) if source else _choose(run, method, size, overall, ranked_by)
    meta = CombinationMeta(
        key=key,
        method=method,
        top=size,
        ranked_by=ranked_by,
        heads=overall,
        fold_heads=fold_heads,
        source=source.key if source else None,
        source_title=source.title if source else None,
        provenance=provenance(),
    )
    combination = _score(run, meta, folds, source, scan.device)
    CombinationShelf(run).save_or_warn(combination)
    return combination


def _source_for(run: Run, key: str) -> Run:
    source = get_run(key)
    if source.model.lineage != run.model.lineage:
        raise LinklensError(f"--from names {source.title}, whose heads are another model's than {run.model_caption}.")
    require_unseen(run, source)
    return source


def _score(run: Run, meta: CombinationMeta, folds: list[Bools], source: Run | None, device: str | None) -> Combination:
    method = meta.method
    passages = passages_of(run, download=True)
    needed = detail_needed(method)
    ensure_links(run, passages, sorted(set(meta.heads).union(*meta.fold_heads)), device, needed)

    def fit_without(fold: Bools, heads: list[Head]) -> Fit:
        if method not in FITTED:
            return Fit()
        if source is None:
            return fit(run, method, compress(passages, ~fold), heads)
        weights = weights_of(source, method, heads, device)
        return Fit(weights.fitted, weights.without_attention)

    counts = np.zeros((len(COUNTS), len(passages), 1 + len(BESIDE)), dtype=np.float32)
    by_fold = []
    for fold, heads in track(list(zip(folds, meta.fold_heads, strict=True)), f"Combining by {method}", len(folds)):
        fitted, without_attention = fit_without(fold, heads)
        by_fold.append(fitted)
        for index in np.flatnonzero(fold):
            passage = passages[index]
            links = load_links(run, passage, heads, needed)
            chosen = combined_links(method, passage, links, fitted)[0][None]
            if without_attention:
                chosen = np.vstack([chosen, links_beside(passage, links, without_attention)])
            counts[:, index, : len(chosen)] = link_counts(passage, chosen, unaided=method == RESOLVER)
    errors = [shared_errors(passage, load_links(run, passage, meta.heads, needed)) for passage in passages]
    return Combination(
        meta.model_copy(update={"features": features_of(by_fold[0])}),
        fold_of=np.argmax(folds, axis=0),
        coefficients=np.array([as_vector(fitted) for fitted in by_fold]),
        counts=counts[:, :, 0],
        shared_errors=np.sum(errors, axis=0),
        beside=counts[:, :, 1:] if method == RESOLVER else None,
    )


def tokens_to_scan(run: Run, request: CombineRequest) -> int:
    """How much text the model would have to read for the links that a request lacks."""
    named = parse_heads(request.heads or "", run.shape)
    overall = named or run.ranked_by(request.rank_by)[: request.top]
    methods = request.methods(run)
    top = None if named else request.top
    chosen = (heads for method in methods for heads in _choose(run, method, top, overall, request.rank_by)[1])
    wanted = sorted({*overall, *(head for heads in chosen for head in heads)})
    return _tokens_lacking(run, wanted, runners_up=any(one in FITTED for one in methods))


def tokens_to_transfer(run: Run, source: Run, request: CombineRequest) -> tuple[int, int]:
    """As `tokens_to_scan`, of the run and of the one that the heads and weights are taken from."""
    heads = parse_heads(request.heads or "", run.shape) or source.ranked_by(request.rank_by)[: request.top]
    is_fitted = stored_weights(source, request.method, heads) is not None
    here = _tokens_lacking(run, heads, runners_up=True)
    return here, 0 if is_fitted else _tokens_lacking(source, heads, runners_up=True)


def _tokens_lacking(run: Run, heads: Sequence[Head], *, runners_up: bool) -> int:
    held = run.link_store.holding(heads, run.input_keys, runners_up=runners_up)
    return sum(passage.tokens for passage, is_held in zip(run.meta.passages, held, strict=True) if not is_held)


def ready_to_combine(run: Run) -> list[Head]:
    """The heads that can be combined with no model, since every passage has their runners-up."""
    return sorted(run.link_store.with_runners_up(run.input_keys))


def _in_one_fold(run: Run, heads: list[Head]) -> tuple[list[Bools], list[list[Head]]]:
    return [np.ones(len(run.ids), dtype=bool)], [heads]


def _choose(
    run: Run, method: str, top: int | None, overall: list[Head], ranked_by: str
) -> tuple[list[Bools], list[list[Head]]]:
    """The oracle sees the answer anyway, and `max` of named heads chooses nothing, so neither needs folds."""
    if method == "oracle" or (method == "max" and top is None):
        return _in_one_fold(run, overall)
    folds = book_folds(run.books)
    if top is None:
        return folds, [overall] * len(folds)
    rankings = (rank_systems(run.head_counts[:, ~fold], ranked_by) for fold in folds)
    return folds, [[run.heads[index] for index in ranking[:top]] for ranking in rankings]


def _curve_sizes(up_to: int) -> list[int]:
    return [*(size for size in CURVE_SIZES if size < up_to), up_to]


def held_out_on(run: Run, combination: Combination | None = None) -> str:
    if combination and combination.meta.source_title:
        return combination.meta.source_title
    return "other books" if len(set(run.books)) > 1 else "other passages of the same book"
