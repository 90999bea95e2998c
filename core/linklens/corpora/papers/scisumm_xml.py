"""A paper in CL-SciSumm's XML."""

import html
import re
from collections.abc import Iterable

from linklens.corpora.papers.paper import Sentence
from linklens.errors import LinklensError

# The corpus's XML is not well formed, so no parser takes it.
_TAG = re.compile(r"<(/?)(S|SECTION|SUBSECTION|ABSTRACT|PAPER)((?:\s+\w+\s*=[^<>]*)?)\s*>", re.IGNORECASE)


def recognises(text: str) -> bool:
    return bool(re.search(r"<(S\s+sid\b|PAPER>)", text, re.IGNORECASE))


def plain(markup: str) -> str:
    """Without sentence tags, and with entities undone even where they were escaped twice."""
    return " ".join(html.unescape(html.unescape(_TAG.sub(" ", markup))).split())


def _attribute(attributes: str, name: str) -> str:
    match = re.search(rf"""\b{name}\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""", attributes, re.IGNORECASE)
    return (match[1] or match[2] or match[3] or "").strip() if match else ""


def xml_sentences(text: str, name: str, warnings: list[str]) -> list[Sentence]:
    sentences = []
    section = ""
    unnumbered = 0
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


def write(sentences: Iterable[Sentence]) -> str:
    """Escaped twice, since `plain` undoes that."""

    def escaped(text: str) -> str:
        return html.escape(html.escape(text))

    lines = [
        f'<SECTION title="{escaped(one.section)}"><S sid="{one.sid}">{escaped(one.text)}</S></SECTION>'
        if one.section
        else f'<S sid="{one.sid}">{escaped(one.text)}</S>'
        for one in sentences
    ]
    return "\n".join(["<PAPER>", *lines, "</PAPER>"])
