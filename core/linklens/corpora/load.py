"""A corpus by name, file or folder. The format is recognised from the content."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from linklens.corpora.decoding import BinaryFileError, read_text
from linklens.corpora.formats import brackets, conll, conllu, gap, jsonl, winobias, winogender
from linklens.corpora.formats.document import Document, Role, Source
from linklens.corpora.passage import Corpus, Passage
from linklens.corpora.public import bookcoref
from linklens.corpora.public.download import require
from linklens.errors import LinklensError
from linklens.files import files_at
from linklens.models import short_name
from linklens.warning import warn_once_each

# Each is a module with `recognises(text)` and `read(source)`. The first match reads.
FORMATS = (jsonl, gap, winogender, conllu, conll, winobias, brackets)
NOVELS = {"bookcoref": "gold", "bookcoref-predicted": "predicted", "litbank": "gold"}
PUBLIC = NOVELS | dict.fromkeys(("winobias", "winobias-test", "winogender", "gap"), "gold")
BUILT_IN = {"samples": "model-labelled", **PUBLIC}
SAMPLES_FOLDER = Path(__file__).with_name("samples")
LABELS = {
    "gold": "gold labels, made by people",
    "predicted": "predicted labels: model-labelled, not gold",
    "model-labelled": "model-labelled sample stories, not gold",
    "user": "labels as given in the file",
}


class UnknownFormatError(LinklensError):
    """The file is no corpus at all, as a README beside the corpus files is not."""


def canonical_corpus(corpus: str | Path) -> str:
    if isinstance(corpus, str) and corpus.lower() in BUILT_IN:
        return corpus.lower()
    if "\0" in str(corpus):
        return str(corpus)
    return os.path.abspath(os.path.expanduser(corpus))  # noqa: PTH100, PTH111


def name_elsewhere(corpus: str) -> str:
    """What an exported run calls its corpus. A file's folders are left out, and it cannot pass for a built-in one."""
    return corpus if corpus in BUILT_IN else f"…/{short_name(corpus)}"


def public_conditions(passage: Passage) -> dict[str, str]:
    """Those that a run on a public corpus keeps. Winogender's `answer` is a label, so it stays in the corpus."""
    return {name: value for name, value in passage.conditions.items() if name != "answer"}


def load_corpus(corpus: str | Path, *, download: bool = True) -> Corpus:
    name = canonical_corpus(corpus)
    warnings: list[str] = []
    if name in PUBLIC and name != "bookcoref":
        stamped = tuple((path, path.stat().st_mtime_ns) for path in _public_files(name, download))
        passages, remembered = _read_public(stamped)
        warnings += remembered
    else:
        passages = [document.passage for document in documents(corpus, "corpus", warnings, download=download)]
    passages = with_unique_ids(passages, warnings)
    warn_once_each(warnings)
    return Corpus(name, tuple(passages), BUILT_IN.get(name, "user"), tuple(warnings))


def _public_files(name: str, download: bool) -> list[Path]:
    return list(filter(winobias.is_sentence_file, require(name, download=download)))


def documents(corpus: str | Path, role: Role, warnings: list[str], *, download: bool = True) -> Iterator[Document]:
    name = canonical_corpus(corpus)
    if name == "samples":
        return _read_files(sorted(SAMPLES_FOLDER.glob("*.txt")), role, warnings)
    if name == "bookcoref":
        labels, texts = require(name, download=download)
        return map(Document.of, bookcoref.read_gold(labels, texts, warnings))
    if name in PUBLIC:
        return _read_files(_public_files(name, download), role, warnings)
    if os.path.isdir(name):  # noqa: PTH112
        return _read_folder(Path(name), role, warnings)
    if os.path.exists(name):  # noqa: PTH110
        return _read_files([Path(name)], role, warnings)
    raise LinklensError(f"The corpus {str(corpus)!r} is not a file, a folder or one of: {', '.join(BUILT_IN)}.")


def read_corpus_text(text: str, name: str, warnings: list[str]) -> list[Passage]:
    return [document.passage for document in _read(Source(text, name, warnings))]


def _read(source: Source) -> Iterator[Document]:
    reader = next((reader for reader in FORMATS if reader.recognises(source.text)), None)
    if reader is None and not source.text.strip():
        raise UnknownFormatError(f"{source.name}: the file is empty.")
    if reader is None:
        unknown = "line 1: this is not JSON Lines, CoNLL-2012, CoNLL-U or [bracket|notation]"
        unknown += ", nor GAP's or Winogender's header" * ("\t" in source.text[:2000])
        raise UnknownFormatError(f"{source.name}, {unknown}. If it should be, save it as UTF-8.")
    found = reader.read(source)
    first = next(found, None)
    if first is None:
        raise UnknownFormatError(f"{source.name}: the file holds no document.")
    yield first
    yield from found


def _read_files(paths: Iterable[Path], role: Role, warnings: list[str]) -> Iterator[Document]:
    for path in paths:
        yield from _read(Source(read_text(path, warnings.append), str(path), warnings, role))


@lru_cache(maxsize=2)
def _read_public(stamped_files: tuple[tuple[Path, int], ...]) -> tuple[list[Passage], list[str]]:
    """Remembered while the files are untouched, since a study asks for its corpus at every step."""
    warnings: list[str] = []
    found = _read_files((path for path, _ in stamped_files), "corpus", warnings)
    return [document.passage for document in found], warnings


def _read_folder(folder: Path, role: Role, warnings: list[str]) -> Iterator[Document]:
    is_empty = True
    for path in files_at(folder):
        try:
            yield from _read_files([path], role, warnings)
            is_empty = False
        except (UnknownFormatError, BinaryFileError) as error:
            warnings.append(f"{error} It is left out.")
    if is_empty:
        raise LinklensError(f"{folder}: no file in this folder is a corpus.")


def is_corpus_file(path: Path) -> bool:
    """Whether it counts as a part of its folder's corpus. A malformed one does."""
    try:
        next(_read_files([path], "corpus", []))
    except LinklensError as error:
        return not isinstance(error, UnknownFormatError | BinaryFileError)
    return True


def with_unique_ids(passages: list[Passage], warnings: list[str]) -> list[Passage]:
    unique: dict[str, Passage] = {}
    copies: dict[str, int] = {}
    for passage in passages:
        new_id = passage.id
        while new_id in unique:
            copies[passage.id] = copies.get(passage.id, 1) + 1
            new_id = f"{passage.id}~{copies[passage.id]}"
        if new_id != passage.id:
            warnings.append(f"The name {passage.id!r} is that of two documents, so the later one is now {new_id!r}.")
        unique[new_id] = replace(passage, id=new_id)
    return list(unique.values())
