"""The one way to find, read and save a stored result."""

import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from linklens import settings
from linklens.arrays import Arrays
from linklens.errors import DamagedFileError, LinklensError, log
from linklens.files import COMPRESSED, Stamp, stamp, unpack, unwritable, write_atomically
from linklens.store.layout import Layout
from linklens.warning import warning_once_each

COMPUTED_AGAIN = "It is left out until it is computed again."
SMALLEST = zipfile.ZIP_LZMA


class _HasHeader(Protocol):
    @property
    def meta(self) -> Any: ...


Stored = TypeVar("Stored")
Result = TypeVar("Result", bound=_HasHeader)


def read_or_warn(path: Path, read: Callable[[Path], Stored], consequence: str = COMPUTED_AGAIN) -> Stored | None:
    """None if there is no such file. One that is damaged, or from a newer Linklens, is named and passed over."""
    try:
        return read(path) if path.is_file() else None
    except FileNotFoundError:  # deleted just now
        return None
    except (LinklensError, OSError) as error:
        log.warning(f"{error} {consequence}")
        return None


@dataclass(frozen=True)
class Shelf(Generic[Stored]):
    """The files of one kind. They are looked for among the user's results, and then among the shipped ones."""

    if_unreadable: ClassVar[str] = COMPUTED_AGAIN

    def place(self, key: str) -> str:
        """A file's path below a root."""
        raise NotImplementedError

    def read(self, path: Path) -> Stored:
        raise NotImplementedError

    def roots(self) -> list[Path]:
        """The first is the user's own, which is the one that is written to."""
        return settings.result_roots()

    def in_order(self, paths: Iterable[Path]) -> list[Path]:
        return sorted(paths)

    def find(self, key: str) -> Stored | None:
        found = (self._open(root / self.place(key)) for root in self.roots())
        return next((one for one in found if one is not None), None)

    def all(self) -> list[Stored]:
        """The user's first. A shipped one is left out where the user has a sound copy of it."""
        found: dict[Path, Stored] = {}
        with warning_once_each():
            for root in self.roots():
                for path in self.in_order(root.glob(self.place("*"))):
                    place = path.relative_to(root)
                    if place not in found and (one := self._open(path)) is not None:
                        found[place] = one
        return list(found.values())

    def all_or_fail(self) -> list[Stored]:
        """For whoever deletes what these do not need, and so may pass over none of them."""
        paths = [path for root in self.roots() for path in root.glob(self.place("*"))]
        return [_remembered(self, path, stamp(path)) for path in paths]

    def own_path(self, key: str) -> Path:
        return self.roots()[0] / self.place(key)

    def is_own(self, key: str) -> bool:
        return self.own_path(key).is_file()

    def write(self, key: str, data: bytes) -> None:
        with suppress(DamagedFileError):
            unpack(self.own_path(key), only=[])  # raises for a newer Linklens's file, which is not ours to replace
        write_atomically(self.own_path(key), data)

    def delete(self, key: str) -> None:
        """The user's own. With "*", all of them."""
        for path in self.roots()[0].glob(self.place(key)):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise unwritable(path, error) from error

    def _open(self, path: Path) -> Stored | None:
        return read_or_warn(path, lambda path: _remembered(self, path, stamp(path)), self.if_unreadable)


@lru_cache(maxsize=512)
def _remembered(shelf: Shelf[Any], path: Path, _stamp: Stamp) -> Any:
    return shelf.read(path)


@dataclass(frozen=True)
class ResultShelf(Shelf[Result]):
    """Of results that are a header with a key, `meta`, and the arrays that a layout names."""

    layout: ClassVar[Layout[Any]]
    compression: ClassVar[int] = COMPRESSED

    def checked(self, meta: Any, arrays: Arrays, name: str) -> Result:
        """The result, once its arrays are found to fit its header. `name` is for messages."""
        raise NotImplementedError

    def parse(self, source: Path | bytes, name: str) -> Result:
        meta, arrays, _ = self.layout.read(source, name)
        return self.checked(meta, arrays, name)

    def read(self, path: Path) -> Result:
        return self.parse(path, str(path))

    def pack(self, result: Result, compression: int | None = None) -> bytes:
        arrays = {name: array for name in self.layout.axes if (array := getattr(result, name)) is not None}
        return self.layout.write(result.meta, arrays, compression or self.compression)

    def save(self, result: Result) -> None:
        self.write(result.meta.key, self.pack(result))

    def save_or_warn(self, result: Result) -> None:
        """For what is quick to compute again, so that a cache that cannot be written can still be used."""
        try:
            self.save(result)
        except LinklensError as error:
            log.warning(str(error))

    def ship(self, result: Result) -> None:
        write_atomically(settings.shipped_dir() / self.place(result.meta.key), self.pack(result))
