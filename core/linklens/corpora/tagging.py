"""Whether a mention is a pronoun, a name or a nominal, from its words' part-of-speech tags."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from linklens.corpora.spans import Span

# Universal Dependencies, Penn (English, Chinese and Arabic), STTS for German, and the French Treebank.
_TAGS = {
    "name": re.compile(r"PROPN|NNPS?|NR|NE|NPP|(?:DET\+)?NOUN_PROP.*"),
    "pronoun": re.compile(
        r"(?:[A-Z]+_)?PRON(?:_.*)?|PRP\$?|WP\$?|PN|PPER|PRF|P(?:POS|REL|D|I)S|PPOSAT|PRELAT|CL[SOR]|PRO(?:REL)?"
    ),
    "nominal": re.compile(r"(?:DET\+)?NOUN.*|NNS?|NT|NC"),
    "determiner": re.compile("DET"),
}


class Word(NamedTuple):
    start: int
    end: int
    tag: str = ""
    parent: int | None = None  # its number among the document's words, or -1 for a sentence's root


@lru_cache(maxsize=1024)
def _class_of(tag: str) -> str:
    return next((name for name, tags in _TAGS.items() if tags.fullmatch(tag)), "")


def are_tags(tags: Iterable[str]) -> bool:
    """Of a set that is known here. Any text has some nouns or pronouns."""
    classes = [_class_of(tag) for tag in tags]
    return 10 * sum(map(bool, classes)) > len(classes)


def _kind(words: Sequence[Word], first: int) -> str:
    """By its head word if there is a tree, and otherwise a common noun makes it a nominal."""
    classes = [_class_of(word.tag) for word in words]
    if classes == ["determiner"]:  # a possessive, in most treebanks
        return "pronoun"
    inside = range(first, first + len(words))
    heads = [
        one for one, word in zip(classes, words, strict=True) if word.parent is not None and word.parent not in inside
    ]
    deciding = heads if any(heads) else classes
    return next((kind for kind in ("nominal", "name", "pronoun") if kind in deciding), "nominal")


def kinds_from_tags(words: Sequence[Word], spans: Iterable[Span]) -> dict[Span, str]:
    """Empty if the words have no tags."""
    if not are_tags(word.tag for word in words):
        return {}
    starts, ends = [word.start for word in words], [word.end for word in words]
    kinds = {}
    for start, end in spans:
        first = bisect_right(ends, start)
        kinds[start, end] = _kind(words[first : bisect_left(starts, end)], first)
    return kinds
