"""Paragraphs of lines as sentences, each with its section and the page where it starts."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

from linklens.corpora.papers import raised
from linklens.corpora.papers.outline import Paragraph
from linklens.corpora.papers.paper import Origin, Sentence

_ABBREVIATIONS = (
    "al.",
    "Fig.",
    "Figs.",
    "Eq.",
    "Eqs.",
    "Sec.",
    "Tab.",
    "cf.",
    "resp.",
    "approx.",
    "pp.",
    "Ref.",
    "Refs.",
    "ref.",
    "refs.",
    "No.",
)
# Where a paper spells a broken word nowhere else, these halves keep their hyphen.
_COMPOUND = re.compile(
    r"(?i)(?:well|self|cross|semi)-\w+|\w{3,}-(?:based|driven|specific|level|aware|dependent|independent|scale|free)"
)
_OPENS = r"(?=[A-ZÀ-ÞΑ-ΩА-Я\d“\"])"
# A full stop that spaCy's tokenizer leaves inside a token: after a lone letter, or beside a note's number.
_HIDDEN_STOP = re.compile(
    r"(?:(?<=[a-z)]{2})\.\d{1,2}(?:[,–]\d{1,2})*|(?<=\s[a-z])\.) (?=[A-Z][a-z]* [a-z])"
    rf"|(?<=[{raised.DIGITS}])\)?[.?!] {_OPENS}"
)
# A citation that stands after the full stop belongs to the sentence before.
_MARKER = rf"(?:{raised.RUN}|\[\d[\d,;– -]{{0,60}}\]|\([A-Z][^()]{{2,200}}(?:19|20)\d\d[a-z]?\))"
_TRAILING_CITATION = re.compile(rf"(?<=. ){_MARKER}(?:,? ?{_MARKER}){{0,9}}\.?(?: {_OPENS}|$)")
_CITED_AFTER_THE_STOP = re.compile(
    rf"(?<!\bal)(?<!\b[Rr]ef)(?<!\b[Rr]efs)(?<!\.[a-z])[.?!][”\"’)]? ?{_MARKER}(?:,? ?{_MARKER}){{0,9}} {_OPENS}"
)
_QUOTATION = re.compile(r'“[^“”]{2,1500}”|(?<![^\s(])"(?=\w)[^"]{2,1500}(?<![\s(=])"(?!\w)')


@cache
def _splitter() -> Any:
    import spacy

    language = spacy.blank("en")
    language.max_length = 10**8
    language.add_pipe("sentencizer")
    for abbreviation in _ABBREVIATIONS:
        language.tokenizer.add_special_case(abbreviation, [{"ORTH": abbreviation}])
    return language


def split_sentences(paragraphs: Sequence[Paragraph], *, is_manuscript: bool) -> Iterator[tuple[Sentence, Origin]]:
    """Numbered from 0. In a manuscript a quotation is never parted, since it is checked whole."""
    whole = " ".join(line.text for paragraph in paragraphs for line in paragraph.lines).lower()
    spellings = Counter([*re.findall(r"\w+", whole), *re.findall(r"\b(?=(\w+-\w+))", whole)])
    sid = 0
    for number, (section, lines) in enumerate(paragraphs):
        texts = [line.text for line in lines]
        pieces = [_joining(text, following, spellings) for text, following in pairwise(texts)] + texts[-1:]
        text = "".join(pieces)
        line_starts = [0, *accumulate(map(len, pieces))]
        cites = [cite.moved(start) for line, start in zip(lines, line_starts, strict=False) for cite in line.cites]
        cite_starts = [cite.start for cite in cites]
        unparted = [(cite.start, cite.end) for cite in cites]
        unparted += [one.span() for one in _QUOTATION.finditer(text)] if is_manuscript else []
        for start, end in pairwise([*_starts(text, unparted), len(text)]):
            line = lines[bisect_right(line_starts, start) - 1]
            own = cites[bisect_left(cite_starts, start) : bisect_left(cite_starts, end)]
            origin = Origin(number, line.file, line.number, tuple(cite.moved(-start) for cite in own))
            yield Sentence(sid, text[start:end].rstrip(), section, line.page), origin
            sid += 1


def _joining(line: str, following: str, spellings: Counter[str]) -> str:
    """The line as it stands before the next. A hyphen that breaks a word goes, unless the paper spells it so."""
    left = re.search(r"([^\W\d]+)[-\xad]$", line[-40:])
    right = re.match(r"\w+", following)
    if not (left and right) or right[0] in ("and", "or"):
        return f"{line} "
    hyphenated = f"{left[1]}-{right[0]}".lower()
    closed = f"{left[1]}{right[0]}".lower()
    if spellings[hyphenated] != spellings[closed]:
        return line if spellings[hyphenated] > spellings[closed] else line[:-1]
    return line if _COMPOUND.fullmatch(hyphenated) or not right[0][0].islower() else line[:-1]


def _starts(text: str, unparted: Sequence[tuple[int, int]]) -> list[int]:
    """A sentence starts after a space, not in lower case, and only once the one before has a word."""
    found = [span.start_char for span in _splitter()(text).sents]
    found += [stop.end() for pattern in (_HIDDEN_STOP, _CITED_AFTER_THE_STOP) for stop in pattern.finditer(text)]
    within = {place for start, end in unparted for place in range(start + 1, end)}
    starts = [0]
    for start in sorted(found):
        start -= start > 1 and text[start - 1] in '([“"‘' and text[start - 2] == " "  # spaCy leaves it behind
        if (
            text[start - 1 : start] == " "
            and not text[start].islower()
            and start not in within
            and not _TRAILING_CITATION.match(text, start)
            and re.search(r"[^\W\d]", text[starts[-1] : start])
        ):
            starts.append(start)
    return starts
