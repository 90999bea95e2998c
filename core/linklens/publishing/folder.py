"""Putting a site into its folder. Only files that Linklens wrote, and that nobody has changed since, are replaced."""

import hashlib
import os
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from linklens.errors import LinklensError
from linklens.files import unwritable, write_atomically
from linklens.outputs import expanded

MANIFEST = "linklens-site.json"
_OF_FILE_BROWSERS = {".DS_Store", "Thumbs.db", "desktop.ini"}


class _Manifest(BaseModel):
    made_by: Literal["linklens"]
    files: dict[str, list[str]]  # each one's digest; while the site is being replaced, the old and the new


def _digest(path: Path) -> str:
    """Git may have changed its line endings."""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]


def _own_files(folder: Path) -> dict[str, list[str]]:
    """Refuses a folder that is not ours, or in which a file of ours has been changed."""
    try:
        if not os.path.lexists(folder):
            return {}
        if not folder.is_dir():
            raise LinklensError(f"{folder} is a file. Name a folder to write the site to.")
        if all(one.name in _OF_FILE_BROWSERS for one in folder.iterdir()):
            return {}
        files = _listed_files(folder)
        for name, digests in files.items():
            _require_inside(folder, name)
            if (folder / name).is_file() and _digest(folder / name) not in digests:
                raise LinklensError(
                    f"{folder / name} has been changed since Linklens wrote it. Move it away, or choose another folder."
                )
    except OSError as error:
        raise LinklensError(f"Cannot read {error.filename or folder}: {error.strerror}.") from error
    return files


def _listed_files(folder: Path) -> dict[str, list[str]]:
    with suppress(FileNotFoundError, ValidationError):
        return _Manifest.model_validate_json((folder / MANIFEST).read_bytes()).files
    raise LinklensError(f"{folder} is not empty, and is not a site that Linklens made. Choose a new or empty folder.")


def _require_inside(folder: Path, name: str) -> None:
    if "\0" in name or not (folder / name).resolve().is_relative_to(folder.resolve()):
        raise LinklensError(f"{name!r} leads out of {folder}, so the site is not written there.")


class Destination(NamedTuple):
    folder: Path
    runs: list[str]  # the short keys of those that the site there shows


def checked_folder(given: str | Path) -> Destination:
    """Before the work begins."""
    folder = expanded(given)
    if ".." in folder.parts:  # new/../old is an existing folder, though it does not exist by that name
        folder = folder.resolve()
    files = map(Path, _own_files(folder))
    nearest = next(one for one in (folder, *folder.absolute().parents) if os.path.lexists(one))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise LinklensError(f"Cannot write {folder}: {nearest} is not a folder that you may write in.")
    return Destination(folder, [file.parent.name for file in files if file.match("data/*/run.js")])


def write_site(folder: Path, files: Iterable[tuple[str, bytes]]) -> list[Path]:
    """All are made before any is put in place, so a failure leaves the last site as it was."""
    try:
        with tempfile.TemporaryDirectory(prefix="linklens-site-") as temporary:
            made: dict[str, Path] = {}
            for name, contents in files:
                made[name] = Path(temporary, str(len(made)))
                made[name].write_bytes(contents)
            _replace(folder, made)
    except OSError as error:
        raise unwritable(Path(error.filename or folder), error) from error
    return [folder / name for name in (*made, MANIFEST)]


def _replace(folder: Path, made: dict[str, Path]) -> None:
    old = _own_files(folder)
    for name in made.keys() - old.keys():
        _require_inside(folder, name)
        if os.path.lexists(folder / name):
            raise LinklensError(f"{folder / name} is not Linklens's, and would be replaced. Move it away first.")
    new = {name: [_digest(path)] for name, path in made.items()}
    # If this is cut short, the folder is still known to be ours.
    _write_manifest(folder, {name: [*old.get(name, ()), *new.get(name, ())] for name in old | new})
    for name, path in made.items():
        write_atomically(folder / name, path.read_bytes())
    for name in old.keys() - new.keys():
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # it stays unless it is empty
            (folder / name).parent.rmdir()
    _write_manifest(folder, new)


def _write_manifest(folder: Path, files: dict[str, list[str]]) -> None:
    write_atomically(folder / MANIFEST, _Manifest(made_by="linklens", files=files).model_dump_json().encode())
