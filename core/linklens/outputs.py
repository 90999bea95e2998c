"""What may be written where: no output replaces an input, and none has another format's suffix."""

import os
import re
import zipfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from linklens.errors import LinklensError

# A dot alone does not make one: SmolLM2-1.7B and shard.3 name no format.
_NAMES_A_FORMAT = re.compile(r"\.(?:[a-z][a-z0-9]*|7z)")
_LATEX_PREAMBLE = re.compile(rb"(?m)^(%|\\providecommand).*")


@dataclass(frozen=True)
class Formats:
    """Those in which one kind of result is saved."""

    what: str
    suffixes: tuple[str, ...]
    # With this, a name needs no suffix and gets the first format. It tells an earlier output from any other file.
    recognises: Callable[[Path], bool] | None = None
    # Where users' own files have the same suffixes and the same likely names, only one with this in it is replaced.
    signature: str = ""

    def check(self, path: Path) -> None:
        suffix = path.suffix.lower()
        if suffix in self.suffixes:
            if self.signature and _lacks(Path(_real(path)), self.signature):
                raise LinklensError(f"{path} exists and is not {self.what} that Linklens wrote. Choose another name.")
            if not self.signature and (what := _never_ours(Path(_real(path)), suffix)):
                raise LinklensError(f"{path} is {what}, which {self.what} would replace. Choose another name.")
            return
        *others, last = self.suffixes
        advice = f"name must end in {', '.join(others)}{' or ' * bool(others)}{last}"
        if self.recognises is None or _NAMES_A_FORMAT.fullmatch(suffix):
            named = suffix or "a file with no suffix"
            raise LinklensError(f"{path}: {self.what} cannot be saved as {named}. The {advice}.")
        if os.path.isfile(real := _real(path)) and not self._is_one(Path(real)):  # noqa: PTH113
            raise LinklensError(f"{path} exists and is not {self.what}. To replace a file, its {advice}.")

    def _is_one(self, path: Path) -> bool:
        with suppress(OSError, zipfile.BadZipFile):
            # An empty file, as from mktemp, has nothing to lose.
            return not path.stat().st_size or bool(self.recognises and self.recognises(path))
        return False


def _starts_with(opening: bytes) -> Callable[[Path], bool]:
    def recognises(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(len(opening)) == opening

    return recognises


def _lacks(path: Path, signature: str) -> bool:
    with suppress(OSError):
        return bool(contents := path.read_bytes()) and signature.encode() not in contents
    return False


def _holds_a_run(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return any(re.fullmatch(r"runs/\w+/scores\.npz", name) for name in archive.namelist())


def _has_several_pages(path: Path) -> bool:
    import pypdfium2

    with suppress(pypdfium2.PdfiumError), pypdfium2.PdfDocument(path.read_bytes()) as document:
        return len(document) > 1
    return False


def _is_more_than_a_table(path: Path) -> bool:
    body = _LATEX_PREAMBLE.sub(b"", path.read_bytes()).strip()
    return bool(body) and not (body.startswith(rb"\begin{tabular}") and body.endswith(rb"\end{tabular}"))


def _never_ours(path: Path, suffix: str) -> str | None:
    """What a file is, if it shares a suffix with our outputs and plainly is none, as paper.tex beside paper.pdf."""
    with suppress(OSError, zipfile.BadZipFile):
        if suffix == ".tex" and _is_more_than_a_table(path):
            return "a LaTeX document, or a part of one"
        if suffix == ".pdf" and _has_several_pages(path):
            return "a document of several pages"
        if suffix == ".zip" and not _holds_a_run(path):
            return "an archive of other files"
    return None


FOR_PRINT = (".pdf", ".svg", ".png")
TABLE = Formats("a table", (".csv", ".tex"))
CHART = Formats("a chart", (".html", ".htm", *FOR_PRINT), _starts_with(b"<!doctype html>"))
ARROWS = Formats("a page of arrows", (".html", ".htm", *FOR_PRINT), _starts_with(b"<!doctype html>"))
LINKS = Formats("an export of links", (".conll", ".html", *FOR_PRINT))
RESOLUTION = Formats("a resolved text", (".jsonl", ".conll", ".html", *TABLE.suffixes))
CHECK = Formats("a manuscript's check", (".html", *TABLE.suffixes))
METHODS = Formats("a methods paragraph", (".txt", ".tex", ".bib"), signature="Written by Linklens, and")
RUN = Formats("an exported run", (".zip",), _holds_a_run)
WEIGHTS = Formats("a file of weights", (".json",), _starts_with(b"{"))
NETWORK = Formats("a trained network", (".npz",))


def expanded(path: str | Path) -> Path:
    """With ~ read as in the name of a corpus."""
    if "\0" in str(path):
        raise LinklensError(f"{str(path)!r} cannot be the name of a file.")
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _real(path: Path) -> str:
    """Also through a folder that writing would create, as in new/../corpus.conll."""
    return os.path.normcase(os.path.realpath(path))


def _identity(path: Path) -> tuple[int, int] | None:
    """The same by any name or link. None if there is no such file."""
    try:
        status = Path(_real(path)).stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def check_apart(outputs: Sequence[Path], inputs: Iterable[Path]) -> None:
    """Each output is a file of its own. `inputs` is gone through only if an output exists, so it may be lazy."""
    taken: dict[object, Path] = {}
    for path in outputs:
        if os.path.isdir(path):  # noqa: PTH112
            raise LinklensError(f"{path} is a folder. Name a file to write.")
        if (file := _identity(path) or _real(path)) in taken:
            raise LinklensError(f"{taken[file]} and {path} are one file, which would be written twice.")
        taken[file] = path
    for read in inputs if any(map(_identity, outputs)) else ():
        if written := taken.get(_identity(read)):
            raise LinklensError(f"Writing {written} would overwrite the input {read}. Choose another name.")


def checked_output(path: str | Path, formats: Formats, inputs: Iterable[Path]) -> Path:
    """Where to write, if that is allowed."""
    output = expanded(path)
    check_apart([output], inputs)
    formats.check(output)
    return output
