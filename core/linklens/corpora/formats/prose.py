"""Tokenised words back to prose, since a language model reads "her , said" very differently from "her, said"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat

from linklens.corpora.scripts import is_mostly_unspaced, is_unspaced
from linklens.corpora.tagging import Word

_ESCAPED = {
    **{"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "-LAB-": "<", "-RAB-": ">"},
    # OntoNotes' transcripts mark how an utterance ends, and its hesitations.
    **{"/.": ".", "/?": "?", "/-": "--", "-AMP-": "&"},
    **{f"%{sound}": sound for sound in ("ah", "eh", "er", "hm", "huh", "mm", "oh", "uh", "um")},
}
_CLOSES = re.compile(r"[,.;:!?…%)\]}”’»]+-*|''|['’](?:s|d|m|ll|re|ve)|n['’]t", re.IGNORECASE)
_OPENS = re.compile(r"[(\[{“‘«$£¿¡]|``?")
_JOINS_BOTH = re.compile(r"-{1,2}|—|/|\s+")
# As in French and Italian. The first are found in no English dialect, so they tell such a text.
_ONLY_ELIDED = re.compile(r"(?i)(?:[lcj]|qu|(?:de|a|ne|su|da)ll)['’]")
_ELIDED = re.compile(rf"{_ONLY_ELIDED.pattern}|(?:[dmnst]|\w+qu|un)['’]")
_ENCLITIC = re.compile(r"-[^\W\d][\w-]*")
_PAIRED = ('"', "'", "_")


@dataclass(frozen=True)
class Prose:
    text: str
    word_spans: list[tuple[int, int]]
    sentence_starts: list[int]

    def span(self, first: int, last: int) -> tuple[int, int]:
        """Characters of the words from `first` to `last`, both included."""
        return self.word_spans[first][0], self.word_spans[last][1]

    def words(self, tags: Sequence[str] = ()) -> list[Word]:
        return [Word(*span, tag) for span, tag in zip(self.word_spans, tags or repeat(""), strict=False)]


def join_words(sentences: Sequence[Sequence[str]]) -> Prose:
    parts: list[str] = []
    spans: list[tuple[int, int]] = []
    sentence_starts: list[int] = []
    open_marks: set[str] = set()
    length = 0
    previous = ""
    glued = True
    # In Japanese a number or a Latin name has no space around it either.
    sample = list(islice(chain.from_iterable(sentences), 2000))
    unspaced = any if is_mostly_unspaced("".join(sample)) else all
    elides = 200 * sum(bool(_ONLY_ELIDED.fullmatch(word)) for word in sample) > len(sample)
    for sentence in sentences:
        for position, token in enumerate(sentence):
            word = _ESCAPED.get(token, token)
            if word in _PAIRED:
                following = sentence[position + 1] if position + 1 < len(sentence) else None
                opens = _mark_opens(word, previous, following, position == 0, word in open_marks)
                (open_marks.add if opens else open_marks.discard)(word)
                left = not opens
                right = opens
            else:
                both = bool(_JOINS_BOTH.fullmatch(word))
                left = (
                    both
                    or not word
                    or bool(_CLOSES.fullmatch(word))
                    or unspaced(map(is_unspaced, (previous[-1:], word)))
                )
                right = both or word.endswith("--") or bool(_OPENS.fullmatch(word))
                left = left or (elides and bool(_ENCLITIC.fullmatch(word)))
                right = right or (elides and bool(_ELIDED.fullmatch(word)))
            if "\n" in word:
                open_marks.clear()
            if not (glued or left):
                parts.append(" ")
                length += 1
            if position == 0:
                sentence_starts.append(length)
            parts.append(word)
            spans.append((length, length + len(word)))
            length += len(word)
            previous = word
            glued = right
    return Prose("".join(parts), spans, sentence_starts)


def _mark_opens(mark: str, previous: str, following: str | None, starts_sentence: bool, is_open: bool) -> bool:
    """Straight quotes and underscores look the same at both ends, so judge them by their neighbours."""
    if following is not None and (following.isspace() or _CLOSES.fullmatch(following)):
        return False
    if starts_sentence:
        return following is not None
    if mark == "'" and previous.endswith(("s", "in")):  # the boys' room, goin'
        return False
    return not is_open and (following is not None or mark == '"')
