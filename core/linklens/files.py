"""Files that are either whole or absent, and that hold nothing executable."""

import io
import json
import lzma
import os
import time
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from linklens.arrays import Arrays
from linklens.errors import DamagedFileError, LinklensError, first_line
from linklens.keys import FORMAT_VERSION

Stamp = tuple[int, int, int]
COMPRESSED = zipfile.ZIP_DEFLATED
_META = "meta.json"
_ABANDONED_AFTER_SECONDS = 3600
_MAX_UNPACKED_BYTES = 4_000_000_000
UNREADABLE = (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path, error) from error


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def prepare_folder(folder: Path) -> None:
    """Fail now, not after a long computation, if nothing can be written; and sweep up after killed writers."""
    probe = folder / f".{uuid.uuid4().hex}.part"
    write_atomically(probe, b"")
    with suppress(OSError):
        probe.unlink()
        for partial in folder.glob(".*.part"):
            if time.time() - partial.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                partial.unlink()


def files_at(path: Path) -> list[Path]:
    """The file itself, or a folder's files at any depth, without the hidden ones."""
    if not os.path.isdir(path):  # noqa: PTH112
        return [path]
    visible = (one for one in path.rglob("*") if not any(part.startswith(".") for part in one.relative_to(path).parts))
    return sorted(one for one in visible if one.is_file())


def stamp(file: Path | os.DirEntry[str]) -> Stamp:
    """Pages read the same files on every click, so they are remembered for as long as this is unchanged."""
    status = file.stat()
    return status.st_mtime_ns, status.st_size, status.st_ino


def unwritable(path: Path, error: OSError) -> LinklensError:
    return LinklensError(
        f"Cannot write {path}: {error.strerror}. Everything finished so far is kept. "
        "Make room or choose a writable folder (LINKLENS_CACHE for results, LINKLENS_DATA for corpora)."
    )


def pack(meta: Mapping[str, Any], arrays: Arrays, compression: int = zipfile.ZIP_STORED) -> bytes:
    """An .npz file with a JSON header. The zip's checksums reveal damage."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        header = json.dumps({"format": FORMAT_VERSION, **meta})
        archive.writestr(zipfile.ZipInfo(_META), header, zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            member = io.BytesIO()
            np.save(member, array, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), member.getvalue(), compression)
    return buffer.getvalue()


def unpack(source: Path | bytes, name: str = "", *, only: Sequence[str] | None = None) -> tuple[dict[str, Any], Arrays]:
    """The header, and all the arrays or `only` these."""
    name = name or str(source)
    try:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise ValueError("it is far larger than any result")
            meta = json.loads(archive.read(_META))
            if meta["format"] > FORMAT_VERSION:
                raise LinklensError(
                    f"{name} was written by a newer Linklens (format {meta['format']}). Please upgrade."
                )
            members = (
                [one for one in archive.namelist() if one != _META] if only is None else [f"{one}.npy" for one in only]
            )
            return meta, {
                member.removesuffix(".npy"): np.load(io.BytesIO(archive.read(member)), allow_pickle=False)
                for member in members
            }
    except (*UNREADABLE, TypeError, MemoryError) as error:
        raise DamagedFileError(f"{name} is damaged ({first_line(error)}).") from error
