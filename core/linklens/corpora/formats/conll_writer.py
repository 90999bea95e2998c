"""Passages as CoNLL-2012, for the reference scorer."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from linklens.corpora.passage import Passage
from linklens.corpora.scripts import UNSPACED_LETTERS
from linklens.warning import warn_once_each

_LETTERS = rf"(?:[^\W_{UNSPACED_LETTERS}][\u0300-\u036f]*)+"  # in those scripts a character is a word
_CLITIC = r"['’](?i:s|d|m|ll|re|ve)(?![^\W_])"
# Split wherever a mention is likely to end: at a hyphen, before 's and 'll, and at the underscores of _emphasis_.
_WORD = re.compile(rf"{_CLITIC}|{_LETTERS}(?:(?!{_CLITIC})['’_]{_LETTERS})*|\S")


def write(passages: Iterable[Passage]) -> str:
    """The words depend on the text alone, since scorers pair the lines of a key and its response by position."""
    lines = []
    warnings: list[str] = []
    for passage in passages:
        name = re.sub(r"[\s#]+", "_", passage.id)
        words = [match.span() for match in _WORD.finditer(passage.text)]
        labels = _labels(_entities_by_words(passage, words, warnings), len(words))
        sentence_starts = set(passage.sentence_starts)
        lines.append(f"#begin document ({name}); part 000")
        number = 0
        open_mentions = 0
        for (start, end), label in zip(words, labels, strict=True):
            if number and start in sentence_starts and not open_mentions:
                lines.append("")
                number = 0
            lines.append(f"{name}\t0\t{number}\t{passage.text[start:end]}\t{label or '-'}")
            number += 1
            open_mentions += label.count("(") - label.count(")")
        lines += ["", "#end document"]
    warn_once_each(warnings)
    return "\n".join(lines) + "\n"


def _entities_by_words(
    passage: Passage, words: list[tuple[int, int]], warnings: list[str]
) -> dict[tuple[int, int], int]:
    """By a mention's first and last word. One with an edge inside a word takes all of it, unless another has."""
    starts = [start for start, _ in words]
    ends = [end for _, end in words]
    entities: dict[tuple[int, int], int] = {}
    widened = []
    for (start, end, entity), string in zip(passage.mentions, passage.strings, strict=True):
        if string.strip():
            span = bisect_right(ends, start), bisect_left(starts, end) - 1
            whole = passage.text[starts[span[0]] : ends[span[1]]]
            if whole == string.strip():
                entities.setdefault(span, entity)
            else:
                widened.append((span, entity, string, whole))
    for span, entity, string, whole in widened:
        fate = "left out, since another mention is" if span in entities else "written as"
        warnings.append(f"{passage.id}: CoNLL marks whole words, so {string[:40]!r} is {fate} {whole[:40]!r}.")
        entities.setdefault(span, entity)
    return entities


def _labels(entities: dict[tuple[int, int], int], words: int) -> list[str]:
    closing: list[list[str]] = [[] for _ in range(words)]
    opening: list[list[str]] = [[] for _ in range(words)]
    for (first, last), entity in sorted(entities.items(), reverse=True):
        opening[first].append(f"({entity})" if first == last else f"({entity}")
        closing[last] += [] if first == last else [f"{entity})"]
    return ["|".join(closes + opens) for closes, opens in zip(closing, opening, strict=True)]
