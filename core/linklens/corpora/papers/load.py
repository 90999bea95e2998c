"""Papers as people have them. The format is recognised from the content."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from linklens.corpora.decoding import PASTED, decode, read_bytes
from linklens.corpora.papers import pdf, scisumm_xml
from linklens.corpora.papers.front_matter import front_matter
from linklens.corpora.papers.left_out import LeftOut, left_out_lines
from linklens.corpora.papers.lines import Line
from linklens.corpora.papers.outline import Paragraph, outline
from linklens.corpora.papers.paper import MAX_CHARACTERS, MAX_SENTENCES, Paper, without_ligatures
from linklens.corpora.papers.reading import Reading
from linklens.corpora.papers.references.finding import take_reference_list, with_records
from linklens.corpora.papers.sentences import split_sentences
from linklens.corpora.papers.sources import opening
from linklens.corpora.papers.sources.project import Archive, Folder, Project, is_an_archive
from linklens.errors import LinklensError
from linklens.warning import warn_once_each

# Raise this when a file would be read otherwise, since papers that were read are kept.
READER_METHOD = 2


def read_paper(path: Path, *, is_manuscript: bool = False) -> Paper:
    paper = read_quietly(path, is_manuscript=is_manuscript)
    warn_of(paper, path)
    return paper


def warn_of(paper: Paper, path: Path) -> None:
    """The warnings are kept without the path, which may differ the next time."""
    warn_once_each(f"{path}: {warning}" for warning in paper.warnings)


def read_quietly(path: Path, *, is_manuscript: bool = False) -> Paper:
    try:
        found = _read(path, is_manuscript)
    except RecursionError as error:
        raise LinklensError(f"{path}: its markup is nested too deeply to be read.") from error
    paper = found if isinstance(found, Paper) else _paper(path, found, is_manuscript)
    if not any(re.search(r"\w", text) for text in paper.texts):
        raise LinklensError(f"{path}: the paper is empty; no sentence was found in it.")
    if len(paper.texts) > MAX_SENTENCES:
        raise LinklensError(
            f"{path}: {len(paper.texts):,} sentences is over the limit of {MAX_SENTENCES:,} for a paper."
        )
    return paper


def _read(path: Path, is_manuscript: bool) -> Reading | Paper:
    name = str(path)
    if os.path.isdir(path):  # noqa: PTH112
        return _read_project(Folder(path, name, is_whole=True))
    data = read_bytes(path)
    if path.suffix == PASTED:
        return _plain(without_ligatures(decode(data, name)), "")
    if not is_an_archive(data) and pdf.recognises(data):
        return pdf.read(data, name, MAX_CHARACTERS, is_manuscript=is_manuscript)
    if not is_an_archive(data):
        return _read_file(Folder(path.parent, name, is_whole=False), path.name, data)
    archive = Archive(data, name)
    return _read_word(data, name) if opening.is_word(archive) else _read_project(archive)


def _read_project(project: Project) -> Reading | Paper:
    main = opening.main_file(project)
    data = project.data(main)
    if is_an_archive(data) and opening.is_word(Archive(data, f"{project.name}, {main}")):
        return _read_word(data, f"{project.name}, {main}")
    return _read_file(project, main, data)


def _read_word(data: bytes, name: str) -> Reading:
    from linklens.corpora.papers.sources import word

    return word.read(data, name)


def _read_file(project: Project, file: str, data: bytes) -> Reading | Paper:
    name = project.name
    opening.refuse_other_formats(data, name)
    text = project.text(file, data)
    if len(text) > 5 * MAX_CHARACTERS:
        raise _too_long(name, len(text))
    if scisumm_xml.recognises(text) and not file.lower().endswith((*opening.LATEX, *opening.MARKDOWN)):
        notes: list[str] = []
        sentences = tuple(scisumm_xml.xml_sentences(text, name, notes))
        return Paper(
            Path(file).stem, sentences, warnings=(*project.warnings, *(n.removeprefix(f"{name}: ") for n in notes))
        )
    if (reading := opening.read_text(project, file, text)) is None:
        if len(text) > MAX_CHARACTERS:
            raise _too_long(name, len(text))
        reading = _plain(text, file)
    reading.warnings[:0] = project.warnings
    reading.left_out += project.unread
    reading.files = project.used
    return reading


def _too_long(name: object, characters: int) -> LinklensError:
    return LinklensError(f"{name}: the paper has {characters:,} characters; the limit is {MAX_CHARACTERS:,}.")


def _plain(text: str, file: str) -> Reading:
    numbered = enumerate(text.rstrip().split("\n"), start=1)
    lines = [Line(" ".join(line.split()), file=file, number=number) for number, line in numbered]
    return Reading(lines[next((n for n, line in enumerate(lines) if line.text), 0) :])


def _joined(lines: Sequence[Line]) -> str:
    return " ".join(line.text for line in lines)


def _paper(path: Path, reading: Reading, is_manuscript: bool) -> Paper:
    if (characters := sum(len(line.text) for line in reading.lines)) > MAX_CHARACTERS:
        raise _too_long(path, characters)
    if reading.entries:
        reading.left_out += [LeftOut("reference", entry.text) for entry in reading.entries]
    elif not reading.has_exact_citations:
        take_reference_list(reading)
        reading.entries = with_records(reading.entries, reading.cited_records)
    title = [Line(reading.title)] if reading.title else []
    if not title and reading.lines:
        title, above, authors, reading.lines = front_matter(reading.lines)
        reading.authors = reading.authors or "\n".join(line.text for line in authors)
        reading.imprint = f"{_joined(above)} {reading.imprint}".strip()
        reading.left_out += left_out_lines("line of authors or addresses", [*above, *authors])
    paragraphs, headings = outline(reading.lines, marks_all_headings=reading.marks_all_headings)
    found = list(
        split_sentences([Paragraph("", title), *paragraphs] if title else paragraphs, is_manuscript=is_manuscript)
    )
    return Paper(
        path.stem,
        tuple(sentence for sentence, _ in found),
        origins=tuple(origin for _, origin in found),
        title=_joined(title).lstrip("# ").rstrip(" *∗†\ufffd"),
        authors=reading.authors,
        imprint=reading.imprint,
        references=tuple(reading.entries or reading.notes),
        has_exact_citations=reading.has_exact_citations,
        left_out=(*reading.left_out, *left_out_lines("heading", headings)),
        warnings=tuple(reading.warnings),
        lacks=reading.lacks,
        files=tuple(dict.fromkeys(reading.files)),
    )
