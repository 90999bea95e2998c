"""A paper's lines sorted into its title, authors, headed paragraphs and reference list."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from linklens.corpora.papers.lines import Line

_NAMED_HEADING = re.compile(
    r"(?i)(abstract|introduction|related work|background|methods?|experiments?|results|discussion|conclusions?"
    r"|limitations|acknowledge?ments?|appendi(?:x|ces)(?: [A-Z\d]\b[^.]{0,70})?)[.:]?"
)
_NUMBERED_HEADING = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)(\.?)\s+([A-Z][^.!]{2,70})")
_MARKED_HEADING = re.compile(r"(?:[IVX]+\.|#+(?:\s+[\d.]+)?)\s+([A-Z][^.!]{2,70})")
_PLAIN_HEADING = re.compile(r"[A-Z][^\W\d]{2,}(?:[ ,:&/-]+[^\W\d]+){0,8}")
_APPENDIX_HEADING = re.compile(r"[A-H](?:\.\d{1,2})*\s+([A-Z][^.,!]{2,70})")
_REFERENCES = re.compile(
    r"(?i)[#*\s]*(?:[\dIVX]{1,4}\.?\s*)?(?:r ?e ?f ?e ?r ?e ?n ?c ?e ?s?(?: cited| and notes)?|bibliography"
    r"|(?:works|literature) cited)[.:*]*"
)
_LIST_ITEM = re.compile(r"(?:[•◦▪]|(\d{1,2})[.)])\s+(?=\S)|[-*]\s+(?=[A-Z])")
_INLINE_ABSTRACT = re.compile(r"(Abstract|ABSTRACT) ?[.:—–-] ?(\S.*)")
_YEAR = re.compile(r"\b(?:1[6-9]|20)\d\d")
_FRONT_LINES = 120


class Paragraph(NamedTuple):
    section: str
    lines: list[Line]


@dataclass
class Outline:
    paragraphs: list[Paragraph] = field(default_factory=list)
    authors: str = ""
    references: list[str] = field(default_factory=list)


class _Headings:
    """Tells a heading from a list's item or a wrapped line that starts with a number, by the numbering so far."""

    def __init__(self) -> None:
        self._number: tuple[int, ...] = ()
        self._dot: str | None = None
        self._item = 0  # of the list that is under way

    def title_of(self, line: Line, before: Line, after: Line) -> str | None:
        if named := _NAMED_HEADING.fullmatch(line.text) or _MARKED_HEADING.fullmatch(line.text):
            return named[1] if not line.text[0].islower() or not before.text else None
        numbered = _NUMBERED_HEADING.fullmatch(line.text)
        item = _LIST_ITEM.match(line.text)
        place = int(item[1]) if item and item[1] else 0
        starts_a_list = place == 1 and (before.text.endswith(":") or after.text.startswith(("2.", "2)")))
        is_item = starts_a_list or (place > 1 and place == self._item + 1)
        if (
            numbered
            and not (is_item and not _NAMED_HEADING.fullmatch(numbered[3]))
            and self._is_next(numbered, before, after)
        ):
            self._number = tuple(map(int, numbered[1].split(".")))
            self._item = 0
            self._dot = self._dot if "." in numbered[1] else numbered[2]
            return numbered[3]
        self._item = place or self._item
        is_set_apart = line.stands_out and not after.stands_out and after.is_prose and after.text[0].isupper()
        return line.text if is_set_apart and _PLAIN_HEADING.fullmatch(line.text) else None

    def _is_next(self, numbered: re.Match[str], before: Line, after: Line) -> bool:
        number = tuple(map(int, numbered[1].split(".")))
        is_wrapped = after.text[:1].islower() or (
            len(before.text) >= 40 and before.is_prose and not before.ends_a_sentence
        )
        in_style = len(number) > 1 or self._dot in (None, numbered[2])
        follows = number > self._number and number[0] <= (self._number or (7,))[0] + 2
        return follows and in_style and not (is_wrapped and len(number) == 1 and Line(numbered[3]).is_prose)


def outline(lines: Sequence[Line]) -> Outline:
    title, authors, lines = _front_matter(_with_abstract_apart(lines))
    found = Outline([Paragraph("", title), Paragraph("", [])], authors)
    headings = _Headings()
    in_references = False
    before = Line("")
    for n, line in enumerate(lines):
        section = found.paragraphs[-1].section
        after = lines[n + 1] if n + 1 < len(lines) else Line("")
        if _REFERENCES.fullmatch(line.text) and any(_YEAR.search(one.text) for one in lines[n + 1 : n + 13]):
            in_references = True
        elif found.references and (appendix := _heading_after_references(line, before)):
            in_references = False
            found.paragraphs.append(Paragraph(appendix, []))
        elif in_references:
            found.references += [line.text] if line.text or line.page is before.page is None else []
        elif heading := headings.title_of(line, before, after):
            found.paragraphs.append(Paragraph(heading, []))
        elif not line.text or (
            _LIST_ITEM.match(line.text) and (before.ends_a_sentence or _LIST_ITEM.match(before.text))
        ):
            found.paragraphs.append(Paragraph(section, [line] if line.text else []))
        else:
            found.paragraphs[-1].lines.append(line)
        before = line if line.text or not before.page else before
    found.paragraphs = [paragraph for paragraph in found.paragraphs if paragraph.lines]
    return found


def _heading_after_references(line: Line, before: Line) -> str | None:
    """An entry can start as an appendix's heading does, so that must also stand apart or be in larger type."""
    if (named := _NAMED_HEADING.fullmatch(line.text.lstrip("# "))) and named[1][0].isupper():
        return named[1]
    stands_out = line.size > 1.05 * before.size if line.page else not before.text
    lettered = _APPENDIX_HEADING.fullmatch(line.text) or (
        line.text.startswith("#") and _MARKED_HEADING.match(line.text)
    )
    return lettered[1] if lettered and stands_out else None


def _with_abstract_apart(lines: Sequence[Line]) -> list[Line]:
    for n, line in enumerate(lines[:_FRONT_LINES]):
        if inline := _INLINE_ABSTRACT.fullmatch(line.text):
            return [*lines[:n], line._replace(text=inline[1]), line._replace(text=inline[2]), *lines[n + 1 :]]
    return list(lines)


def _front_matter(lines: list[Line]) -> tuple[list[Line], str, list[Line]]:
    """The title, the authors with their addresses, and the rest."""
    opening = takewhile(lambda line: not _REFERENCES.fullmatch(line.text), lines[:_FRONT_LINES])
    end = next((n for n, line in enumerate(opening) if _starts_the_text(line, lines[n + 1 : n + 4])), None)
    front = [line for line in lines[:end] if line.text] if end else []
    if not front:
        # A title has no full stop, and would otherwise run into the first sentence.
        is_title = len(lines) > 1 and re.fullmatch(r".{0,149}\w", lines[0].text) and lines[1].text[:1].isupper()
        return (lines[:1], "", lines[1:]) if is_title and end is None else ([], "", lines)
    largest = max(line.size for line in front[:6] if len(line.text) > 8 or line is front[0])
    first = last = next(n for n, line in enumerate(front) if line.size >= 0.7 * largest)
    while last + 1 < min(len(front), first + 4) and _continues_the_title(front[last], front[last + 1]):
        last += 1
    others = [*front[:first], *front[last + 1 :]]
    # Without a PDF's type sizes, only what cannot be a sentence is taken for an address.
    kept = [line for line in others if not line.page and line.is_prose]
    return front[first : last + 1], " ".join(one.text for one in others if one not in kept), [*kept, *lines[end:]]


def _starts_the_text(line: Line, following: list[Line]) -> bool:
    numbered = _NUMBERED_HEADING.fullmatch(line.text) or _MARKED_HEADING.fullmatch(line.text)
    if _NAMED_HEADING.fullmatch(re.sub(r"^(?:[#\d. ]|I\b)+", "", line.text)):
        return True
    if not line.page:
        return (line.is_prose and line.ends_a_sentence) or bool(
            numbered and line.text[0] != "#" and "," not in line.text
        )
    return len(following) == 3 and all(one.is_prose and one.size > 0.93 * line.size for one in [line, *following])


def _continues_the_title(line: Line, following: Line) -> bool:
    if not line.page:
        return following.text[0].islower() and "@" not in following.text
    return abs(following.size / line.size - 1) < 0.1 and (following.stands_out or following.text[0].islower())
