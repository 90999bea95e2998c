"""Where the words of a text are after an edit."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, KeysView, Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise

from linklens.corpora.passage import plain_sentence_starts
from linklens.corpora.spans import Span

Word = re.Match[str]
Sentence = tuple[str, ...]
# So many words, at most, are taken to stand in for each other. More is new text.
_SWAPPED_WORDS = 3
# Fewer words than this that two texts share, between stretches of new text, are a coincidence.
_TELLING_WORDS = 4


def _words(text: str) -> list[Word]:
    return list(re.finditer(r"\w+|\S", text))


def _spelled(words: Iterable[Word]) -> Sentence:
    return tuple(word[0] for word in words)


def _matcher(before: Sequence[object], after: Sequence[object]) -> SequenceMatcher[object]:
    return SequenceMatcher(None, before, after, autojunk=False)


def is_edit(old: str, new: str) -> bool:
    """False for an unrelated text: one that shares no more than half of the shorter one's words, in runs."""
    before, after = _sentences(old), _sentences(new)
    moved = _unchanged(before, after)[1]
    rest = [[word[0] for one in text if _spelled(one) not in moved for word in one] for text in (before, after)]
    shared = sum(map(len, moved)) + sum(size for _, _, size in _matcher(*rest).get_matching_blocks() if size > 1)
    return 2 * shared > min(sum(map(len, before)), sum(map(len, after)))


def _sentences(text: str) -> list[list[Word]]:
    starts = plain_sentence_starts(text)
    return [list(words) for _, words in groupby(_words(text), lambda word: bisect_right(starts, word.start()))]


def _unchanged(before: list[list[Word]], after: list[list[Word]]) -> tuple[set[Sentence], set[Sentence]]:
    """The sentences that stand once in each text: those that kept their order, and those that were moved."""
    counts = [Counter(map(_spelled, text)) for text in (before, after)]
    was, now = ([one for one in own if counts[0][one] == counts[1][one] == 1] for own in counts)
    in_order = {one for start, _, size in _matcher(was, now).get_matching_blocks() for one in was[start : start + size]}
    return in_order, set(was) - in_order


def _to_match(text: list[list[Word]], in_order: set[Sentence], moved: set[Sentence]) -> tuple[list[Word], list[object]]:
    """A word of an unchanged sentence matches only itself, so the “She” of a deleted one never stands in for it."""
    words: list[Word] = []
    keys: list[object] = []
    for sentence in text:
        if (spelled := _spelled(sentence)) not in moved:
            whole = " ".join(spelled)
            words += sentence
            keys += [(whole, place) for place in range(len(spelled))] if spelled in in_order else spelled
    return words, keys


def _beside(flags: list[bool]) -> list[tuple[bool, bool]]:
    """Each one's two neighbours."""
    padded = list(pairwise([False, *flags, False]))
    return [(left[0], right[1]) for left, right in pairwise(padded)]


class Alignment:
    """With `with_swaps`, a word that was swapped for another keeps its place."""

    def __init__(self, old: str, new: str, *, with_swaps: bool = True) -> None:
        # Where a span may start in `old` and where it then starts in `new`, and the same for its end.
        self._starts: dict[int, int] = {}
        self._ends: dict[int, int] = {}
        self._moved: set[int] = set()
        self._old = old
        self._new = new
        before, after = _sentences(old), _sentences(new)
        in_order, moved = _unchanged(before, after)
        self._match(_to_match(before, in_order, moved), _to_match(after, in_order, moved), with_swaps=with_swaps)
        now = {_spelled(sentence): sentence for sentence in after}
        for sentence in before:
            if (spelled := _spelled(sentence)) in moved:
                self._keep(sentence, now[spelled])
                self._moved.update(range(sentence[0].start(), sentence[-1].end()))

    def _keep(self, was: Sequence[Word], now: Sequence[Word]) -> None:
        for here, there in zip(was, now, strict=True):
            for at, then in zip(range(*here.span()), range(*there.span()), strict=True):
                self._starts[at] = then
                self._ends[at + 1] = then + 1

    def _swap(self, was: Sequence[Word], now: Sequence[Word]) -> None:
        for here, there in zip(was, now, strict=True) if len(was) == len(now) else ():
            self._starts[here.start()], self._ends[here.end()] = there.span()
        self._starts[was[0].start()] = now[0].start()
        self._ends[was[-1].end()] = now[-1].end()

    def _match(
        self, before: tuple[list[Word], list[object]], after: tuple[list[Word], list[object]], *, with_swaps: bool
    ) -> None:
        opcodes = _matcher(before[1], after[1]).get_opcodes()
        steps = [(kind, before[0][a:b], after[0][c:d]) for kind, a, b, c, d in opcodes]
        is_new_text = [kind == "replace" and max(len(was), len(now)) > _SWAPPED_WORDS for kind, was, now in steps]
        for (kind, was, now), neighbours in zip(steps, _beside(is_new_text), strict=True):
            if kind == "equal" and (len(was) >= _TELLING_WORDS or not any(neighbours)):
                self._keep(was, now)
            elif kind == "replace" and with_swaps and max(len(was), len(now)) <= _SWAPPED_WORDS:
                self._swap(was, now)

    @property
    def kept(self) -> KeysView[int]:
        """The offsets in `old` of the letters that are still there."""
        return self._starts.keys()

    def place_of(self, span: Span) -> Span | None:
        """None if it is gone, or was torn apart by moving a sentence."""
        start, end = span
        if start not in self._starts or end not in self._ends:
            return None
        place = self._starts[start], self._ends[end]
        is_moved = start in self._moved or end - 1 in self._moved
        return None if is_moved and self._old[start:end].split() != self._new[slice(*place)].split() else place


def moved_spans(old: str, new: str, spans: Iterable[Span], *, with_swaps: bool = True) -> list[Span | None]:
    """Where each span of `old` is in `new`, or None if it is gone."""
    return list(map(Alignment(old, new, with_swaps=with_swaps).place_of, spans))
