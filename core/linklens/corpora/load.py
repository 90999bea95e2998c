"""A corpus by name, file or folder."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from linklens.corpora.corpus_files import read_files, read_path
from linklens.corpora.formats import winobias
from linklens.corpora.formats.document import Document, Role, left_out_notes
from linklens.corpora.language import Language, required_code
from linklens.corpora.localising import localise
from linklens.corpora.passage import Corpus, Passage
from linklens.corpora.public import bookcoref
from linklens.corpora.public.download import require
from linklens.errors import LinklensError
from linklens.models import short_name
from linklens.warning import warn_once_each

NOVELS = {"bookcoref": "gold", "bookcoref-predicted": "predicted", "litbank": "gold"}
PUBLIC = NOVELS | dict.fromkeys(("winobias", "winobias-test", "winogender", "gap", "wikipedia-ja"), "gold")
_NOT_ENGLISH = {"wikipedia-ja": "ja"}
BUILT_IN = {"samples": "model-labelled", **PUBLIC}
SAMPLES_FOLDER = Path(__file__).with_name("samples")
HAS_COPIES = "The corpus has copies"
LABELS = {
    "gold": "gold labels, made by people",
    "predicted": "predicted labels: model-labelled, not gold",
    "model-labelled": "model-labelled sample stories, not gold",
    "user": "labels as given in the file",
}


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


def asked_language(corpus: str, language: str | None) -> str | None:
    """The code that --language stands for. A built-in corpus has its own, so there it is none."""
    code = required_code(language)
    if corpus not in BUILT_IN:
        return code
    if code not in (None, built_in_language(corpus).code):
        raise LinklensError(f"{corpus} is in {built_in_language(corpus).name}, so it cannot be read as {language}.")
    return None


def built_in_language(corpus: str) -> Language:
    return Language(_NOT_ENGLISH.get(corpus, "en"), "corpus")


def load_corpus(
    corpus: str | Path, *, download: bool = True, language: str | None = None, role: Role = "corpus"
) -> Corpus:
    name = canonical_corpus(corpus)
    asked = asked_language(name, language)
    if name in PUBLIC and name != "bookcoref":
        loaded = _read_public(name, tuple((path, path.stat().st_mtime_ns) for path in _public_files(name, download)))
    else:
        warnings: list[str] = []
        loaded = _assemble(name, documents(corpus, role, warnings, download=download), asked, warnings)
    warn_once_each(loaded.warnings)
    return loaded


def _assemble(name: str, found: Iterable[Document], asked: str | None, warnings: list[str]) -> Corpus:
    passages = []
    left_out = Counter[str]()
    for document in found:
        passages.append(document.passage)
        left_out.update(document.left_out)
    known = built_in_language(name) if name in BUILT_IN else Language(asked, "option") if asked else None
    passages = localise(with_unique_ids(passages, warnings), known, warnings)
    notes = [*left_out_notes(left_out), *([] if name in BUILT_IN else _copy_notes(passages))]
    return Corpus(name, tuple(passages), BUILT_IN.get(name, "user"), tuple(warnings), tuple(notes))


def _copy_notes(passages: list[Passage]) -> list[str]:
    """One sentence, or none. Rows that are a pair are resampled together."""
    firsts = {one.text: one for one in reversed(passages)}
    later = (one for one in passages if one is not firsts[one.text])
    copies = [one for one in later if not one.pair or one.pair != firsts[one.text].pair]
    if not copies:
        return []
    return [
        f"{HAS_COPIES}: {copies[0].id} has the same text as {firsts[copies[0].text].id} ({len(copies):,} such in all). "
        "They count as new evidence, so intervals, winners and held-out scores look surer than they are."
    ]


def _public_files(name: str, download: bool) -> list[Path]:
    return list(filter(winobias.is_sentence_file, require(name, download=download)))


def documents(corpus: str | Path, role: Role, warnings: list[str], *, download: bool = True) -> Iterator[Document]:
    name = canonical_corpus(corpus)
    if name == "samples":
        return read_files(sorted(SAMPLES_FOLDER.glob("*.txt")), role, warnings)
    if name == "bookcoref":
        labels, texts = require(name, download=download)
        return map(Document.of, bookcoref.read_gold(labels, texts, warnings))
    if name in PUBLIC:
        return read_files(_public_files(name, download), role, warnings)
    if os.path.exists(name):  # noqa: PTH110
        return read_path(Path(name), role, warnings)
    raise LinklensError(f"The corpus {str(corpus)!r} is not a file, a folder or one of: {', '.join(BUILT_IN)}.")


@lru_cache(maxsize=2)
def _read_public(name: str, stamped_files: tuple[tuple[Path, int], ...]) -> Corpus:
    """Remembered while the files are untouched, since a study asks for its corpus at every step."""
    warnings: list[str] = []
    return _assemble(name, read_files((path for path, _ in stamped_files), "text", warnings), None, warnings)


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
