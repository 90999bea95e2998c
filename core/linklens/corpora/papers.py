"""Cited papers as lists of sentences, from CL-SciSumm XML, plain text or a PDF."""

import html
import io
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from linklens.corpora.decoding import decode, read_bytes, read_text
from linklens.errors import LinklensError, first_line, log
from linklens.keys import digest

MAX_SENTENCES = 20_000
MAX_CITANCES = 1000

# The corpus's XML is not well formed, so no parser takes it.
_TAG = re.compile(r"<(/?)(S|SECTION|SUBSECTION|ABSTRACT|PAPER)((?:\s+\w+\s*=[^<>]*)?)\s*>", re.IGNORECASE)
_HEADING = re.compile(
    r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[IVX]+\.|#+)\s+([A-Z][^.!?]{2,70})"
    r"|(?i:(abstract|introduction|related work|background|methods?|experiments?|results|discussion|conclusions?"
    r"|acknowledge?ments?|references|bibliography)[.:]?)"
)


class Sentence(NamedTuple):
    sid: int
    text: str
    section: str


@dataclass(frozen=True)
class Paper:
    id: str
    sentences: tuple[Sentence, ...]

    @cached_property
    def texts(self) -> list[str]:
        return [sentence.text for sentence in self.sentences]

    @cached_property
    def key(self) -> str:
        return digest(self.sentences)


def plain(markup: str) -> str:
    """Without sentence tags, and with entities undone even where they were escaped twice."""
    return " ".join(html.unescape(html.unescape(_TAG.sub(" ", markup))).split())


def _attribute(attributes: str, name: str) -> str:
    match = re.search(rf"""\b{name}\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""", attributes, re.IGNORECASE)
    return (match[1] or match[2] or match[3] or "").strip() if match else ""


def xml_sentences(text: str, name: str, warnings: list[str]) -> list[Sentence]:
    sentences, section, unnumbered = [], "", 0
    tags = list(_TAG.finditer(text))
    for tag, end in zip(tags, [*(tag.start() for tag in tags[1:]), len(text)], strict=True):
        kind = "" if tag[1] else tag[2].upper()
        if kind in ("SECTION", "ABSTRACT"):
            section = plain(_attribute(tag[3], "title")) or kind.title()
        elif kind == "S" and end == len(text):
            raise LinklensError(
                f"{name}, line {text.count(chr(10), 0, tag.start()) + 1}: <S> never closes. Is it cut short?"
            )
        elif kind == "S" and (sid := _attribute(tag[3], "sid")).isdecimal():
            sentences.append(Sentence(int(sid), plain(text[tag.end() : end]), section))
        elif kind == "S":
            unnumbered += 1
    if unnumbered:
        warnings.append(f"{name}: {unnumbered} sentences have no numeric sid and are left out.")
    if tags[0][2].upper() == "PAPER" and tags[-1][2].upper() != "PAPER":
        warnings.append(f"{name}: <PAPER> never closes, so the file may be cut short after {len(sentences)} sentences.")
    return sentences


def read_paper(path: Path) -> Paper:
    """The format is recognised from the content."""
    data = read_bytes(path)
    warnings: list[str] = []
    if b"%PDF-" in data[:1024]:
        sentences = split_sentences(_pdf_text(data, str(path), warnings))
    elif re.search(r"<(S\s+sid\b|PAPER>)", text := decode(data, str(path)), re.IGNORECASE):
        sentences = xml_sentences(text, str(path), warnings)
    else:
        sentences = split_sentences(text)
    for warning in warnings:
        log.warning(warning)
    if not any(re.search(r"\w", sentence.text) for sentence in sentences):
        raise LinklensError(f"{path}: the paper is empty; no sentence was found in it.")
    if len(sentences) > MAX_SENTENCES:
        raise LinklensError(f"{path}: {len(sentences):,} sentences is over the limit of {MAX_SENTENCES:,} for a paper.")
    return Paper(path.stem, tuple(sentences))


def _pdf_text(data: bytes, name: str, warnings: list[str]) -> str:
    from pypdf import PdfReader

    try:
        pages = [page.extract_text() for page in PdfReader(io.BytesIO(data)).pages]
    except Exception as error:  # a broken PDF can fail anywhere in the parser
        raise LinklensError(f"{name}: the PDF is damaged or locked ({first_line(error)}).") from error
    blank = [str(number) for number, page in enumerate(pages, start=1) if not page.strip()]
    if len(blank) == len(pages):
        raise LinklensError(f"{name}: the PDF has no text layer; it looks scanned. Run it through OCR first.")
    if blank:
        warnings.append(f"{name}: pages {', '.join(blank)} have no text layer and are left out.")
    return unicodedata.normalize("NFKC", "\n".join(pages))  # ligatures back to letters


def split_sentences(text: str) -> list[Sentence]:
    """Numbered from 0. A heading names the section of the sentences after it and is not one itself."""
    import spacy

    if len(text) > 200 * MAX_SENTENCES:
        raise LinklensError(f"The paper has {len(text):,} characters; the limit is {200 * MAX_SENTENCES:,}.")
    language = spacy.blank("en")
    language.max_length = len(text) + 1
    language.add_pipe("sentencizer")
    for abbreviation in ("al.", "Fig.", "Figs.", "Eq.", "Eqs.", "Sec.", "Tab.", "cf.", "resp.", "approx.", "pp."):
        language.tokenizer.add_special_case(abbreviation, [{"ORTH": abbreviation}])
    sentences: list[Sentence] = []
    for section, paragraph in _paragraphs(text):
        for span in language(paragraph).sents:
            sentences.append(Sentence(len(sentences), span.text.strip(), section))
    return sentences


def _paragraphs(text: str) -> list[tuple[str, str]]:
    paragraphs: list[tuple[str, list[str]]] = [("", [])]
    text = re.sub(r"(?<=[a-z])-[ \t]*\n[ \t]*(?=[a-z])", "", text.strip())
    # A title has no full stop, and would otherwise run into the first sentence.
    text = re.sub(r"\A([^\n]{1,150}\w)[ \t]*\n(?=[A-Z])", r"\1\n\n", text)
    for line in text.split("\n"):
        line = " ".join(line.split())
        section, lines = paragraphs[-1]
        heading = _HEADING.fullmatch(line)
        # A wrapped line can start with a number too; but then the line before it stops in mid-sentence.
        if heading and (
            heading[2] or not lines or len(lines[-1]) < 40 or not re.search("[a-z,]$", lines[-1]) or not section
        ):
            paragraphs.append((heading[1] or heading[2], []))
        elif line:
            lines.append(line)
        else:
            paragraphs.append((section, []))
    return [(section, " ".join(lines)) for section, lines in paragraphs if lines]


def read_citances(path: Path) -> list[str]:
    """One a line. Blank lines are passed over, with a warning if that shifts the results against the lines."""
    lines = [" ".join(line.split()) for line in read_text(path).rstrip().split("\n")]
    for number, line in enumerate(lines, start=1):
        if line and not re.search(r"\w", line):
            raise LinklensError(f"{path}, line {number}: the citance is empty of words.")
    if not any(lines):
        raise LinklensError(f"{path}: the file is empty. Put one citing sentence on each line.")
    if blank := [str(number) for number, line in enumerate(lines, start=1) if not line]:
        log.warning(f"{path}: no result is given for the empty citance on line {', '.join(blank[:20])}.")
    return [line for line in lines if line]
