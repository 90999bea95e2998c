"""Later results on a run: combinations, ablations and kinds of head. Those of a shipped run may be the user's own."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from linklens import settings
from linklens.arrays import Floats, Ints
from linklens.coreference.combination import METHODS
from linklens.coreference.effects import OUTCOMES, Effect, effects
from linklens.coreference.kinds import KINDS_OF_HEAD
from linklens.coreference.links import list_heads
from linklens.coreference.measures import MEASURES, USUAL_MEASURE, score
from linklens.coreference.metrics import COUNTS
from linklens.errors import DamagedFileError, log
from linklens.files import Stamp, stamp, write_atomically
from linklens.store.layout import Layout
from linklens.store.runs import Run
from linklens.store.schema import AblationMeta, CombinationMeta, KindsMeta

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

    @property
    def which(self) -> str:
        if not self.meta.top:
            return list_heads(self.meta.heads)
        by = "" if self.meta.ranked_by == USUAL_MEASURE else f" by {MEASURES[self.meta.ranked_by].title}"
        return f"top {self.meta.top}{by}"

    @property
    def title(self) -> str:
        return f"{METHODS[self.meta.method]} of {'the ' if self.meta.top else ''}{self.which}"

    def score(self, measure: str) -> float:
        return float(score(self.counts.sum(axis=1, dtype=np.float64), measure))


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
    meta, arrays, _ = _COMBINATION.read(source, name)
    _COMBINATION.check_sizes(arrays, name, passage=len(run.ids), fold=len(meta.fold_heads), head=len(meta.heads))
    return Combination(meta, **arrays)


def _read_ablation(_run: Run, source: Path | bytes, name: str) -> Ablation:
    meta, arrays, _ = _ABLATION.read(source, name)
    _ABLATION.check_sizes(arrays, name, passage=len(meta.passages), condition=2 + len(meta.controls))
    return Ablation(meta, **arrays)


# Each is stored as KIND-KEY.npz. Export writes these kinds and import accepts them.
KINDS = {"combination": _read_combination, "ablation": _read_ablation, "kinds": _read_kinds}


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


def attach(run: Run, result: Combination | Ablation | HeadKinds) -> None:
    arrays = {name: value for name, value in vars(result).items() if name != "meta"}
    if isinstance(result, Combination):
        kind, data = "combination", _COMBINATION.write(result.meta, arrays)
    elif isinstance(result, HeadKinds):
        kind, data = "kinds", _KINDS.write(result.meta, arrays)
    else:
        kind, data = "ablation", _ABLATION.write(result.meta, arrays)
    write_atomically(settings.cache_dir() / "runs" / run.key / f"{kind}-{result.meta.key}.npz", data)
