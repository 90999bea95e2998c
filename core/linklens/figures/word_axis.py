"""A prompt's words along a chart's axis, in units of about a pixel. A long prompt loses its dullest stretches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from linklens.arrays import Floats
from linklens.corpora.scripts import is_wide
from linklens.figures.charts import plain
from linklens.reports.patching.circuit import Word

# The plot is never drawn much narrower than this: pages.css lets it scroll instead.
_WIDTH = 830
_SPACE = 5
# From the first word that has heads to the last, for the paths between them.
_LEAST_ROOM = 140
_MOST_ROOM = 300
_ANSWERS = 100
_LONGEST_WORD = 16
_LEFT_OUT = "…"


def text_width(text: str) -> float:
    """At 12 pixels."""

    def of(character: str) -> float:
        if is_wide(character):
            return 12
        return 3.4 if character in "fijlrtI .,;:'’" else 9 if character.isupper() or character in "mw%" else 6.4

    return sum(map(of, text))


def label(text: str) -> str:
    return plain(_shortened(" ".join(text.split())))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_WORD else text[: _LONGEST_WORD - 1] + _LEFT_OUT


class Needs(NamedTuple):
    """Heads stand on some words. Their names take room before the first of those, and after the last."""

    acting: Sequence[int]
    before: float
    after: float


@dataclass(frozen=True)
class WordAxis:
    words: Sequence[Word]
    places: dict[int, float]  # of the words that are shown
    gaps: list[float]  # where some are left out
    answers: float  # their place
    start: float
    end: float

    @property
    def width(self) -> float:
        return self.end - self.start

    @classmethod
    def of(cls, words: Sequence[Word], needs: Needs, interest: Floats) -> "WordAxis":
        shown = set(range(len(words)))
        if cls._showing(words, shown, needs).width > _WIDTH:
            shown = {*needs.acting, len(words) - 1}
            limit = max(_WIDTH, cls._showing(words, shown, needs).width)
            by_interest = sorted(range(len(words)), key=lambda n: -interest[n])
            for word in by_interest[: _WIDTH // 10]:
                if cls._showing(words, {*shown, word}, needs).width <= limit:
                    shown.add(word)
        spare = max(0, _WIDTH - cls._showing(words, shown, needs).width)
        return cls._showing(words, shown, needs, min(_LEAST_ROOM + spare, _MOST_ROOM))

    @classmethod
    def _showing(
        cls, words: Sequence[Word], shown: Iterable[int], needs: Needs, room: float = _LEAST_ROOM
    ) -> "WordAxis":
        """Each word, and each stretch that is left out, is a cell. The cells between heads are spaced out."""
        cells: list[int | None] = []
        for previous, word in pairwise([-1, *sorted(shown)]):
            cells += [None, word] if word > previous + 1 else [word]
        widths = [_SPACE + (text_width(_LEFT_OUT * 2) if one is None else _word_width(words[one])) for one in cells]
        steps = [(left + right) / 2 for left, right in pairwise([0, *widths])]
        for first, last in pairwise(map(cells.index, needs.acting)):
            lacking = max(0, room / (len(needs.acting) - 1) - sum(steps[first + 1 : last + 1]))
            steps[first + 1 : last + 1] = [step + lacking / (last - first) for step in steps[first + 1 : last + 1]]
        centres = list(zip(cells, accumulate(steps), strict=True))
        places = {cell: x for cell, x in centres if cell is not None}
        after_the_words = sum(steps) + widths[-1] / 2
        return cls(
            words,
            places,
            gaps=[x for cell, x in centres if cell is None],
            answers=after_the_words + _ANSWERS / 2,
            start=min(0, places[needs.acting[0]] - max(needs.before, _LEAST_ROOM)),
            end=max(after_the_words + _ANSWERS, places[needs.acting[-1]] + needs.after),
        )

    def ticks(self, answers: str) -> dict[str, Any]:
        labels = {place: _word_label(self.words[word]) for word, place in self.places.items()}
        labels |= dict.fromkeys(self.gaps, _LEFT_OUT) | {self.answers: answers}
        margin = max(0, _WIDTH - self.width) / 2 + _SPACE
        return {
            "range": [self.start - margin, self.end + margin],
            "tickvals": list(labels),
            "ticktext": list(labels.values()),
            "tickangle": 0,
            "tickfont": {"size": 12},
        }


def _word_width(word: Word) -> float:
    return max(text_width(_shortened(text)) for text in (word.text, word.other_text or ""))


def _word_label(word: Word) -> str:
    """A changed word has the other prompt's beneath it."""
    return (
        label(word.text) if word.other_text is None else f"<b>{label(word.text)}</b><br><i>{label(word.other_text)}</i>"
    )
