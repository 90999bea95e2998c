"""A corpus by name, file or folder. The format is recognised from the content."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from linklens.corpora import bookcoref, brackets, conll, conllu, jsonl
from linklens.corpora.decoding import BinaryFileError, read_text
from linklens.corpora.download import require
from linklens.corpora.passage import Corpus, Passage
from linklens.errors import LinklensError, log
from linklens.models import short_name

# Each is a module with `recognises(text)` and `read(text, name, default_id, warnings)`. The first match reads.
FORMATS = (jsonl, conllu, conll, brackets)
PUBLIC = {"bookcoref": "gold", "bookcoref-predicted": "predicted", "litbank": "gold"}
BUILT_IN = {"samples": "model-labelled", **PUBLIC}
LABELS = {
    "gold": "gold labels, made by people",
    "predicted": "predicted labels: model-labelled, not gold",
    "model-labelled": "model-labelled sample stories, not gold",
    "user": "labels as given in the file",
}
_SHOWN_WARNINGS = 20


class UnknownFormatError(LinklensError):
    """The file is no corpus at all, as a README beside the corpus files is not."""


def canonical_corpus(corpus: str | Path) -> str:
    if isinstance(corpus, str) and corpus.lower() in BUILT_IN:
        return corpus.lower()
    return os.path.abspath(os.path.expanduser(corpus))  # noqa: PTH100, PTH111


def name_elsewhere(corpus: str) -> str:
    """What an exported run calls its corpus. A file's folders are left out, and it cannot pass for a built-in one."""
    return corpus if corpus in BUILT_IN else f"…/{short_name(corpus)}"


def load_corpus(corpus: str | Path, *, download: bool = True) -> Corpus:
    name = canonical_corpus(corpus)
    warnings: list[str] = []
    if name == "samples":
        passages = _read_files(sorted(Path(__file__).with_name("samples").glob("*.txt")), warnings)
    elif name == "bookcoref":
        labels, texts = require(name, download=download)
        passages = list(bookcoref.read_gold(labels, texts, warnings))
    elif name in PUBLIC:
        passages, warnings = _read_public(
            tuple((path, path.stat().st_mtime_ns) for path in require(name, download=download))
        )
    elif os.path.isdir(name):  # noqa: PTH112
        passages = _read_folder(Path(name), warnings)
    elif os.path.exists(name):  # noqa: PTH110
        passages = _read_files([Path(name)], warnings)
    else:
        raise LinklensError(f"The corpus {str(corpus)!r} is not a file, a folder or one of: {', '.join(BUILT_IN)}.")
    passages = _with_unique_ids(passages, warnings)
    for warning in warnings[:_SHOWN_WARNINGS]:
        log.warning(warning)
    if len(warnings) > _SHOWN_WARNINGS:
        log.warning(f"{len(warnings) - _SHOWN_WARNINGS} more warnings; `linklens inspect --json` lists them all.")
    return Corpus(name, tuple(passages), BUILT_IN.get(name, "user"), tuple(warnings))


def read_corpus_text(text: str, name: str, warnings: list[str]) -> list[Passage]:
    reader = next((reader for reader in FORMATS if reader.recognises(text)), None)
    if reader is None:
        unknown = "line 1: this is not JSON Lines, CoNLL-2012, CoNLL-U or [bracket|notation]"
        problem = f"{unknown}. If it should be, save it as UTF-8" if text.strip() else "it is empty"
        raise UnknownFormatError(f"{name}, {problem}.")
    passages = list(reader.read(text, name, Path(name).stem, warnings))
    if not passages:
        raise UnknownFormatError(f"{name}: the file holds no document.")
    return passages


def _read_files(paths: Iterable[Path], warnings: list[str]) -> list[Passage]:
    return [
        passage for path in paths for passage in read_corpus_text(read_text(path, warnings.append), str(path), warnings)
    ]


@lru_cache(maxsize=2)
def _read_public(stamped_files: tuple[tuple[Path, int], ...]) -> tuple[list[Passage], list[str]]:
    """Remembered while the files are untouched, since a study asks for its corpus at every step."""
    warnings: list[str] = []
    return _read_files((path for path, _ in stamped_files), warnings), warnings


def _read_folder(folder: Path, warnings: list[str]) -> list[Passage]:
    passages: list[Passage] = []
    for path in sorted(folder.rglob("*")):
        if not path.is_file() or any(part.startswith(".") for part in path.relative_to(folder).parts):
            continue
        try:
            passages += _read_files([path], warnings)
        except (UnknownFormatError, BinaryFileError) as error:
            warnings.append(f"{error} It is left out.")
    if not passages:
        raise LinklensError(f"{folder}: no file in this folder is a corpus.")
    return passages


def _with_unique_ids(passages: list[Passage], warnings: list[str]) -> list[Passage]:
    unique: dict[str, Passage] = {}
    copies: dict[str, int] = {}
    for passage in passages:
        new_id = passage.id
        while new_id in unique:
            copies[passage.id] = copies.get(passage.id, 1) + 1
            new_id = f"{passage.id}~{copies[passage.id]}"
        if new_id != passage.id:
            warnings.append(f"Two documents are called {passage.id!r}; the later one is now {new_id!r}.")
        unique[new_id] = replace(passage, id=new_id)
    return list(unique.values())
