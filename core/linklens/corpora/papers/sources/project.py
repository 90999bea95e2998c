"""The files that belong to a source: those of its folder or its archive, and no others."""

import gzip
import io
import posixpath
import tarfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from linklens.corpora.decoding import decode, read_bytes
from linklens.corpora.papers.left_out import LeftOut
from linklens.corpora.papers.paper import without_ligatures
from linklens.errors import LinklensError, first_line
from linklens.files import UNREADABLE, files_at

MAX_UNPACKED_BYTES = 300_000_000
MAX_FILES = 10_000
_PICTURES = (".pdf", ".png", ".jpg", ".jpeg", ".eps", ".ps", ".tif", ".tiff", ".gif", ".svg", ".mp4")


class Project:
    """Names are relative to its top, with forward slashes."""

    def __init__(self, name: str) -> None:
        self.name = name  # for messages
        self.used: list[str] = []
        self.warnings: list[str] = []
        self.unread: list[LeftOut] = []
        self._bytes_read = 0

    def names(self) -> list[str]:
        raise NotImplementedError

    def _has(self, name: str) -> bool:
        raise NotImplementedError

    def _data(self, name: str) -> bytes:
        raise NotImplementedError

    def _leads_outside(self, name: str) -> bool:
        return name.split("/")[0] in ("..", "", "~") or ":" in name

    def _elsewhere(self, name: str) -> str | None:
        return None

    def data(self, name: str) -> bytes:
        data = self._data(name)
        self._bytes_read += len(data)
        if self._bytes_read > MAX_UNPACKED_BYTES:
            raise _too_large(self.name)
        return data

    def text(self, name: str, data: bytes | None = None) -> str:
        """`data` is its contents, if they are at hand."""
        self.used.append(name)
        called = self.name if self.name.endswith(name) else f"{self.name}, {name}"

        def warn(warning: str) -> None:
            self.warnings.append(warning.replace(called, name, 1))

        return without_ligatures(decode(self.data(name) if data is None else data, called, warn))

    def find(self, wanted: str, folders: Sequence[str], suffixes: Sequence[str] = ("",)) -> str | None:
        names = [name for name in _candidates(wanted, folders, suffixes) if not self._leads_outside(name)]
        return next(filter(self._has, names), None) or next(filter(None, map(self._elsewhere, names)), None)

    def note_unread(self, wanted: str, folders: Sequence[str], suffixes: Sequence[str], place: str) -> str:
        """Says why `find` found nothing, and returns that."""
        is_outside = any(map(self._leads_outside, _candidates(wanted, folders[:1], suffixes)))
        why = "lies outside the manuscript's folder" if is_outside else "is missing"
        said = f"“{wanted}”, which {place} names, {why}"
        self.unread.append(LeftOut("unread file", f"{said}."))
        self.warnings.append(f"{said}, so it was not read. Give a folder or an archive that holds it.")
        return said


def _candidates(wanted: str, folders: Sequence[str], suffixes: Sequence[str]) -> Iterator[str]:
    for folder in folders:
        for suffix in suffixes:
            yield posixpath.normpath(posixpath.join(folder, wanted.strip().strip('"').replace("\\", "/") + suffix))


class Folder(Project):
    def __init__(self, top: Path, name: str, *, is_whole: bool) -> None:
        """Unless it `is_whole`, it is only where a file lies, and what is beneath it is not listed."""
        super().__init__(name)
        self.top = top.resolve()
        self._is_whole = is_whole

    def names(self) -> list[str]:
        files = files_at(self.top) if self._is_whole else sorted(self.top.iterdir())
        names = (file.relative_to(self.top).as_posix() for file in files)
        return [name for name in names if not self._leads_outside(name) and self._has(name)]

    def _leads_outside(self, name: str) -> bool:
        """Also by a link."""
        try:
            return super()._leads_outside(name) or not (self.top / name).resolve().is_relative_to(self.top)
        except (OSError, ValueError, RuntimeError):
            return True

    def _has(self, name: str) -> bool:
        try:
            return (self.top / name).is_file()
        except OSError:  # no file can have that name
            return False

    def _data(self, name: str) -> bytes:
        return read_bytes(self.top / name)


class Archive(Project):
    """It is unpacked in memory, so that nothing in it can be written anywhere."""

    def __init__(self, data: bytes, name: str) -> None:
        super().__init__(name)
        try:
            members = {posixpath.normpath(one.replace("\\", "/")): content for one, content in _members(data, name)}
        except (*UNREADABLE, tarfile.TarError, NotImplementedError) as error:
            raise LinklensError(f"{name}: the archive is damaged or locked ({first_line(error)}).") from error
        self.files = {one: content for one, content in members.items() if not self._leads_outside(one)}

    def names(self) -> list[str]:
        hidden = (".", "__MACOSX")
        return sorted(name for name in self.files if not any(part.startswith(hidden) for part in name.split("/")))

    def _has(self, name: str) -> bool:
        return name in self.files

    def _data(self, name: str) -> bytes:
        return self.files[name]

    def _elsewhere(self, name: str) -> str | None:
        """Files that were uploaded together have lost their folders, and some systems ignore a name's case."""
        wanted = (name.lower(), posixpath.basename(name).lower())
        return next((one for spelling in wanted for one in self.files if one.lower() == spelling), None)


def is_an_archive(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\x1f\x8b")) or _is_tar(data)


def _is_tar(data: bytes) -> bool:
    return data[257:262] == b"ustar"


def _too_large(name: str) -> LinklensError:
    return LinklensError(
        f"{name}: its files are over the limit of {MAX_UNPACKED_BYTES / 1e6:.0f} MB or {MAX_FILES:,} files, unpacked. "
        "Leave out the pictures and the data."
    )


def check_size(sizes: Iterable[int], name: str) -> None:
    total = 0
    for count, size in enumerate(sizes, start=1):
        if (total := total + size) > MAX_UNPACKED_BYTES or count > MAX_FILES:
            raise _too_large(name)


def _members(data: bytes, name: str) -> Iterator[tuple[str, bytes]]:
    """Regular files only, and pictures as empty ones."""
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as zipped:
            check_size((one.file_size for one in zipped.infolist()), name)
            for info in (one for one in zipped.infolist() if not one.is_dir()):
                yield info.filename, b"" if info.filename.lower().endswith(_PICTURES) else zipped.read(info)
        return
    if not _is_tar(data):
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED_BYTES + 1)
        check_size([len(data)], name)
    if not _is_tar(data):  # arXiv packs a lone file so
        own = PurePosixPath(name.replace("\\", "/")).stem
        yield own if own.endswith((".xml", ".nxml", ".md", ".tex")) else f"{own}.tex", data
        return
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
        check_size((one.size for one in tar), name)
        for member in tar:
            if member.isfile() and (file := tar.extractfile(member)):
                yield member.name, b"" if member.name.lower().endswith(_PICTURES) else file.read()


def packed(files: Mapping[str, bytes]) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zipped:
        for name in sorted(files):
            zipped.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
