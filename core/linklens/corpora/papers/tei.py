"""A paper in TEI, as GROBID writes it."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from linklens.corpora.papers.lines import Line
from linklens.corpora.papers.outline import Outline, Paragraph
from linklens.errors import LinklensError

_BLOCKS = ("p", "s", "item", "figDesc", "note", "quote")
_LEFT_OUT = ("listBibl", "table", "formula")


def recognises(text: str) -> bool:
    return bool(re.search(r"<TEI[\s>]", text[:2000]))


def read(text: str, name: str) -> Outline:
    try:
        root = fromstring(text.lstrip())
    except ParseError as error:
        raise LinklensError(f"{name}: this TEI is not well formed ({error}). Is it cut short?") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    found = Outline(authors=" ".join(map(_words, root.iterfind("teiHeader//sourceDesc//author/persName"))))
    blocks = [("", title) for title in root.findall("teiHeader//titleStmt/title")[:1]]
    for path, section in (("teiHeader//abstract", "Abstract"), ("text", "")):
        blocks += [block for part in root.iterfind(path) for block in _blocks(part, section)]
    found.paragraphs = [Paragraph(section, [Line(words)]) for section, block in blocks if (words := _text(block))]
    entries = root.iterfind("text//listBibl/biblStruct")
    found.references = [f"[{number}] {_reference(entry)}" for number, entry in enumerate(entries, start=1)]
    return found


def _blocks(parent: Element, section: str) -> Iterator[tuple[str, Element]]:
    for child in parent:
        if child.tag == "head" and parent.tag != "figure":
            section = _text(child)
        elif child.tag in _BLOCKS and child.find("s") is child.find("p") is None:
            yield section, child
        elif child.tag not in _LEFT_OUT:
            yield from _blocks(child, section)


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _words(element: Element) -> str:
    return " ".join(" ".join(element.itertext()).split())


def _reference(entry: Element) -> str:
    """Written out as a printed one would be."""
    authors = entry.findall("analytic/author//surname") or entry.findall(".//author//surname")
    years = [date.get("when", _text(date))[:4] for date in entry.iter("date")]
    return f"{' and '.join(map(_text, authors))}. {''.join(years[:1])}. {'. '.join(map(_text, entry.iter('title')))}."
