"""The public corpora: pinned to a commit, fetched file by file, and checked by SHA-256."""

import hashlib
import json
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote

from linklens import settings
from linklens.corpora.decoding import read_bytes
from linklens.errors import LinklensError, MissingCorpusError
from linklens.files import unwritable, write_atomically
from linklens.progress import track
from linklens.warning import warn_once_each

_SCISUMM_SETS = ("tac2014", "dsa2016", "srd2016")
# The first is an estimate; the others are the pinned files' sizes.
DOWNLOAD_BYTES = {
    "bookcoref": 4e6,
    "bookcoref-predicted": 2.1e6,
    "litbank": 13e6,
    "scisumm": 3.9e6,
    "winobias": 2.6e5,
    "winobias-test": 1.3e5,
    "winogender": 8.4e4,
    "gap": 2.5e5,
    "wikipedia-ja": 2.2e6,
}


@dataclass(frozen=True)
class PinnedFile:
    path: str  # under the data folder
    url: str
    sha256: str

    @property
    def local(self) -> Path:
        return settings.data_dir() / self.path


@cache
def _manifest() -> dict[str, list[PinnedFile]]:
    listed = json.loads(Path(__file__).with_name("pins.json").read_bytes())
    return {
        name: [
            PinnedFile(f"{source['folder']}/{path}", f"{source['url']}/{quote(path)}", sha256)
            for path, sha256 in source["files"].items()
        ]
        for name, source in listed.items()
    }


def pinned_files(name: str) -> list[PinnedFile]:
    manifest = _manifest()
    if name == "winobias-test":
        return [file for file in manifest["winobias"] if not file.path.endswith(".dev")]
    name = "scisumm" if name in _SCISUMM_SETS else name
    if name not in manifest:
        raise LinklensError(f"There is nothing called {name!r} to fetch. Choose from: {', '.join(manifest)}.")
    # The gold labels come without text; the predicted set has it.
    return manifest[name] + (manifest["bookcoref-predicted"] if name == "bookcoref" else [])


def is_downloaded(name: str) -> bool:
    return all(file.local.is_file() for file in pinned_files(name))


def _is_intact(file: PinnedFile) -> bool:
    return file.local.is_file() and hashlib.sha256(read_bytes(file.local)).hexdigest() == file.sha256


def require(name: str, *, download: bool) -> list[Path]:
    """The corpus's files. One that differs from its pin is used, with a warning, since results are keyed by content."""
    files = pinned_files(name)
    missing = [file for file in files if not file.local.is_file()]
    if missing and not download:
        raise MissingCorpusError(
            f"{name} is not downloaded: {missing[0].local} is missing. Run `linklens fetch {name}`."
        )
    _download_all(name, missing)
    altered = [file.local for file in files if not _is_intact(file)]
    warn_once_each(f"{path} differs from the published file. `linklens fetch {name}` restores it." for path in altered)
    return [file.local for file in files]


def fetch(name: str) -> list[Path]:
    """Download what is missing or altered, and return all of the corpus's files."""
    if name == "samples":
        return []
    files = pinned_files(name)
    _download_all(name, [file for file in files if not _is_intact(file)])
    return [file.local for file in files]


def _download_all(name: str, files: list[PinnedFile]) -> None:
    for done, file in enumerate(track(files, f"Downloading {name}", len(files))):
        _download(file, name, len(files) - done - 1)


def _download(file: PinnedFile, name: str, others: int) -> None:
    from linklens.corpora.public.transfer import TransferError, transfer

    mirror = os.environ.get("LINKLENS_MIRROR")
    url = f"{mirror.rstrip('/')}/{quote(file.path)}" if mirror else file.url
    try:
        file.local.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MissingCorpusError(f"{name} needs {file.url}. {unwritable(file.local, error)}") from error
    try:
        data = transfer(url, file.sha256)
    except TransferError as error:
        rest = f" {others} more files of {name} are missing too; finished ones are kept." if others else ""
        raise MissingCorpusError(
            f"Could not download {url} ({error}). Try `linklens fetch {name}` again, or get the file another way "
            f"and save it as {file.local}.{rest}"
        ) from error
    write_atomically(file.local, data)
