"""Who speaks to whom: the turns of a dialogue, and the part that each mention has in one. English only."""

import re
from itertools import pairwise

import numpy as np

from linklens import lexicon
from linklens.arrays import Bools
from linklens.coreference.slices import quotations
from linklens.corpora.passage import Passage
from linklens.corpora.prose import unwrapped

NO_PART, SPEAKS, LISTENS = range(3)
# What can lie between two quotations.
BREAKS = SAME_TURN, LIKELY_SAME_TURN, NEXT_TURN, LIKELY_NEXT_TURN, AFTER_A_PAUSE = range(5)
_VERBS = (
    r"sa(?:id|ys|ying)|ask\w*|repl\w+|cr(?:ied|ies)|answer\w*|returned|add(?:ed|s|ing)|continu\w+|observed|exclaim\w+|"
    r"whisper\w*|shout\w*|remark(?:ed|s)|murmur\w*|mutter\w*|[ei]nquir\w+|demand\w*|repeat\w*|rejoined|retorted|"
    r"declar\w+|respond\w*|beg[ai]ns?|went on|call(?:ed|s)|thought|told|tells|suggest\w+|explain\w+|protest\w+|"
    r"interrupt\w+|resumed|pursued|sighed|laughed|urged|insisted|pleaded|snapped|growled|announced|agreed|admitted"
)
_SAYS = re.compile(rf"\b(?:{_VERBS})\b")
_MARKS = "\"'“”‘’ \n_"
_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bDr)(?<!\bSt)[.!?]+(?=\s|$)")
_SENTENCE_OR_LINE_END = re.compile(rf"{_SENTENCE_END.pattern}|\n")
_TO = re.compile(r"\b(?:to|addressing|told|tells|at)\s+$")
_CALLED_AFTER = re.compile(r"(?:[,.;!?\"'“‘—]|--|\b[Oo]h?)\s*(?:[Mm]y |[Dd]ear )*$")
_CALLED_BEFORE = re.compile(r"\s*(?:[,.;!?\"”—]|--)")
_DESCRIBES = re.compile(r"(?:an?|the|this|that|these|those|his|her|their|our|your|some|no|one)\b", re.IGNORECASE)
_LONGEST_CALL = 4
_WORDS_BEFORE_A_SPEAKER = 3
_SHORT_NARRATION = 200  # characters, across which the speakers still take turns


def _break(said: str, between: str, *, has_paragraphs: bool) -> int:
    """A new paragraph is a new turn. Corpora often have none, and then the punctuation must tell."""
    narration = between.strip(_MARKS)
    is_closed = said.rstrip()[-1] in "\"'’" or between.startswith(("”", "»", "''"))
    if not is_closed and not between.strip():  # a long speech opens its marks again
        return SAME_TURN
    if has_paragraphs and "\n" not in said[len(said.rstrip()) :] + between:
        return SAME_TURN
    if len(narration) > _SHORT_NARRATION:
        return AFTER_A_PAUSE
    if not narration:
        return NEXT_TURN
    if has_paragraphs:
        is_under_way = bool(between.rpartition("\n")[2].strip(_MARKS)) or between.count("\n\n") > 1
        return LIKELY_NEXT_TURN if is_under_way else NEXT_TURN
    sentences = len(_SENTENCE_END.findall(narration))
    if sentences == 0:
        return SAME_TURN
    goes_on = sentences == 1 and narration.endswith(".") and not said.rstrip(_MARKS).endswith(("?", "."))
    return LIKELY_SAME_TURN if goes_on else LIKELY_NEXT_TURN


def _is_called(text: str, start: int, end: int) -> bool:
    """As in “Come in, my dear.”"""
    stands_apart = _CALLED_AFTER.search(text, max(start - 16, 0), start) and _CALLED_BEFORE.match(text, end)
    return bool(stands_apart) and not _DESCRIBES.match(text, start) and len(text[start:end].split()) <= _LONGEST_CALL


class Dialogue:
    """For each mention: its turn, or -1 outside one, and whether it stands for who speaks or who listens in it."""

    def __init__(self, passage: Passage) -> None:
        self._passage = passage
        self._text = text = unwrapped(passage.text)
        self._starts = passage.spans[:, 0]
        self.quotes = quotes = quotations(text)
        has_paragraphs = "\n" in text.strip()
        self.breaks = [
            _break(text[start:end], text[end:following], has_paragraphs=has_paragraphs)
            for (start, end), (following, _) in pairwise(quotes)
        ]
        count = len(passage.mentions)
        self.quote = np.full(count, -1)
        self.part = np.full(count, NO_PART)
        self.is_quoted = np.zeros(count, dtype=bool)
        self.is_guessed = np.zeros(count, dtype=bool)
        borders = [0, *(place for quote in quotes for place in quote), len(text)]
        for number, (start, end) in enumerate(quotes):
            self._read_speech(number, start, end)
            self._read_tag(number, end, borders[2 * number + 3])
        for number, (start, _) in enumerate(quotes):
            self._read_lead(number, borders[2 * number], start)
        tagged = set(self.quote[~self.is_quoted & ~self.is_guessed & (self.part == SPEAKS)].tolist())
        for quote, kind in enumerate(self.breaks):
            if kind == LIKELY_SAME_TURN and quote + 1 in tagged:  # a turn says only once whose it is
                self.breaks[quote] = LIKELY_NEXT_TURN
        classes = [lexicon.pronoun_class(string) or "" for string in passage.strings]
        # They mean whoever speaks or listens, who is often named only afterwards.
        self.is_i_or_you: Bools = self.is_quoted & np.isin(classes, ("speaker", "addressee"))
        is_name = np.array([lexicon.mention_kind(string) == "name" for string in passage.strings], dtype=bool)
        self.shifts: Bools = self.is_quoted & (self.part != NO_PART) & ~is_name  # these, and “my dear”

    def _between(self, start: int, end: int) -> range:
        return range(*np.searchsorted(self._starts, [start, end]))

    def _assign(self, mention: int, quote: int, part: int, *, is_guessed: bool = False) -> None:
        self.quote[mention] = quote
        self.part[mention] = part
        self.is_guessed[mention] = is_guessed

    def _read_speech(self, quote: int, start: int, end: int) -> None:
        text = self._text
        for mention in self._between(start, end):
            first, last, _ = self._passage.mentions[mention]
            pronoun = lexicon.pronoun_class(text[first:last])
            listens = pronoun == "addressee" or (pronoun is None and _is_called(text, first, last))
            self.is_quoted[mention] = True
            self._assign(mention, quote, SPEAKS if pronoun == "speaker" else LISTENS if listens else NO_PART)

    def _read_tag(self, quote: int, start: int, end: int) -> None:
        """The sentence after a quotation: “…,” said Ann to him."""
        stop = _SENTENCE_OR_LINE_END.search(self._text, start, end)
        self._read_sentence(quote, start, stop.start() if stop else end, is_attached=False)

    def _read_lead(self, quote: int, start: int, end: int) -> None:
        """The sentence before one: Ann turned to him and said, “…”"""
        before = self._text[start:end].rstrip(" ")
        if not before.endswith("\n") or before.rstrip().endswith((":", ",")):
            stops = _SENTENCE_OR_LINE_END.finditer(before.rstrip().rstrip(".!?"))
            opening = max((stop.end() for stop in stops), default=0)
            self._read_sentence(quote, start + opening, end, is_attached=not before.rstrip().endswith("."))

    def _read_sentence(self, quote: int, start: int, end: int, *, is_attached: bool) -> None:
        text = self._text
        mentions = [one for one in self._between(start, end) if self._could_speak(one)]
        if not mentions or (self.part[mentions[0]] and not self.is_guessed[mentions[0]]):
            return
        sentence = text[start:end].strip(_MARKS)
        is_early = len(text[start : self._starts[mentions[0]]].split()) <= _WORDS_BEFORE_A_SPEAKER
        is_tag = is_early and (sentence[:1].islower() or bool(_SAYS.search(sentence[:50])))
        self._assign(mentions[0], quote, SPEAKS, is_guessed=not (is_tag or is_attached))
        for mention in mentions[1:2]:
            if _TO.search(text, start, self._starts[mention]):
                self._assign(mention, quote, LISTENS, is_guessed=not _SAYS.search(sentence))

    def _could_speak(self, mention: int) -> bool:
        """Not the owner in “her father” or “Ann's father”."""
        is_owner = mention + 1 < len(self._starts) and self._starts[mention + 1] == self._starts[mention]
        return not is_owner and self._passage.strings[mention].casefold() not in lexicon.POSSESSIVES
