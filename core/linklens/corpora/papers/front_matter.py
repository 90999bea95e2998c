"""The title and the authors, where no markup names them."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from linklens.corpora.papers import headings, raised
from linklens.corpora.papers.lines import Line
from linklens.corpora.papers.references.finding import AFTER_THE_LIST

_INLINE_ABSTRACT = re.compile(r"(Abstract|ABSTRACT) ?[.:—–-] ?(\S.*)")
_BANNER = re.compile(
    r"(?i)\b(?:journal|proceedings|transactions|letters)\b|^arXiv:"
    r"|^(?:(?:research|original|review|short|brief|regular|full|open|access|article|paper|report|communication|squibs"
    r"|accepted|manuscript|author|and|discussions) ?)+$"
)
_CITES = re.compile(r"\[\d[\d,– -]*\]\.|\d{4}[a-z]?\)(?:\.| [a-z])")
_ADDRESS = re.compile(
    r"(?i)\d|@|univ|institut|department|dept\b|school|college|laborator|\blabs?\b|cent(?:er|re)\b|faculty|academy|hospital"
    r"|\bInc\b|research|science|\bUSA\b|\bUK\b|www\."
)
_CAPTION = re.compile(r"(?:Table|TABLE) [1I][:.] ")
_FRONT_LINES = 120
_MOST_TITLE_LINES = 6


class FrontMatter(NamedTuple):
    title: list[Line]
    above: list[Line]  # the title, as a journal's name is
    authors: list[Line]  # with their addresses
    rest: list[Line]


def front_matter(given: Sequence[Line]) -> FrontMatter:
    lines = _with_abstract_apart(given)
    opening = takewhile(lambda line: line is not AFTER_THE_LIST, lines[:_FRONT_LINES])
    end = next((n for n, line in enumerate(opening) if _starts_the_text(line, lines[n + 1 : n + 4], n)), None)
    front = [line for line in lines[:end] if line.text] if end else []
    if not front:
        # A title has no full stop, and would otherwise run into the first sentence.
        following = next((line.text for line in lines[1:3] if line.text), "")
        is_title = end is None and following[:1].isupper() and re.fullmatch(r".{0,149}\w", lines[0].text)
        return FrontMatter(lines[:1], [], [], lines[1:]) if is_title else FrontMatter([], [], [], lines)
    first = last = _start_of_the_title(front)
    while last + 1 < min(len(front), first + _MOST_TITLE_LINES) and _continues_the_title(front[last], front[last + 1]):
        last += 1
    # Without a PDF's type sizes, only what cannot be a sentence is taken for an address.
    kept = [line for line in front[last + 1 :] if not line.page and line.is_prose]
    kept += _unheaded_abstract(front[last + 1 :])
    authors = [line for line in front[last + 1 :] if line not in kept]
    return FrontMatter(front[first : last + 1], front[:first], authors, [*kept, *lines[end:]])


def _unheaded_abstract(lines: Sequence[Line]) -> list[Line]:
    """On a page: lines in one type that start as a sentence does, up to the last that ends one."""
    for start, first in enumerate(lines):
        is_a_start = first.is_prose and re.match(r"[A-Z]\w*(?: \S+){7}", first.text) and not _ADDRESS.search(first.text)
        if first.page and is_a_start:
            alike = list(takewhile(first.is_set_like, lines[start:]))
            return alike[: max((n + 1 for n, line in enumerate(alike) if n and line.text.endswith(".")), default=0)]
    return []


def names_in(authors: str) -> str:
    """For showing: without the lines that look like addresses, and without the marks that point to them."""
    lines = [raised.without_raised(line) for line in authors.split("\n")]
    names = [line for line in lines if not _ADDRESS.search(line)] or lines
    return " ".join(re.sub(r"(?:\s*,)+", ",", re.sub("[*∗†‡§¶\ufffd]", "", ", ".join(names))).split()).strip(", ")


def _start_of_the_title(front: list[Line]) -> int:
    if not front[0].page:
        return 0
    candidates = [n for n, line in enumerate(front[:12]) if len(line.text) > 3 and not _BANNER.search(line.text)] or [0]
    # Beneath the addresses there may be a figure, with large labels.
    above = [n for n in candidates[:8] if not any("@" in line.text for line in front[candidates[0] + 2 : n])]
    largest = max((front[n].size for n in above if len(front[n].text) > 8), default=0)
    return next(n for n in candidates if front[n].size >= 0.85 * largest)


def _with_abstract_apart(lines: Sequence[Line]) -> list[Line]:
    for n, line in enumerate(lines[:_FRONT_LINES]):
        if inline := _INLINE_ABSTRACT.fullmatch(line.text):
            cites = tuple(cite.moved(-inline.start(2)) for cite in line.cites)
            apart = [line._replace(text=inline[1], cites=()), line._replace(text=inline[2], cites=cites)]
            return [*lines[:n], *apart, *lines[n + 1 :]]
    return list(lines)


def _starts_the_text(line: Line, following: list[Line], place: int) -> bool:
    numbered = headings.NUMBERED.fullmatch(line.text) or headings.MARKED.fullmatch(line.text)
    if headings.NAMED.fullmatch(re.sub(r"^(?:[#\d. ]|I\b)+", "", line.text)) or (line.is_heading and place):
        return True
    if place and _CAPTION.match(line.text):
        return True
    if not line.page:
        is_sentence = line.is_prose and (line.ends_a_sentence and (place or not line.text.endswith("?")))
        return bool(
            is_sentence
            or line.cites
            or (place and _CITES.search(line.text))
            or (numbered and line.text[0] != "#" and "," not in line.text)
        )
    is_block = len(following) == 3 and all(one.is_prose and one.size > 0.93 * line.size for one in [line, *following])
    return is_block and not line.stands_out


def _continues_the_title(line: Line, following: Line) -> bool:
    if not line.page:
        return following.text[0].islower() and "@" not in following.text
    is_close = following.stands_out and line.baseline - following.baseline < 2.3 * line.size
    return abs(following.size - line.size) < 0.1 * line.size and (is_close or following.text[0].islower())
