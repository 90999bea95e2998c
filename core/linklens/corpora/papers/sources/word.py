"""A Word document as it reads with every tracked change accepted. Citations are typed, or a reference manager's."""

import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml.etree import LxmlError, QName

from linklens.corpora.papers import raised
from linklens.corpora.papers.reading import Reading
from linklens.corpora.papers.references.entry import Entry, squeezed
from linklens.corpora.papers.references.printed import is_dated, parse
from linklens.corpora.papers.sources.prose import Citing, Prose
from linklens.corpora.papers.sources.records import csl_entry
from linklens.errors import LinklensError, first_line
from linklens.files import UNREADABLE

_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "fldData"}
_SIGNS = {"tab": " ", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnotes", "endnoteReference": "endnotes"}
_QUOTATIONS = ("quote", "intense quote", "block text", "block quote", "quotation", "quotations")
_VALUE = qn("w:val")

Element = Any


@dataclass
class _Field:
    instruction: str = ""
    shown: list[str] = field(default_factory=list)
    keys: tuple[str, ...] = ()


def read(data: bytes, name: str) -> Reading:
    try:
        document = _Document(docx.Document(io.BytesIO(data)))
    except (*UNREADABLE, OpcError, LxmlError, zipfile.BadZipFile, AttributeError) as error:
        raise LinklensError(f"{name}: the Word document is damaged ({first_line(error)}).") from error
    prose = Prose()
    document.walk(document.body, prose)
    managed = list(document.managed.values())
    reading = Reading(prose.lines(managed), left_out=prose.left_out, cited_records=managed)
    # In some fields the notes are the references.
    works = [note for note in document.notes if note.surnames and note.title and is_dated(note.text)]
    if 2 * len(works) > len(document.notes) and not managed:
        reading.notes = document.notes
    return reading


def _property(element: Element, path: str) -> str | None:
    """None if it is not set, and "" if it is set with no value."""
    found = element.find("/".join(qn(f"w:{step}") for step in path.split("/"))) if element is not None else None
    return None if found is None else found.get(_VALUE, "")


class _Document:
    def __init__(self, document: Any) -> None:
        self.body = document.element.body
        related = (one for one in document.part.rels.values() if not one.is_external)
        blobs = {one.reltype.rpartition("/")[2]: one.target_part.blob for one in related}
        parts = {name: parse_xml(blobs[name]) for name in ("styles", "numbering", *_NOTES.values()) if name in blobs}
        self._styles = {style.get(qn("w:styleId")): style for style in parts.get("styles", ())}
        self._notes = {(name, one.get(qn("w:id"))): one for name in _NOTES.values() for one in parts.get(name, ())}
        self._numbered_lists = _numbered_lists(parts.get("numbering", ()))
        self._items: Counter[str] = Counter()
        self._fields: list[_Field] = []
        self.managed: dict[str, Entry] = {}
        self.notes: list[Entry] = []

    def _inherited(self, element: Element, kind: str, path: str) -> str | None:
        """A paragraph's or a run's own property, or else its style's."""
        style = self._styles.get(_property(element, f"{kind}Pr/{kind}Style"))
        base = self._styles.get(_property(style, "basedOn"))
        found = (_property(one, f"{kind}Pr/{path}") for one in (element, style, base))
        return next((value for value in found if value is not None), None)

    def walk(self, elements: Iterable[Element], prose: Prose, *, in_a_row: bool = False) -> None:
        for element in (one for one in elements if isinstance(one.tag, str)):
            tag = QName(element).localname
            if tag == "p":
                self._paragraph(element, prose, in_a_row)
            elif tag == "r":
                self._run(element, prose)
            elif tag == "tr":
                self.walk(element, prose, in_a_row=len(element.findall(qn("w:tc"))) > 1)
                prose.end_paragraph()
            elif tag == "txbxContent":
                box = Prose()
                self.walk(element, box)
                prose.add_after_this_paragraph(box)
            elif tag not in _UNSEEN:
                self.walk(element, prose, in_a_row=in_a_row)

    def _paragraph(self, paragraph: Element, prose: Prose, in_a_row: bool) -> None:
        style_id = _property(paragraph, "pPr/pStyle") or ""
        style = (_property(self._styles.get(style_id), "name") or style_id).lower()
        is_heading = style.startswith("heading") or self._inherited(paragraph, "p", "outlineLvl") not in (None, "9")
        listing = self._inherited(paragraph, "p", "numPr/numId")
        is_top_level = self._inherited(paragraph, "p", "numPr/ilvl") in (None, "0")
        is_deleted = _property(paragraph, "pPr/rPr/del") is not None
        if listing and listing in self._numbered_lists and is_top_level and not (is_heading or is_deleted):
            self._items[listing] += 1
            prose.add(f"{self._items[listing]}. ")
        if not style.startswith("toc"):
            with prose.quoting(style in _QUOTATIONS and paragraph.find(f".//{qn('w:t')}") is not None):
                self.walk(paragraph, prose)
        if in_a_row or is_deleted:
            prose.add(" " * in_a_row)
        else:
            prose.end_paragraph(is_heading=is_heading)

    def _run(self, run: Element, prose: Prose) -> None:
        if _property(run, "rPr/vanish") in ("", "1", "true"):
            return
        is_raised = self._inherited(run, "r", "vertAlign") == "superscript"
        for child in (one for one in run if isinstance(one.tag, str)):
            tag = QName(child).localname
            citing = next((one for one in self._fields if one.keys), None)
            if tag == "t" or tag in _SIGNS:
                text = _SIGNS.get(tag) or child.text or ""
                (citing.shown.append if citing else prose.add)(raised.raised(text) if is_raised else text)
            elif tag in ("br", "cr"):
                prose.new_line()
            elif tag == "instrText" and self._fields:
                self._fields[-1].instruction += child.text or ""
            elif tag == "fldChar":
                self._field(child.get(qn("w:fldCharType")), prose)
            elif tag in _NOTES:
                self._note(self._notes.pop((_NOTES[tag], child.get(qn("w:id"))), ()), prose)
            else:
                self.walk([child], prose)

    def _field(self, step: str, prose: Prose) -> None:
        if step == "begin":
            self._fields.append(_Field())
        elif step == "separate" and self._fields:
            entries = _managed_entries(self._fields[-1].instruction)
            self.managed |= {entry.key: entry for entry in entries}
            self._fields[-1].keys = tuple(entry.key for entry in entries)
        elif self._fields and (ended := self._fields.pop()).keys:
            prose.add(Citing(ended.keys, "".join(ended.shown) or None))

    def _note(self, paragraphs: Iterable[Element], prose: Prose) -> None:
        note = Prose()
        self.walk(paragraphs, note)
        if not note.citings and note.words:
            number = str(len(self.notes) + 1)
            self.notes.append(parse(note.words, number, f"note {number}"))
            prose.add(Citing((f"note {number}",), raised.raised(number)))
        prose.add_note(note)


def _numbered_lists(numbering: Iterable[Element]) -> set[str]:
    """Unlike those with bullets."""
    shape = qn("w:abstractNumId")
    counting = {one.get(shape) for one in numbering if _property(one, "lvl/numFmt") == "decimal"}
    return {one.get(qn("w:numId")) for one in numbering if _property(one, "abstractNumId") in counting - {None}}


def _managed_entries(instruction: str) -> list[Entry]:
    """Zotero and Mendeley keep each cited work's record in the field, in CSL."""
    if not (found := re.search(r"(?s)CSL_CITATION\s*(\{.*\})", instruction)):
        return []
    try:
        items = [item["itemData"] for item in json.loads(found[1])["citationItems"]]
        entries = [csl_entry("", item) for item in items]
    except (ValueError, KeyError, TypeError, AttributeError):  # what it shows is then read as if it were typed
        return []
    return [csl_entry(squeezed(entry.text), item) for entry, item in zip(entries, items, strict=True)]
