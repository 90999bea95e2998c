"""What the words say about mentions and their pairs, for the resolver. English only."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable

import numpy as np

from linklens import lexicon
from linklens.arrays import Bools, Floats, Ints
from linklens.coreference.anaphors import candidate_counts
from linklens.coreference.slices import is_quoted, word_positions
from linklens.corpora.passage import Passage

_CLASSES = tuple(dict.fromkeys(lexicon.PRONOUNS.values()))
_OPENERS = (
    ("a", "an", "some", "any", "no", "every", "each", "another", "one"),
    ("the",),
    ("this", "that", "these", "those"),
    lexicon.POSSESSIVES,
)
_SPEECH = "said|says|asked|replied|cried|answered|returned|added|continued|observed|exclaimed|whispered|shouted"
_SPEAKS_BEFORE = re.compile(rf"\b({_SPEECH})\s+$")
_SPEAKS_AFTER = re.compile(rf"\s+({_SPEECH})\b")
# How many of the nearest mentions that share each of these are shortlisted.
_SHORTLISTED = {"any": 10, "string": 3, "head": 2, "name word": 2, "class": 4, "name": 3}


def _numbered(keys: Iterable[Hashable]) -> Ints:
    """Equal keys get equal numbers, and None gets -1."""
    numbers: dict[Hashable, int] = {}
    return np.array([-1 if key is None else numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int64)


def _earlier(keys: Ints) -> Ints:
    """How many earlier mentions have each one's key."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty(len(keys), dtype=np.int64)
    counts[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return np.where(keys < 0, 0, counts)


def _shrunk(counts: Ints) -> Floats:
    return np.log1p(np.maximum(counts, 0)) / 3


class WordCues:
    def __init__(self, passage: Passage) -> None:
        self._passage = passage
        strings = passage.strings
        starts, ends = passage.spans.T
        self._words = [[word.casefold() for word in lexicon.words(string)] or [""] for string in strings]
        self._kinds = np.array([lexicon.mention_kind(string) for string in strings])
        self.classes = np.array([lexicon.agreement_class(string) or "" for string in strings])
        self.name_words = [lexicon.name_words(string) for string in strings]
        self._string = _numbered(map(tuple, self._words))
        self._head = _numbered(map(lexicon.head_word, strings))
        self._class = _numbered(name or None for name in self.classes.tolist())
        self._title = _numbered(own[0] if lexicon.is_title(own[0]) and own[1:] else None for own in self._words)
        self._quoted = is_quoted(passage)
        self._turn = np.cumsum(np.diff(self._quoted.astype(int), prepend=0) != 0)  # into a quotation, or out of one
        self._sentence = np.searchsorted(passage.sentence_starts, starts, "right")
        self._position = word_positions(passage)
        self._is_inside = np.append(0, np.maximum.accumulate(ends))[:-1] > starts
        self._is_inside[:-1] |= starts[:-1] == starts[1:]
        self.of_mentions = self._of_mentions()

    def _of_mentions(self) -> Floats:
        """(mentions, features)."""
        text = self._passage.text
        spans = self._passage.spans.tolist()
        words = self._words
        before = [text[max(start - 20, 0) : start] for start, _ in spans]
        after = [text[end : end + 20] for _, end in spans]
        name_seen = []
        seen: set[str] = set()
        for own in self.name_words:
            name_seen.append(not seen.isdisjoint(own))
            seen |= own
        columns = [
            *(self._kinds == kind for kind in ("pronoun", "name", "nominal")),
            *(self.classes == name for name in _CLASSES),
            *([len(own) > 1 and own[0] in openers for own in words] for openers in _OPENERS),
            [len(own) == 1 and own[0] in lexicon.POSSESSIVES for own in words],
            [own[-1].endswith(("self", "selves")) for own in words],
            [lexicon.head_word(string).endswith("s") for string in self._passage.strings],
            _shrunk(np.array([len(own) - 1 for own in words])),
            self._quoted,
            self._is_inside,
            _earlier(self._sentence) == 0,
            [bool(_SPEAKS_BEFORE.search(a) or _SPEAKS_AFTER.match(b)) for a, b in zip(before, after, strict=True)],
            [one.rstrip().endswith(",") for one in before],
            [one.lstrip().startswith((",", "!", "?")) for one in after],
            [bool(re.search(r"\b(is|was|are|were|be|been|am|as)\s+$", one)) for one in before],
            *(
                column
                for keys in (self._string, self._head)
                for column in (_earlier(keys) > 0, _shrunk(_earlier(keys)))
            ),
            name_seen,
        ]
        return np.array(columns, dtype=np.float32).T

    def shortlist(self) -> tuple[Ints, Ints]:
        """Mentions, each with a candidate that its words or its place make likely. A pair may come twice."""
        offering: defaultdict[tuple[str, Hashable], list[int]] = defaultdict(list)
        pairs: list[tuple[int, int]] = []
        offered = 0
        for mention, count in enumerate(candidate_counts(self._passage).tolist()):
            for candidate in range(offered, count):
                for key in self._keys(candidate, is_name=self._kinds[candidate] == "name"):
                    offering[key].append(candidate)
            offered = count
            for key in self._keys(mention, is_name=True):
                pairs += [(mention, candidate) for candidate in offering[key][-_SHORTLISTED[key[0]] :]]
        mentions, candidates = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
        return mentions, candidates

    def _keys(self, mention: int, *, is_name: bool) -> list[tuple[str, Hashable]]:
        shared = {"string": self._string, "head": self._head, "class": self._class}
        return [
            ("any", None),
            *([("name", None)] if is_name else []),
            *((name, int(keys[mention])) for name, keys in shared.items() if keys[mention] >= 0),
            *(("name word", word) for word in self.name_words[mention]),
        ]

    def of_pairs(self, mention: Ints, candidate: Ints) -> Floats:
        """(pairs, features)."""

        def same(keys: Ints) -> Bools:
            return (keys[mention] == keys[candidate]) & (keys[mention] >= 0)

        def clash(keys: Ints) -> Bools:
            return (keys[mention] != keys[candidate]) & (keys[mention] >= 0) & (keys[candidate] >= 0)

        def apart(values: Ints) -> Ints:
            return values[mention] - values[candidate]

        starts, ends = self._passage.spans.T
        is_pronoun = self._kinds[mention] == "pronoun"
        names = [(self.name_words[a], self.name_words[b]) for a, b in zip(mention, candidate, strict=True)]
        columns = [
            *(
                same(keys) & kind
                for keys in (self._string, self._head, self._class)
                for kind in (is_pronoun, ~is_pronoun)
            ),
            *(same(keys) & (apart(_earlier(keys)) == 1) for keys in (self._string, self._class)),  # the nearest such
            clash(self._class),
            clash(self._title),
            [not own.isdisjoint(other) for own, other in names],
            [bool(own and other) and (own <= other or other <= own) for own, other in names],
            *(apart(self._turn) == turns for turns in range(5)),
            *(apart(self._sentence) == sentences for sentences in range(2)),
            mention - candidate == 1,
            *map(_shrunk, (mention - candidate, apart(self._sentence), apart(self._position))),
            ends[candidate] > starts[mention],
            (starts[mention] - ends[candidate] >= 0) & (starts[mention] - ends[candidate] <= 3),
        ]
        return np.hstack([np.array(columns, dtype=np.float32).T, self.of_mentions[candidate]])
