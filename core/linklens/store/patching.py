"""Patching results, under patching/: a map of every head, and beside it any sets of heads that were patched."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from linklens import settings
from linklens.arrays import Floats, Ints
from linklens.coreference import patching
from linklens.coreference.patching import MOMENTS, Estimate
from linklens.errors import DamagedFileError, LinklensError, log
from linklens.files import unwritable, write_atomically
from linklens.models import short_name
from linklens.store.layout import Layout
from linklens.store.schema import PatchedSetMeta, PatchMeta

_MAP = Layout(
    PatchMeta,
    axes={"own": ("pair",), "other": ("pair",), "sums": ("moment", "head"), "exact": ("head",)},
    labels={"moment": MOMENTS},
)
_SET = Layout(PatchedSetMeta, axes={"sums": ("moment", "set")}, labels={"moment": MOMENTS})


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


def _paths(pattern: str) -> Iterator[Path]:
    """The user's first."""
    return (path for root in settings.result_roots() for path in sorted(root.glob(f"patching/{pattern}.npz")))


def stored_maps() -> list[PatchMap]:
    found: dict[str, PatchMap] = {}
    for path in _paths("map-*"):
        try:
            meta, arrays, _ = _MAP.read(path)
            _MAP.check_sizes(arrays, path, head=meta.model.layers * meta.model.heads)
            found.setdefault(meta.key, PatchMap(meta, **arrays))
        except LinklensError as error:
            log.warning(f"{error} It is left out until it is computed again.")
    return list(found.values())


def stored_set(whole: PatchMap, key: str) -> PatchedSet | None:
    for path in _paths(f"set-{whole.meta.key}-{key}"):
        try:
            meta, arrays, _ = _SET.read(path)
            _SET.check_sizes(arrays, path, set=1 + len(meta.controls))
            return PatchedSet(meta, **arrays)
        except DamagedFileError as error:
            log.warning(f"{error} It will be computed again.")
    return None


def _folder(root: Path | None = None) -> Path:
    return (root or settings.cache_dir()) / "patching"


def save_map(whole: PatchMap, root: Path | None = None) -> None:
    arrays = {name: getattr(whole, name) for name in _MAP.axes}
    write_atomically(_folder(root) / f"map-{whole.meta.key}.npz", _MAP.write(whole.meta, arrays))


def save_set(whole: PatchMap, chosen: PatchedSet, root: Path | None = None) -> None:
    path = _folder(root) / f"set-{whole.meta.key}-{chosen.meta.key}.npz"
    write_atomically(path, _SET.write(chosen.meta, {"sums": chosen.sums}))


def is_users(whole: PatchMap) -> bool:
    return (_folder() / f"map-{whole.meta.key}.npz").is_file()


def delete_map(whole: PatchMap) -> None:
    try:
        for path in _folder().glob(f"*-{whole.meta.key}*.npz"):
            path.unlink()
    except OSError as error:
        raise unwritable(_folder(), error) from error
