"""A long text as passages that overlap, so that each begins with people whom the last one knew."""

import math

from linklens.corpora.passage import Passage
from linklens.corpora.prepare import LONG_DOCUMENT_WORDS, check_passage_words, split_evenly, word_starts

USUAL_WORDS = 2000
_BLOCKS = 4  # in a passage. Its first is the last of the one before


def offset_of(piece: Passage) -> int:
    return piece.origin[1] if piece.origin else 0


def overlapping_passages(document: Passage, passage_words: int | None = None) -> list[Passage]:
    check_passage_words(passage_words)
    words = word_starts(document)
    if len(words) <= (passage_words or LONG_DOCUMENT_WORDS):
        return [document]
    step = _BLOCKS - 1
    block_words = (passage_words or USUAL_WORDS) / _BLOCKS
    count = math.ceil((len(words) / block_words - 1) / step)
    blocks = split_evenly(document, words, count * step + 1)
    cuts = [*(offset_of(block) - offset_of(document) for block in blocks), len(document.text)]
    firsts = range(0, max(len(blocks) - 1, 1), step)
    return [
        document.cut(cuts[first], cuts[min(first + _BLOCKS, len(blocks))], f"{document.id}#{number}")
        for number, first in enumerate(firsts, start=1)
    ]
