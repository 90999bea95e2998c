"""The running prose of a plain text, as against its headings and what Project Gutenberg puts around a book."""

import re

from linklens import lexicon

_BOOK_STARTS = re.compile(r"(?mi)^\*\*\* ?START OF (?:THE|THIS) PROJECT GUTENBERG[^*]{0,400}\*\*\*")
_BOOK_ENDS = re.compile(r"(?mi)^(?:\*\*\* ?END OF (?:THE|THIS) |End of (?:the )?)PROJECT GUTENBERG")
_NOTE = re.compile(r"\[(?:Illustration|Transcriber['’]s [Nn]ote)[^\]]{0,2000}\]+")
_CREDIT = re.compile(r"(?:Produced|E-?text prepared|Transcribed) (?:by|from) ")
_NUMBERED_HEADING = re.compile(
    r"(?m)^[ \t#_]*(?i:chapter|book|part|volume|stave)[ \t]+(?:\d+|[IVXLC]+|[A-Z][A-Za-z-]+)\b"
    r"(?:[.:—-].{0,80}|[ \t]+[A-Z].{0,80}|[ \t_]*)$"
)
_PARAGRAPH = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_DASH = re.compile(r"(\w)\W{0,3}?(?:--|—)")
_LONGEST_HEADING = 12  # words
_SMALL_WORDS = {"a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "s", "the", "to", "with"}


def body_of(text: str) -> tuple[int, int]:
    """Where the book starts and ends."""
    opening = _BOOK_STARTS.search(text)
    start = opening.end() if opening else 0
    closing = _BOOK_ENDS.search(text, start)
    return start, closing.start() if closing else len(text)


def _is_heading(paragraph: str) -> bool:
    """It is short, and is marked with # or has the capitals of a title, which no sentence has."""
    words = re.findall(r"[^\W_]+", paragraph)
    if len(words) > _LONGEST_HEADING or re.search(r"^[\"“'‘]|[,:]$", paragraph):
        return False
    is_a_title = all(not word[0].islower() or word in _SMALL_WORDS for word in words)
    return paragraph.startswith("#") or paragraph.isupper() or (is_a_title and not paragraph.endswith((".", "!", "?")))


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


def only_prose(text: str) -> str:
    """With spaces in place of all else, so that every word keeps its offset."""
    start, end = body_of(text)
    body = _NUMBERED_HEADING.sub(_blank, _NOTE.sub(_blank, text[start:end]))
    if start and _CREDIT.match(body.lstrip()):
        body = _PARAGRAPH.sub(_blank, body, count=1)
    prose = _PARAGRAPH.sub(lambda one: _blank(one) if _is_heading(one[0].rstrip()) else one[0], body)
    return " " * start + (prose if prose.strip() else text[start:end]) + " " * (len(text) - end)


def unwrapped(text: str) -> str:
    """Where blank lines part the paragraphs, a single line break is only a space."""
    return _PARAGRAPH.sub(lambda one: one[0].replace("\n", " "), text) if _BLANK_LINE.search(text.strip()) else text


def without_marks(text: str, start: int, end: int) -> tuple[int, int]:
    """The part of a span before any dash, and around its head word, that has no `_` or paragraph break."""
    if dash := _DASH.search(text, start, end):
        end = dash.end(1)
    head_end = start + lexicon.head_end(text[start:end])
    for mark in re.compile(rf"_+|--+|—|{_BLANK_LINE.pattern}").finditer(text, start, end):
        if mark.end() < head_end:
            start = mark.end()
        else:
            end = mark.start()
            break
    words = text[start:end]
    start += len(words) - len(words.lstrip())
    return start, start + len(words.strip().rstrip(",;:!?"))
