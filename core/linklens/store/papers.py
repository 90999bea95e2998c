"""Cited papers that have been read, so that a new draft reads none again. Each is known by its contents."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from linklens import settings
from linklens.arrays import Arrays
from linklens.corpora.decoding import read_bytes
from linklens.corpora.papers.load import READER_METHOD, read_quietly
from linklens.corpora.papers.paper import Paper
from linklens.corpora.papers.sources.opening import LATEX, MARKDOWN
from linklens.errors import DamagedFileError, LinklensError, first_line, log
from linklens.files import pack, unpack, write_atomically
from linklens.keys import digest
from linklens.store.shelf import read_or_warn
from linklens.version import __version__

_READ_AGAIN = "The paper is read again."


@cache
def _adapter() -> TypeAdapter[Paper]:
    return TypeAdapter(Paper)


def papers_dir() -> Path:
    return settings.cache_dir() / "papers"


def contents_key(data: bytes) -> str:
    return digest(hashlib.sha256(data).hexdigest())


def forget_paper(key: str) -> None:
    for path in papers_dir().glob(f"{key}-*"):
        path.unlink(missing_ok=True)


class KeptPaper:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.key = contents_key(read_bytes(path))

    def _place(self, what: str) -> Path:
        return papers_dir() / f"{self.key}-{what}.npz"

    def read(self) -> Paper:
        suffix = self._path.suffix.lower()
        place = self._place(digest(READER_METHOD, __version__, suffix))
        if kept := read_or_warn(place, _opened, _READ_AGAIN):
            return replace(kept, id=self._path.stem)
        paper = replace(read_quietly(self._path), origins=(), references=())
        if len(paper.files) <= 1 and suffix not in (*LATEX, *MARKDOWN):  # which may include files that change
            _keep(place, pack({"paper": _adapter().dump_python(paper, mode="json")}, {}))
        return paper

    def remember(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        """What a model made of this paper."""
        place = self._place(key)
        if (arrays := read_or_warn(place, lambda path: unpack(path)[1], _READ_AGAIN)) is None:
            arrays = compute()
            _keep(place, pack({}, arrays))
        return arrays


def _opened(path: Path) -> Paper:
    try:
        return _adapter().validate_python(unpack(path)[0]["paper"])
    except (KeyError, ValueError) as error:
        raise DamagedFileError(f"{path} is damaged ({first_line(error)}).") from error


def _keep(place: Path, data: bytes) -> None:
    try:
        write_atomically(place, data)
    except LinklensError as error:
        log.warning(str(error))
