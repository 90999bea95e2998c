"""The documents of a file, a folder or a .zip. The format is recognised from the content."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePath
from types import ModuleType

from linklens.corpora.decoding import BinaryFileError, decode, read_bytes, read_text
from linklens.corpora.formats import brackets, brat, conll, conllu, gap, jsonl, knp, webanno, winobias, winogender
from linklens.corpora.formats.annotators import one_annotators
from linklens.corpora.formats.document import Document, Role, Source
from linklens.corpora.formats.unread import unread_format
from linklens.corpora.passage import Passage
from linklens.errors import LinklensError
from linklens.files import files_at

# Each is a module with `recognises(text)` and `read(source)`. The first match reads.
FORMATS = (jsonl, webanno, knp, brat, gap, winogender, conllu, conll, winobias, brackets)
FORMAT_NAMES = "JSON Lines, CoNLL-2012, CoNLL-U, WebAnno TSV, brat, KNP or [bracket|notation]"


class UnknownFormatError(LinklensError):
    """The file is no corpus at all, as a README beside the corpus files is not."""


class UnreadFormatError(LinklensError):
    """It is a corpus, in a format that is known by name only."""


def read_corpus_text(text: str, name: str, warnings: list[str]) -> list[Passage]:
    return [document.passage for document in _read(Source(text, name, warnings))]


def _read(source: Source) -> Iterator[Document]:
    if not source.text.strip():
        raise UnknownFormatError(f"{source.name}: the file is empty.")
    try:
        found = _reader(source).read(source)
        first = next(found, None)
    except LinklensError as error:
        if unread := unread_format(source.text):
            raise UnreadFormatError(f"{source.name}: {unread}") from error
        raise
    if first is None:
        raise UnknownFormatError(f"{source.name}: the file holds no document.")
    yield first
    yield from found


def _reader(source: Source) -> ModuleType:
    if reader := next((reader for reader in FORMATS if reader.recognises(source.text)), None):
        return reader
    unknown = f"line 1: this is not {FORMAT_NAMES}" + ", nor GAP's or Winogender's header" * (
        "\t" in source.text[:2000]
    )
    raise UnknownFormatError(f"{source.name}, {unknown}. If it should be, save it as UTF-8.")


def _read_whole(source: Source) -> Iterator[Document]:
    has_mentions = False
    for document in _read(source):
        has_mentions = has_mentions or document.has_mentions
        yield document
    if not has_mentions and source.role != "text":
        source.warnings.append(f"{source.name}: no mention was found in this file. Are its labels in another notation?")


def read_files(paths: Iterable[Path], role: Role, warnings: list[str]) -> Iterator[Document]:
    for path in paths:
        yield from _read_whole(Source(read_text(path, warnings.append), str(path), warnings, role))


def _annotation_of(name: str) -> str | None:
    """The name that a brat annotation of this file would have."""
    return f"{name[:-4]}.ann" if name.endswith(".txt") else None


def _is_brats_own(name: str) -> bool:
    return PurePath(name).name in ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")


def _read_all(
    names: list[str], source_of: Callable[[str], Source], whole: str, warnings: list[str]
) -> Iterator[Document]:
    present = set(names)
    refusals: list[LinklensError] = []
    is_empty = True
    for name in one_annotators(names):
        if _annotation_of(name) in present or _is_brats_own(name):
            continue
        try:
            yield from _read_whole(source_of(name))
            is_empty = False
        except (UnknownFormatError, UnreadFormatError, BinaryFileError) as error:
            warnings.append(f"{error} It is left out.")
            refusals += [error] * isinstance(error, UnreadFormatError)
    if is_empty:
        raise refusals[0] if refusals else LinklensError(f"{whole} is a corpus.")


def _read_zip(path: Path, role: Role, warnings: list[str]) -> Iterator[Document]:
    from linklens.corpora.papers.sources.project import Archive

    archive = Archive(read_bytes(path), str(path))
    members = {str(PurePath(path, name)): name for name in archive.names()}

    def text_of(name: str) -> str | None:
        return decode(archive.data(members[name]), name, warnings.append) if name in members else None

    def source_of(name: str) -> Source:
        return Source(text_of(name) or "", name, warnings, role, text_of)

    return _read_all(list(members), source_of, f"{path}: no file in this archive", warnings)


def read_path(path: Path, role: Role, warnings: list[str]) -> Iterator[Document]:
    def source_of(name: str) -> Source:
        return Source(read_text(Path(name), warnings.append), name, warnings, role)

    if path.is_dir():
        return _read_all(list(map(str, files_at(path))), source_of, f"{path}: no file in this folder", warnings)
    if path.suffix.lower() == ".zip":
        return _read_zip(path, role, warnings)
    annotation = _annotation_of(str(path))
    return _read_whole(source_of(annotation if annotation and Path(annotation).is_file() else str(path)))


def is_corpus_file(path: Path) -> bool:
    """Whether it counts as a part of its folder's corpus. A malformed one does."""
    try:
        next(read_files([path], "corpus", []))
    except LinklensError as error:
        return not isinstance(error, UnknownFormatError | BinaryFileError)
    return True
