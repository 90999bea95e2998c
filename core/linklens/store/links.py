"""One file a passage and model, so that a stopped scan resumes and runs share their work.

A shipped or imported passage may have runners-up for only some heads, and then a second file of first choices.
Shipped sentences lie together in a bundle.
"""

import os
import threading
import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache, cached

from linklens import settings
from linklens.arrays import Arrays
from linklens.coreference.links import PassageLinks
from linklens.errors import DamagedFileError
from linklens.files import Stamp, stamp, unpack, write_atomically
from linklens.head import Head
from linklens.keys import digest
from linklens.models import ModelRef
from linklens.store.bundles import read_bundle
from linklens.store.compact import unpack_first_choices
from linklens.store.layout import Layout
from linklens.store.locks import note_step
from linklens.store.schema import LinksMeta
from linklens.store.shelf import read_or_warn
from linklens.version import __version__

# Raise this when the scan would give other links for the same input.
SCAN_METHOD = 1
LINKS_SUFFIX = ".npz"
FIRST_CHOICES_SUFFIX = ".first.npz"
_REMEMBERED_BYTES = 256_000_000
_LAYOUT = Layout(
    LinksMeta,
    axes={
        "heads": ("head", "layer and number"),
        "tokens": ("mention", "first and end"),
        "windows": ("layer",),
        "length": (),
        # With runners-up
        "candidates": ("head", "mention", "rank"),
        "weights": ("head", "mention", "rank"),
        "mention_share": ("head", "mention"),
        # First choices alone
        "back": ("head", "mention"),
        "first_weights": ("head", "mention"),
        "levels": ("head", "mention"),
        "level_weights": ("level",),
    },
)


class Detail(IntEnum):
    """What a stored copy keeps. Each serves whatever a lower one does."""

    COARSE = 1  # first choices, with coarse weights
    FIRST_CHOICES = 2  # first choices, with rounded weights
    ROUNDED = 3  # and runners-up
    EXACT = 4  # as the scan wrote them


class StoredLinks(NamedTuple):
    meta: LinksMeta
    links: PassageLinks
    detail: Detail


def scan_key(model: ModelRef, dtype: str, reading: Sequence[str]) -> str:
    """`reading` is empty for most models, whose keys are therefore those that they always had."""
    return digest("links", SCAN_METHOD, model.revision, dtype, *reading)


def pack_links(meta: LinksMeta, arrays: Arrays, compression: int = zipfile.ZIP_STORED) -> bytes:
    return _LAYOUT.write(meta, arrays, compression)


def read_links(source: Path | bytes, name: str = "") -> StoredLinks:
    meta, arrays, _ = _LAYOUT.read(source, name)
    try:
        if "back" in arrays:
            links = unpack_first_choices(arrays)
            detail = Detail.COARSE if "levels" in arrays else Detail.FIRST_CHOICES
        else:
            links = PassageLinks(**arrays)
            detail = Detail.ROUNDED if meta.rounded else Detail.EXACT
        heads, mentions, _ = links.candidates.shape
        shapes = (links.weights.shape, links.mention_share.shape, links.heads.shape, links.tokens.shape)
        if shapes != (links.candidates.shape, (heads, mentions), (heads, 2), (mentions, 2)):
            raise ValueError("their shapes disagree")
        if links.candidates.dtype.kind != "i" or links.candidates.max(initial=-1) >= mentions:
            raise ValueError("a link points outside its passage")
    except (TypeError, ValueError, LookupError) as error:
        raise DamagedFileError(f"{name or str(source)} is damaged (its arrays are not links: {error}).") from error
    return StoredLinks(meta, links, detail)


# Browsing reads one head of every passage, and then the next head.
@cached(LRUCache(_REMEMBERED_BYTES, lambda one: 6 * one.links.candidates.size + 1), lock=threading.Lock())
def _read_first_choices(path: Path, _stamp: Stamp) -> StoredLinks:
    meta, links, detail = read_links(path)
    first = replace(links, candidates=links.candidates[:, :, :1].copy(), weights=links.weights[:, :, :1].copy())
    return StoredLinks(meta, first, min(detail, Detail.FIRST_CHOICES))


@lru_cache(maxsize=16384)
def _heads_in(path: str, _stamp: Stamp) -> frozenset[Head]:
    try:
        return _head_set(tuple(unpack(Path(path), only=["heads"])[1]["heads"].ravel().tolist()))
    except (DamagedFileError, ValueError):
        return frozenset()  # reading the links will name the file


@lru_cache(maxsize=64)
def _head_set(numbers: tuple[int, ...]) -> frozenset[Head]:
    """Shared, since nearly all of a run's files hold the same heads."""
    return frozenset(Head(*pair) for pair in zip(numbers[::2], numbers[1::2], strict=True))


@lru_cache(maxsize=64)
def _bundle_paths(root: Path, key: str) -> list[Path]:
    return sorted(root.glob(f"bundles/{key}/*.npz"))


@dataclass(frozen=True)
class LinkStore:
    key: str

    def folder(self, root: Path | None = None) -> Path:
        return (root or settings.public_dir()) / "links" / self.key

    def path(self, input_key: str, root: Path | None = None, suffix: str = LINKS_SUFFIX) -> Path:
        return self.folder(root) / f"{input_key}{suffix}"

    def _paths(self, input_key: str, at_least: Detail) -> list[Path]:
        roots = [settings.public_dir()] if at_least == Detail.EXACT else settings.run_roots()
        suffixes = [LINKS_SUFFIX] if at_least >= Detail.ROUNDED else [LINKS_SUFFIX, FIRST_CHOICES_SUFFIX]
        return [path for suffix in suffixes for root in roots if (path := self.path(input_key, root, suffix)).is_file()]

    def copies(self, input_key: str, at_least: Detail, *, runners_up: bool = True) -> Iterator[StoredLinks]:
        """Those with runners-up first, and the user's own before the shipped."""
        read = read_links if runners_up else lambda path: _read_first_choices(path, stamp(path))
        for path in self._paths(input_key, at_least):
            copy = read_or_warn(path, read)
            if copy and copy.detail >= at_least:
                yield copy
        for meta, by_input in self._bundles() if at_least == Detail.COARSE else ():
            if input_key in by_input:
                yield StoredLinks(meta, by_input[input_key], Detail.COARSE)

    def _bundles(self) -> Iterator[tuple[LinksMeta, dict[str, PassageLinks]]]:
        for path in _bundle_paths(settings.shipped_dir(), self.key):
            if bundle := read_or_warn(path, lambda path: read_bundle(path, stamp(path))):
                yield bundle

    def find(
        self, input_key: str, heads: Sequence[Head], at_least: Detail, *, runners_up: bool = True
    ) -> StoredLinks | None:
        """Just these heads, in this order. Without `runners_up` the files are remembered, which is far quicker."""
        for copy in self.copies(input_key, at_least, runners_up=runners_up):
            if (rows := copy.links.rows(heads)) is not None:
                return copy._replace(links=copy.links.take(rows))
        return None

    def load_exact(self, input_key: str, heads: int) -> StoredLinks | None:
        """Every head, as the scan wrote it. Shipped weights are rounded, so scores are never made from them."""
        return next((copy for copy in self.copies(input_key, Detail.EXACT) if len(copy.links.heads) == heads), None)

    def _heads_by_file(self, input_keys: Collection[str], *, runners_up: bool) -> Iterator[tuple[str, frozenset[Head]]]:
        """For each file of one of these inputs, that input and the heads in it. No links are read."""
        for root in settings.run_roots():
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(self.folder(root)) as entries:
                for entry in entries:
                    input_key = entry.name.partition(".")[0]
                    if input_key in input_keys and not (runners_up and entry.name.endswith(FIRST_CHOICES_SUFFIX)):
                        yield input_key, _heads_in(entry.path, stamp(entry))

    def holding(self, heads: Sequence[Head], input_keys: Sequence[str], *, runners_up: bool = False) -> list[bool]:
        """Which inputs have these heads' first choices, or their runners-up too."""
        wanted = frozenset(heads)
        asked = set(input_keys)
        found = {input_key for input_key, held in self._heads_by_file(asked, runners_up=runners_up) if wanted <= held}
        for _, by_input in self._bundles() if asked - found and not runners_up else ():
            found |= asked & by_input.keys()  # a bundle has every head
        return [input_key in found for input_key in input_keys]

    def with_runners_up(self, input_keys: Sequence[str]) -> frozenset[Head]:
        """The heads whose runners-up all these inputs have."""
        by_input: dict[str, frozenset[Head]] = dict.fromkeys(input_keys, frozenset())
        for input_key, held in self._heads_by_file(by_input, runners_up=True):
            by_input[input_key] = max(by_input[input_key], held, key=len)
        return frozenset.intersection(*by_input.values())

    def is_damaged(self, input_key: str) -> bool:
        try:
            return self.path(input_key).is_file() and not read_links(self.path(input_key))
        except DamagedFileError:
            return True

    def save(self, input_key: str, links: PassageLinks, device: str) -> None:
        write_atomically(self.path(input_key), pack_links(LinksMeta(linklens=__version__, device=device), vars(links)))
        note_step(self.path(input_key))

    def delete(self, input_key: str) -> None:
        for suffix in (LINKS_SUFFIX, FIRST_CHOICES_SUFFIX):
            self.path(input_key, suffix=suffix).unlink(missing_ok=True)
