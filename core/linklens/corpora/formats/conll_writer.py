"""Passages as CoNLL-2012, for the reference scorer."""

import re
from collections.abc import Iterable
from itertools import pairwise

from linklens.corpora.passage import Passage


def write(passages: Iterable[Passage]) -> str:
    """Words split at every mention's edges, so a key and its response line up."""
    lines = []
    for passage in passages:
        name = re.sub(r"[\s#]+", "_", passage.id)
        words = _words(passage)
        labels = _labels(passage, words)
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
    return "\n".join(lines) + "\n"


def _words(passage: Passage) -> list[tuple[int, int]]:
    edges = sorted({0, len(passage.text), *passage.spans.ravel().tolist()})
    word = re.compile(r"\w+(?:['’-]\w+)*|\S")
    return [match.span() for start, end in pairwise(edges) for match in word.finditer(passage.text, start, end)]


def _labels(passage: Passage, words: list[tuple[int, int]]) -> list[str]:
    first_at = {start: index for index, (start, _) in enumerate(words)}
    last_at = {end: index for index, (_, end) in enumerate(words)}
    closing: list[list[str]] = [[] for _ in words]
    opening: list[list[str]] = [[] for _ in words]
    for (start, end, entity), string in zip(reversed(passage.mentions), reversed(passage.strings), strict=True):
        if string.strip():
            first = first_at[end - len(string.lstrip())]
            last = last_at[start + len(string.rstrip())]
            opening[first].append(f"({entity})" if first == last else f"({entity}")
            closing[last] += [] if first == last else [f"{entity})"]
    return ["|".join(closes + opens) for closes, opens in zip(closing, opening, strict=True)]
