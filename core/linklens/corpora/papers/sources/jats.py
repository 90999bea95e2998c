"""An article in JATS, as PubMed Central and most publishers keep it."""

import re
from dataclasses import replace
from xml.etree.ElementTree import Element

from linklens.corpora.papers import raised
from linklens.corpora.papers.left_out import Kind, LeftOut
from linklens.corpora.papers.reading import Reading
from linklens.corpora.papers.references.entry import OTHERS, Entry, from_fields
from linklens.corpora.papers.references.printed import parse
from linklens.corpora.papers.sources.prose import Citing, Prose
from linklens.corpora.papers.sources.xml_tree import text_of, tree_of, words_of

_FLOATS = ("fig", "table-wrap", "boxed-text", "supplementary-material")
_SET_ASIDE: dict[str, Kind] = {"tr": "table row", "disp-formula": "formula", "code": "picture or listing"}
_UNREAD = ("ref-list", "label", "object-id", "annotation")


def recognises(text: str) -> bool:
    return text.lstrip().startswith("<") and bool(re.search(r"<article[\s>]", text[:5000])) and "<front" in text


def read(text: str, name: str) -> Reading:
    root = tree_of(text, name, "JATS")
    article = next(root.iter("article"), root)
    about = article.find("front/article-meta")
    about = Element("none") if about is None else about
    references = [ref for part in ("body", "back") for ref in article.iterfind(f"{part}//ref-list//ref")]
    entries = [_entry(ref) for ref in references]
    keys = {one.get("id", ""): entry.key for ref, entry in zip(references, entries, strict=True) for one in ref.iter()}
    walker = _Walker(keys)
    prose = Prose()
    for abstract in about.iterfind("abstract"):
        prose.add("Abstract")
        prose.end_paragraph(is_heading=True)
        walker.walk(abstract, prose)
    for part in (one for tag in ("body", "back", "floats-group") for one in article.iterfind(tag)):
        walker.walk(part, prose)
    authors = ", ".join(
        " ".join(_name(one)) for one in about.iterfind(".//contrib//*") if one.tag in ("name", "collab")
    )
    ids = [f"{one.get('pub-id-type')}:{text_of(one)}" for one in about.iterfind("article-id")]
    dated = words_of(one for tag in ("pub-date/year", "volume", "fpage") for one in about.iterfind(tag))
    return Reading(
        prose.lines(entries),
        title=text_of(about.find("title-group/article-title")),
        authors=authors,
        imprint=" ".join([*ids, dated]),
        entries=entries,
        left_out=[LeftOut("line of authors or addresses", authors)] * bool(authors) + prose.left_out,
        marks_all_headings=True,
        has_exact_citations=bool(prose.citings),
    )


def _name(person: Element) -> tuple[str, str]:
    if person.tag == "etal":
        return "", OTHERS
    return text_of(person.find("given-names")), text_of(person.find("surname")) or text_of(person)


def _entry(ref: Element) -> Entry:
    key = ref.get("id", "")
    label = text_of(ref.find("label")).strip("[]().")
    citation = next((one for one in ref.iter() if one.tag.endswith("citation")), ref)
    group = next(iter(citation.findall("person-group")), citation)
    people = [_name(one) for one in group if one.tag in ("name", "string-name", "collab", "etal")]
    titles = [text_of(citation.find(tag)) for tag in ("article-title", "chapter-title")]
    has_free_title = len(re.findall(r"[a-z]{4,}", " ".join(child.tail or "" for child in citation))) > 2
    if not people or (has_free_title and not any(titles)):
        return parse(re.sub(r" ([.,;:)])", r"\1", words_of([citation])), label, key)
    source = text_of(citation.find("source"))
    title = next(filter(None, titles), "" if citation.find("volume") is not None else source)
    where = [source * (source != title), *(text_of(citation.find(tag)) for tag in ("volume", "fpage"))]
    doi = text_of(citation.find("pub-id[@pub-id-type='doi']"))
    year = text_of(citation.find(".//year"))
    entry = from_fields(key, people, year, title, ", ".join(filter(None, where)), f"doi:{doi}" if doi else "")
    return replace(entry, label=label)


class _Walker:
    def __init__(self, keys: dict[str, str]) -> None:
        self._keys = keys  # of the entry that each id lies in

    def walk(self, element: Element, prose: Prose, *, is_raised: bool = False) -> None:
        def add(text: str | None) -> None:
            prose.add(raised.raised(text or "") if is_raised else text or "")

        add(element.text)
        children = element[:1] if element.tag == "alternatives" else element
        for child in children:
            self._child(child, prose, is_raised or child.tag == "sup", element.tag)
            add(child.tail)

    def _apart(self, element: Element) -> Prose:
        prose = Prose()
        self.walk(element, prose)
        return prose

    def _child(self, child: Element, prose: Prose, is_raised: bool, parent: str) -> None:
        cited = [self._keys[one] for one in child.get("rid", "").split() if one in self._keys]
        if child.tag == "xref" and cited:
            shown = text_of(child)
            is_raised = is_raised or child.find("sup") is not None
            prose.add(Citing(tuple(cited), (raised.raised(shown) if is_raised else shown) or None))
        elif child.tag == "fn":
            prose.add_note(self._apart(child))
        elif child.tag in _FLOATS:
            prose.add_after_this_paragraph(self._apart(child))
        elif child.tag in _SET_ASIDE:
            prose.set_aside(_SET_ASIDE[child.tag], self._apart(child))
        elif child.tag in ("p", "title"):
            prose.end_paragraph()
            with prose.quoting(child.tag == "p" and parent == "disp-quote"):
                self.walk(child, prose)
            prose.end_paragraph(is_heading=child.tag == "title" and parent in ("sec", "app", "ack"))
        elif child.tag == "tex-math":
            prose.add(re.sub(r"(?s).*\\begin\{document\}|\\end\{document\}|\$", "", text_of(child)))
        elif child.tag not in _UNREAD:
            self.walk(child, prose, is_raised=is_raised)
            prose.add(" " * (child.tag in ("td", "th", "break")))
