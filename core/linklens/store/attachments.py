"""Later results on a run: combinations, weights, ablations and kinds of head. A shipped run's may be the user's."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from linklens import settings
from linklens.arrays import Arrays, Floats, Ints
from linklens.coreference.ablation import OUTCOMES, Effect, effects
from linklens.coreference.combination import BESIDE, FITTED, METHODS, RESOLVER, Fitted
from linklens.coreference.kinds import KINDS_OF_HEAD
from linklens.coreference.measures import MEASURES, USUAL_MEASURE, score
from linklens.coreference.metrics import COUNTS
from linklens.coreference.resolving.resolver import Resolver
from linklens.errors import DamagedFileError
from linklens.head import list_heads
from linklens.store.fitted import check_length, features_of_unnamed, from_vector, resolver_from
from linklens.store.layout import Layout
from linklens.store.runs import Run
from linklens.store.schema import AblationMeta, CombinationMeta, KindsMeta, WeightsMeta
from linklens.store.shelf import Result, ResultShelf


@dataclass(frozen=True)
class Combination:
    meta: CombinationMeta
    fold_of: Ints  # (passages,)
    coefficients: Floats  # (folds, weights); empty unless the method is fitted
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

    def fitted(self, fold: int) -> Fitted | None:
        if self.meta.method not in FITTED:
            return None
        return from_vector(self.meta.method, self.meta.features, self.coefficients[fold])

    def score(self, measure: str) -> float:
        return float(score(self.counts.sum(axis=1, dtype=np.float64), measure))

    def counts_beside(self, system: str) -> Floats:
        """(COUNTS, passages), of one of the systems that are scored beside a resolver."""
        return np.asarray(self.beside, dtype=np.float64)[:, :, BESIDE.index(system)]

    def score_beside(self, system: str, measure: str) -> float:
        return float(score(self.counts_beside(system).sum(axis=1), measure))


@dataclass(frozen=True)
class Weights:
    """Fitted on a whole run, to be taken to other text."""

    meta: WeightsMeta
    coefficients: Floats
    no_attention: Floats  # of the same resolver with no attention features; empty for `learned`

    @property
    def fitted(self) -> Fitted:
        return from_vector(self.meta.method, self.meta.features, self.coefficients)

    @property
    def without_attention(self) -> Resolver | None:
        if self.meta.method != RESOLVER:
            return None
        return resolver_from(self.meta.no_attention_features, self.no_attention)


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


@dataclass(frozen=True)
class AttachmentShelf(ResultShelf[Result]):
    run: Run
    kind: ClassVar[str]

    def place(self, key: str) -> str:
        return f"runs/{self.run.key}/{self.kind}-{key}.npz"

    def roots(self) -> list[Path]:
        return settings.run_roots()


@dataclass(frozen=True)
class KindsShelf(AttachmentShelf[HeadKinds]):
    kind = "kinds"
    layout = Layout(KindsMeta, axes={"scores": ("kind", "head")}, labels={"kind": tuple(KINDS_OF_HEAD)})

    def checked(self, meta: KindsMeta, arrays: Arrays, name: str) -> HeadKinds:
        self.layout.check_sizes(arrays, name, head=len(self.run.heads))
        return HeadKinds(meta, **arrays)


@dataclass(frozen=True)
class CombinationShelf(AttachmentShelf[Combination]):
    kind = "combination"
    layout = Layout(
        CombinationMeta,
        axes={
            "fold_of": ("passage",),
            "coefficients": ("fold", "feature"),
            "counts": ("count", "passage"),
            "shared_errors": ("head", "head"),
            "beside": ("count", "passage", "beside"),
        },
        labels={"count": COUNTS, "beside": BESIDE},
    )

    def checked(self, meta: CombinationMeta, arrays: Arrays, name: str) -> Combination:
        layout = self.layout if meta.method == RESOLVER else self.layout.without("beside")
        layout.check_sizes(arrays, name, passage=len(self.run.ids), fold=len(meta.fold_heads), head=len(meta.heads))
        if meta.method in FITTED:
            if not meta.features:
                meta = meta.model_copy(update={"features": features_of_unnamed(meta.method, len(meta.heads))})
            check_length(meta.method, meta.features, arrays["coefficients"].shape[1], name)
        return Combination(meta, **arrays)


@dataclass(frozen=True)
class WeightsShelf(AttachmentShelf[Weights]):
    kind = "weights"
    layout = Layout(WeightsMeta, axes={"coefficients": ("feature",), "no_attention": ("word feature",)})

    def checked(self, meta: WeightsMeta, arrays: Arrays, name: str) -> Weights:
        self.layout.check_sizes(arrays, name)
        if not set(meta.heads) <= set(self.run.heads):
            raise DamagedFileError(f"{name} is damaged (it names a head that the model lacks).")
        if not meta.features:
            names = {
                "features": features_of_unnamed(meta.method, len(meta.heads)),
                "no_attention_features": features_of_unnamed(meta.method, 0),
            }
            meta = meta.model_copy(update=names)
        check_length(meta.method, meta.features, len(arrays["coefficients"]), name)
        if meta.method == RESOLVER:
            check_length(RESOLVER, meta.no_attention_features, len(arrays["no_attention"]), name)
        return Weights(meta, **arrays)


@dataclass(frozen=True)
class AblationShelf(AttachmentShelf[Ablation]):
    kind = "ablation"
    layout = Layout(
        AblationMeta,
        axes={"sums": ("condition", "passage", "outcome"), "sizes": ("passage", "outcome")},
        labels={"outcome": tuple(OUTCOMES)},
    )

    def checked(self, meta: AblationMeta, arrays: Arrays, name: str) -> Ablation:
        self.layout.check_sizes(arrays, name, passage=len(meta.passages), condition=2 + len(meta.controls))
        return Ablation(meta, **arrays)
