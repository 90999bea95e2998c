"""What the words say about mentions and their pairs, for the resolver. English only."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from linklens import lexicon
from linklens.arrays import Bools, Floats, Ints
from linklens.coreference.anaphors import candidate_counts
from linklens.coreference.features import Features
from linklens.coreference.slices import is_quoted, word_positions
from linklens.corpora.passage import Passage

_CLASSES = tuple(dict.fromkeys(lexicon.PRONOUNS.values()))
_OPENERS = {
    "indefinite": ("a", "an", "some", "any", "no", "every", "each", "another", "one"),
    "definite": ("the",),
    "demonstrative": ("this", "that", "these", "those"),
    "possessive": lexicon.POSSESSIVES,
}
_BE = re.compile(r"\b(is|was|are|were|be|been|am|as)\s+$")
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

    def _of_mentions(self) -> Features:
        text = self._passage.text
        words = self._words
        before = [text[max(start - 20, 0) : start] for start, _, _ in self._passage.mentions]
        after = [text[end : end + 20] for _, end, _ in self._passage.mentions]
        speaks = [bool(_SPEAKS_BEFORE.search(a) or _SPEAKS_AFTER.match(b)) for a, b in zip(before, after, strict=True)]

        def opens_with(openers: Sequence[str]) -> list[bool]:
            return [len(own) > 1 and own[0] in openers for own in words]

        return Features.of(
            {
                **{f"is_{kind}": self._kinds == kind for kind in ("pronoun", "name", "nominal")},
                **{f"class_{name}": self.classes == name for name in _CLASSES},
                **{f"opens_{name}": opens_with(openers) for name, openers in _OPENERS.items()},
                "is_possessive": [len(own) == 1 and own[0] in lexicon.POSSESSIVES for own in words],
                "is_reflexive": [own[-1].endswith(("self", "selves")) for own in words],
                "head_ends_in_s": [lexicon.head_word(string).endswith("s") for string in self._passage.strings],
                "length": _shrunk(np.array([len(own) - 1 for own in words])),
                "quoted": self._quoted,
                "inside_another": self._is_inside,
                "first_in_sentence": _earlier(self._sentence) == 0,
                "speaks": speaks,
                "after_comma": [one.rstrip().endswith(",") for one in before],
                "before_pause": [one.lstrip().startswith((",", "!", "?")) for one in after],
                "after_be": [bool(_BE.search(one)) for one in before],
                "string_seen": _earlier(self._string) > 0,
                "string_count": _shrunk(_earlier(self._string)),
                "head_seen": _earlier(self._head) > 0,
                "head_count": _shrunk(_earlier(self._head)),
                "name_seen": self._name_seen(),
            }
        )

    def _name_seen(self) -> list[bool]:
        found = []
        seen: set[str] = set()
        for own in self.name_words:
            found.append(not seen.isdisjoint(own))
            seen |= own
        return found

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

    def of_pairs(self, mention: Ints, candidate: Ints) -> Features:
        def same(keys: Ints) -> Bools:
            return (keys[mention] == keys[candidate]) & (keys[mention] >= 0)

        def clash(keys: Ints) -> Bools:
            return (keys[mention] != keys[candidate]) & (keys[mention] >= 0) & (keys[candidate] >= 0)

        def apart(values: Ints) -> Ints:
            return values[mention] - values[candidate]

        starts, ends = self._passage.spans.T
        is_pronoun = self._kinds[mention] == "pronoun"
        names = [(self.name_words[a], self.name_words[b]) for a, b in zip(mention, candidate, strict=True)]
        characters_between = starts[mention] - ends[candidate]
        shared = {"string": self._string, "head": self._head, "class": self._class}
        kinds = {"pronoun": is_pronoun, "other": ~is_pronoun}
        of_pair = Features.of(
            {
                **{f"same_{key}_{kind}": same(shared[key]) & kinds[kind] for key in shared for kind in kinds},
                "nearest_same_string": same(self._string) & (apart(_earlier(self._string)) == 1),
                "nearest_same_class": same(self._class) & (apart(_earlier(self._class)) == 1),
                "class_clash": clash(self._class),
                "title_clash": clash(self._title),
                "names_overlap": [not own.isdisjoint(other) for own, other in names],
                "one_name_in_the_other": [
                    bool(own and other) and (own <= other or other <= own) for own, other in names
                ],
                **{f"{turns}_turns_apart": apart(self._turn) == turns for turns in range(5)},
                "same_sentence": apart(self._sentence) == 0,
                "previous_sentence": apart(self._sentence) == 1,
                "previous_mention": mention - candidate == 1,
                "mentions_apart": _shrunk(mention - candidate),
                "sentences_apart": _shrunk(apart(self._sentence)),
                "words_apart": _shrunk(apart(self._position)),
                "nested": characters_between < 0,
                "adjacent": (characters_between >= 0) & (characters_between <= 3),
            }
        )
        return Features.side_by_side(of_pair, self.of_mentions.rows(candidate, prefix="candidate"))
