"""The one way to resume: a long job keeps each step as it finishes, and looks for it before computing it."""

from collections.abc import Callable
from pathlib import Path

from linklens import settings
from linklens.arrays import Arrays
from linklens.files import pack, prepare_folder, unpack, write_atomically
from linklens.store.locks import note_step
from linklens.store.shelf import read_or_warn


class Steps:
    """Those of one job. Its name and a step's key together cover everything that could change that step."""

    def __init__(self, job: str, *, force: bool = False) -> None:
        """With `force`, only the steps that are finished from now on are found."""
        self._folder = settings.steps_dir() / job
        self._force = force
        self._finished: set[str] = set()
        self._is_prepared = False

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.npz"

    def has(self, key: str) -> bool:
        """Without reading it."""
        return (key in self._finished or not self._force) and self._path(key).is_file()

    def find(self, key: str) -> Arrays | None:
        return read_or_warn(self._path(key), lambda path: unpack(path)[1]) if self.has(key) else None

    def prepare(self) -> None:
        """Before the first computation, so that a folder that cannot be written is reported at once."""
        if not self._is_prepared:
            prepare_folder(self._folder)
            self._is_prepared = True

    def keep(self, key: str, arrays: Arrays) -> None:
        write_atomically(self._path(key), pack({}, arrays))
        note_step(self._path(key))
        self._finished.add(key)

    def find_or_compute(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        if (arrays := self.find(key)) is None:
            self.prepare()
            arrays = compute()
            self.keep(key, arrays)
        return arrays
