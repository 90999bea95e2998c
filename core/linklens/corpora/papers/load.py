"""Papers as people have them: a PDF, plain text, GROBID's TEI or CL-SciSumm's XML."""

import re
from pathlib import Path

from linklens.corpora.decoding import PASTED, decode, read_bytes
from linklens.corpora.papers import scisumm_xml, tei
from linklens.corpora.papers.lines import Line
from linklens.corpora.papers.outline import Outline, outline
from linklens.corpora.papers.page_furniture import in_reading_order
from linklens.corpora.papers.paper import MAX_SENTENCES, Paper, without_ligatures
from linklens.corpora.papers.pdf import read_pages
from linklens.corpora.papers.sentences import split_sentences
from linklens.errors import LinklensError
from linklens.warning import warn_once_each

MAX_CHARACTERS = 200 * MAX_SENTENCES


def read_paper(path: Path) -> Paper:
    """The format is recognised from the content."""
    data = read_bytes(path)
    name = str(path)
    warnings: list[str] = []
    is_file = path.suffix != PASTED
    if is_file and b"%PDF-" in data[:1024]:
        paper = _paper(path, outline(in_reading_order(read_pages(data, name, warnings, MAX_CHARACTERS))))
    elif len(text := without_ligatures(decode(data, name))) > 5 * MAX_CHARACTERS:
        raise _too_long(path, len(text))
    elif is_file and tei.recognises(text):
        paper = _paper(path, tei.read(text, name))
    elif is_file and scisumm_xml.recognises(text):
        paper = Paper(path.stem, tuple(scisumm_xml.xml_sentences(text, name, warnings)))
    elif len(text) > MAX_CHARACTERS:
        raise _too_long(path, len(text))
    else:
        paper = _paper(path, outline([Line(" ".join(line.split())) for line in text.strip().split("\n")]))
    warn_once_each(warnings)
    if not any(re.search(r"\w", text) for text in paper.texts):
        raise LinklensError(f"{path}: the paper is empty; no sentence was found in it.")
    if len(paper.texts) > MAX_SENTENCES:
        raise LinklensError(
            f"{path}: {len(paper.texts):,} sentences is over the limit of {MAX_SENTENCES:,} for a paper."
        )
    return paper


def _too_long(path: Path, characters: int) -> LinklensError:
    return LinklensError(f"{path}: the paper has {characters:,} characters; the limit is {MAX_CHARACTERS:,}.")


def _paper(path: Path, parts: Outline) -> Paper:
    return Paper(path.stem, tuple(split_sentences(parts.paragraphs)), parts.authors, tuple(parts.references))
