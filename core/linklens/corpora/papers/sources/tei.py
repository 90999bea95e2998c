"""A paper in TEI, as GROBID writes it."""

import re
from dataclasses import replace
from xml.etree.ElementTree import Element

from linklens.corpora.papers.left_out import Kind, LeftOut
from linklens.corpora.papers.reading import Reading
from linklens.corpora.papers.references.entry import Entry, from_fields
from linklens.corpora.papers.sources.prose import Citing, Prose
from linklens.corpora.papers.sources.xml_tree import text_of, tree_of, words_of

_BLOCKS = ("p", "s", "item", "figDesc", "quote", "head")
_SET_ASIDE: dict[str, Kind] = {"row": "table row", "formula": "formula"}


def recognises(text: str) -> bool:
    return bool(re.search(r"<TEI[\s>]", text[:2000]))


def read(text: str, name: str) -> Reading:
    root = tree_of(text, name, "TEI")
    entries = [_entry(one, n) for n, one in enumerate(root.iterfind("text//listBibl/biblStruct"), start=1)]
    prose = Prose()
    for abstract in root.iterfind("teiHeader//abstract"):
        prose.add("Abstract")
        prose.end_paragraph(is_heading=True)
        _walk(abstract, prose)
    for part in root.iterfind("text"):
        _walk(part, prose)
    authors = words_of(root.iterfind("teiHeader//sourceDesc//author/persName"))
    return Reading(
        prose.lines(entries),
        title=text_of(root.find("teiHeader//titleStmt/title")),
        authors=authors,
        imprint=" ".join(text_of(one) for one in root.iterfind("teiHeader//sourceDesc//idno")),
        entries=entries,
        left_out=[LeftOut("line of authors or addresses", authors)] * bool(authors) + prose.left_out,
        marks_all_headings=True,
    )


def _walk(parent: Element, prose: Prose) -> None:
    prose.add(parent.text or "")
    for child in parent:
        apart = Prose()
        if child.tag == "ref" and child.get("type") == "bibr" and child.get("target"):
            prose.add(Citing((child.get("target", "").lstrip("#"),), text_of(child)))
        elif child.tag in _SET_ASIDE:
            _walk(child, apart)
            prose.set_aside(_SET_ASIDE[child.tag], apart)
        elif child.tag == "note":
            _walk(child, apart)
            prose.add_after_this_paragraph(apart)
        elif parent.tag == "figure" and child.tag in ("head", "label"):
            prose.left_out.append(LeftOut("heading", text_of(child)))
        elif child.tag in _BLOCKS:
            prose.end_paragraph()
            _walk(child, prose)
            prose.end_paragraph(is_heading=child.tag == "head")
        elif child.tag != "listBibl":
            _walk(child, prose)
            prose.add(" " * (child.tag == "cell"))
        prose.add(child.tail or "")


def _entry(entry: Element, number: int) -> Entry:
    people = entry.findall("analytic/author/persName") or entry.findall(".//author/persName")
    names = [(words_of(one.iterfind("forename")), text_of(one.find("surname"))) for one in people]
    years = [date.get("when", text_of(date))[:4] for date in entry.iter("date")]
    titles = [(one.get("level"), text_of(one)) for one in entry.iter("title") if one.get("type") != "abbrev"]
    title = next((words for level, words in titles if level != "j" and words), "")
    venues = [words for _, words in titles if words != title]
    doi = text_of(entry.find(".//idno[@type='DOI']"))
    found = from_fields(entry.get("id", ""), names, "".join(years[:1]), title, *venues, f"doi:{doi}" if doi else "")
    return replace(found, label=str(number))
