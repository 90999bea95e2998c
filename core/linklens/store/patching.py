"""Patching results, under patching/: a map of every head, and beside it any sets of heads that were patched."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linklens.arrays import Arrays, Floats, Ints
from linklens.coreference import patching
from linklens.coreference.patching import MOMENTS
from linklens.intervals import Estimate
from linklens.models import short_name
from linklens.store.layout import Layout
from linklens.store.schema import PatchedSetMeta, PatchMeta
from linklens.store.shelf import ResultShelf


@dataclass(frozen=True)
class PatchMap:
    meta: PatchMeta
    own: Floats  # (pairs,): each prompt's preference for the first answer
    other: Floats  # and each other prompt's
    sums: Floats  # (MOMENTS, heads)
    exact: Ints  # (heads,): 1 where the head was patched, 0 where it is estimated

    @property
    def gaps(self) -> Floats:
        return self.own.astype(np.float64) - self.other

    @property
    def does_the_task(self) -> bool:
        return patching.does_the_task(self.gaps)

    @cached_property
    def effects(self) -> Estimate:
        return patching.effects(self.sums, self.gaps)

    @property
    def caption(self) -> str:
        meta = self.meta
        return (
            f"{meta.model.caption}; pairs {short_name(meta.pairs)} ({len(self.own):,}), at {meta.at}, "
            f"dtype {meta.dtype}; Linklens {meta.provenance.linklens}, patching {meta.key}"
        )


@dataclass(frozen=True)
class PatchedSet:
    meta: PatchedSetMeta
    sums: Floats  # (MOMENTS, sets): the chosen heads, then each random draw


@dataclass(frozen=True)
class PatchMapShelf(ResultShelf[PatchMap]):
    layout = Layout(
        PatchMeta,
        axes={"own": ("pair",), "other": ("pair",), "sums": ("moment", "head"), "exact": ("head",)},
        labels={"moment": MOMENTS},
    )

    def place(self, key: str) -> str:
        return f"patching/map-{key}.npz"

    def checked(self, meta: PatchMeta, arrays: Arrays, name: str) -> PatchMap:
        self.layout.check_sizes(arrays, name, head=meta.model.layers * meta.model.heads)
        return PatchMap(meta, **arrays)

    def delete(self, key: str) -> None:
        """Its sets go with it."""
        super().delete(key)
        PatchedSetShelf(key).delete("*")


@dataclass(frozen=True)
class PatchedSetShelf(ResultShelf[PatchedSet]):
    map_key: str
    layout = Layout(PatchedSetMeta, axes={"sums": ("moment", "set")}, labels={"moment": MOMENTS})

    def place(self, key: str) -> str:
        return f"patching/set-{self.map_key}-{key}.npz"

    def checked(self, meta: PatchedSetMeta, arrays: Arrays, name: str) -> PatchedSet:
        self.layout.check_sizes(arrays, name, set=1 + len(meta.controls))
        return PatchedSet(meta, **arrays)
