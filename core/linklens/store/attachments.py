"""Later results on a run: combinations, weights, ablations and kinds of head. A shipped run's may be the user's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from linklens import settings
from linklens.arrays import Floats, Ints
from linklens.coreference.ablation import OUTCOMES, Effect, effects
from linklens.coreference.combination import BESIDE, METHODS, RESOLVER
from linklens.coreference.kinds import KINDS_OF_HEAD
from linklens.coreference.measures import MEASURES, USUAL_MEASURE, score
from linklens.coreference.metrics import COUNTS
from linklens.errors import DamagedFileError, log
from linklens.files import Stamp, stamp, write_atomically
from linklens.head import list_heads
from linklens.store.layout import Layout
from linklens.store.runs import Run
from linklens.store.schema import AblationMeta, CombinationMeta, KindsMeta, WeightsMeta

_COMBINATION = Layout(
    CombinationMeta,
    axes={
        "fold_of": ("passage",),
        "coefficients": ("fold", "feature"),
        "counts": ("count", "passage"),
        "shared_errors": ("head", "head"),
    },
    labels={"count": COUNTS},
)
_RESOLVED = replace(
    _COMBINATION,
    axes={**_COMBINATION.axes, "beside": ("count", "passage", "beside")},
    labels={"count": COUNTS, "beside": BESIDE},
)
_WEIGHTS = Layout(WeightsMeta, axes={"coefficients": ("feature",), "no_attention": ("word feature",)})
_ABLATION = Layout(
    AblationMeta,
    axes={"sums": ("condition", "passage", "outcome"), "sizes": ("passage", "outcome")},
    labels={"outcome": tuple(OUTCOMES)},
)


_KINDS = Layout(KindsMeta, axes={"scores": ("kind", "head")}, labels={"kind": tuple(KINDS_OF_HEAD)})


@dataclass(frozen=True)
class Combination:
    meta: CombinationMeta
    fold_of: Ints  # (passages,)
    coefficients: Floats  # (folds, features); empty unless learned
    counts: Floats  # (COUNTS, passages)
    shared_errors: Ints  # (heads, heads)
    beside: Floats | None = None  # (COUNTS, passages, BESIDE), of a resolver

    @property
    def is_unaided(self) -> bool:
        return self.meta.method == RESOLVER

    @property
    def which(self) -> str:
        source = f" from {self.meta.source_title}" if self.meta.source else ""
        if not self.meta.top:
            return list_heads(self.meta.heads) + source
        by = "" if self.meta.ranked_by == USUAL_MEASURE else f" by {MEASURES[self.meta.ranked_by].title}"
        return f"top {self.meta.top}{by}{source}"

    @property
    def title(self) -> str:
        return f"{METHODS[self.meta.method]} of {'the ' if self.meta.top else ''}{self.which}"

    def score(self, measure: str) -> float:
        return float(score(self.counts.sum(axis=1, dtype=np.float64), measure))


@dataclass(frozen=True)
class Weights:
    """Fitted on a whole run, to be taken to other text."""

    meta: WeightsMeta
    coefficients: Floats
    no_attention: Floats  # of the same resolver with no attention features; empty for `learned`


@dataclass(frozen=True)
class Ablation:
    meta: AblationMeta
    sums: Floats  # (conditions, passages, OUTCOMES); the conditions are intact, chosen, then each random draw
    sizes: Floats  # (passages, OUTCOMES): tokens for a loss, links for an F1

    def effects(self) -> list[Effect]:
        return effects(self.sums, self.sizes)


@dataclass(frozen=True)
class HeadKinds:
    meta: KindsMeta
    scores: Floats  # (KINDS_OF_HEAD, heads)

    def of(self, kind: str) -> Floats:
        return self.scores[list(KINDS_OF_HEAD).index(kind)]


def _read_kinds(run: Run, source: Path | bytes, name: str) -> HeadKinds:
    meta, arrays, _ = _KINDS.read(source, name)
    _KINDS.check_sizes(arrays, name, head=len(run.heads))
    return HeadKinds(meta, **arrays)


def _read_combination(run: Run, source: Path | bytes, name: str) -> Combination:
    meta, arrays, _ = _RESOLVED.read(source, name)
    layout = _RESOLVED if meta.method == RESOLVER else _COMBINATION
    layout.check_sizes(arrays, name, passage=len(run.ids), fold=len(meta.fold_heads), head=len(meta.heads))
    return Combination(meta, **arrays)


def _read_weights(run: Run, source: Path | bytes, name: str) -> Weights:
    meta, arrays, _ = _WEIGHTS.read(source, name)
    _WEIGHTS.check_sizes(arrays, name)
    if not set(meta.heads) <= set(run.heads):
        raise DamagedFileError(f"{name} is damaged (it names a head that the model lacks).")
    return Weights(meta, **arrays)


def _read_ablation(_run: Run, source: Path | bytes, name: str) -> Ablation:
    meta, arrays, _ = _ABLATION.read(source, name)
    _ABLATION.check_sizes(arrays, name, passage=len(meta.passages), condition=2 + len(meta.controls))
    return Ablation(meta, **arrays)


# Each is stored as KIND-KEY.npz. Export writes these kinds and import accepts them.
KINDS = {"combination": _read_combination, "ablation": _read_ablation, "kinds": _read_kinds, "weights": _read_weights}


def attachment_paths(run: Run, kind: str, key: str = "*") -> list[Path]:
    roots = reversed(settings.result_roots())
    found = {path.name: path for root in roots for path in (root / "runs" / run.key).glob(f"{kind}-{key}.npz")}
    return sorted(found.values())


@lru_cache(maxsize=256)
def _read_once(run: Run, kind: str, path: Path, _stamp: Stamp) -> object:
    return KINDS[kind](run, path, str(path))


def _attachments(run: Run, kind: str, key: str) -> Iterator[object]:
    for path in attachment_paths(run, kind, key):
        try:
            yield _read_once(run, kind, path, stamp(path))
        except DamagedFileError as error:
            log.warning(f"{error} It will be computed again.")


def read_combinations(run: Run, key: str = "*") -> list[Combination]:
    return [one for one in _attachments(run, "combination", key) if isinstance(one, Combination)]


def read_ablations(run: Run, key: str = "*") -> list[Ablation]:
    return [one for one in _attachments(run, "ablation", key) if isinstance(one, Ablation)]


def read_kinds(run: Run, key: str) -> list[HeadKinds]:
    return [one for one in _attachments(run, "kinds", key) if isinstance(one, HeadKinds)]


def read_weights(run: Run, key: str) -> list[Weights]:
    return [one for one in _attachments(run, "weights", key) if isinstance(one, Weights)]


def attach(run: Run, result: Combination | Ablation | HeadKinds | Weights) -> None:
    arrays = {name: value for name, value in vars(result).items() if name != "meta" and value is not None}
    if isinstance(result, Combination):
        kind = "combination"
        data = (_RESOLVED if result.is_unaided else _COMBINATION).write(result.meta, arrays)
    elif isinstance(result, Weights):
        kind = "weights"
        data = _WEIGHTS.write(result.meta, arrays)
    elif isinstance(result, HeadKinds):
        kind = "kinds"
        data = _KINDS.write(result.meta, arrays)
    else:
        kind = "ablation"
        data = _ABLATION.write(result.meta, arrays)
    write_atomically(settings.cache_dir() / "runs" / run.key / f"{kind}-{result.meta.key}.npz", data)
