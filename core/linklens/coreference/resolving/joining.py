"""Following entities from one passage of a long text to the next."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from linklens import lexicon
from linklens.arrays import Ints
from linklens.coreference.slices import is_quoted
from linklens.corpora.cast import NOT_IN_CAST
from linklens.corpora.overlapping import offset_of
from linklens.corpora.passage import Passage
from linklens.corpora.spans import Span

_GENDERS = ("male", "female", "plural")
_PASSAGES_REMEMBERED = 2  # for “the doctor”, who further on may well be another


@dataclass
class _Entity:
    names: Counter[str] = field(default_factory=Counter)
    genders: Counter[str] = field(default_factory=Counter)
    descriptions: Counter[str] = field(default_factory=Counter)
    as_narrator: int = 0
    size: int = 0

    def note(self, string: str, *, quoted: bool) -> None:
        agreement = lexicon.agreement_class(string)
        if name := _name_in(string):
            self.names[name] += 1
        elif lexicon.mention_kind(string) == "nominal" and lexicon.name_key(string).startswith(("the ", "my ")):
            self.descriptions[lexicon.name_key(string)] += 1
        if agreement in _GENDERS:
            self.genders[agreement] += 1
        self.as_narrator += agreement == "speaker" and not quoted
        self.size += 1

    @property
    def name(self) -> str | None:
        return _commonest(self.names)

    @property
    def is_narrator(self) -> bool:
        return self.as_narrator > self.genders.total()

    def could_be(self, other: "_Entity") -> bool:
        """Only the commonest names count. Another may have come by a wrong link, and would draw all its like."""
        genders = _commonest(self.genders), _commonest(other.genders)
        if all(genders) and genders[0] != genders[1]:
            return False
        return self.name is None or other.name is None or _fit(self.name, other.name)


def _name_in(string: str) -> str | None:
    return string[: lexicon.head_end(string)] if lexicon.mention_kind(string) == "name" else None


def _commonest(counts: Counter[str]) -> str | None:
    return max(counts, key=counts.__getitem__, default=None)


def _fit(name: str, other: str) -> bool:
    """As “Ann” and “Miss Ann Lee” do, but not “Miss Lee” and “Mrs. Lee”."""
    if lexicon.name_key(name) == lexicon.name_key(other):
        return True
    words, others = lexicon.name_words(name), lexicon.name_words(other)
    titles = {word for one in (name, other) for word in lexicon.name_key(one).split()[:1] if lexicon.is_title(word)}
    return bool(words and others) and (words <= others or others <= words) and len(titles) < 2


class Joiner:
    """Each passage's entities are given to those met so far, or are new. Two that were apart never become one.

    So a mistake stays in its passage. The first entities are the members of the cast.
    """

    def __init__(self, cast_size: int = 0) -> None:
        self.entity_of: dict[Span, int] = {}
        self.confidence: dict[Span, float] = {}
        self._entities = [_Entity() for _ in range(cast_size)]
        self._by_name: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self._by_word: defaultdict[str, set[int]] = defaultdict(set)
        self._by_description: dict[str, tuple[int, int]] = {}  # the entity, and the passage it was last seen in
        self._narrator: int | None = None
        self._passages = 0
        self._read_until = 0

    def add(self, piece: Passage, confidence: Sequence[float], members: Ints) -> None:
        """In the text's order. Where two overlap, the earlier one's mentions stand, since it had more before them."""
        offset = offset_of(piece)
        spans = [(offset + start, offset + end) for start, end, _ in piece.mentions]
        quoted = is_quoted(piece).tolist()
        groups: defaultdict[int, list[int]] = defaultdict(list)
        for mention, entity in enumerate(piece.entities.tolist()):
            groups[entity].append(mention)
        given = []
        for group in (part for whole in groups.values() for part in self._parted(whole, piece.strings, quoted)):
            local = _Entity()
            for mention in group:
                local.note(piece.strings[mention], quoted=quoted[mention])
            shared = Counter(self.entity_of[spans[one]] for one in group if spans[one] in self.entity_of)
            member = next((int(members[one]) for one in group if members[one] != NOT_IN_CAST), None)
            given.append((group, local, self._known_as(local, shared) if member is None else member))
        for group, local, known in sorted(given, key=lambda one: -len(one[0])):
            if new := [one for one in group if spans[one][1] > self._read_until]:
                entity = self._namesake(local) if known is None else known
                entity = self._begun() if entity is None else entity
                for mention in new:
                    self._entities[entity].note(piece.strings[mention], quoted=quoted[mention])
                    self.entity_of[spans[mention]] = entity
                    self.confidence[spans[mention]] = confidence[mention]
                self._index(entity, local)
        self._passages += 1
        self._read_until = max(self._read_until, offset + len(piece.text))

    def _parted(self, group: list[int], strings: Sequence[str], quoted: list[bool]) -> list[list[int]]:
        """A name that is known as someone else's leaves the group. In narration, so does all up to the next name."""
        names = {mention: name for mention in group if (name := _name_in(strings[mention]))}
        lead = _commonest(Counter(names.values())) or ""
        owners = {name: self._namesake(_Entity(Counter([name]))) for name in names.values()}
        others = {name: owner for name, owner in owners.items() if owner != owners[lead] and not _fit(name, lead)}
        parts: defaultdict[int | None, list[int]] = defaultdict(list)
        narrated = None
        for mention in group:
            named = others.get(names.get(mention, ""))
            narrated = named if mention in names and not quoted[mention] else narrated
            parts[named if quoted[mention] else narrated].append(mention)
        return list(parts.values())

    def _begun(self) -> int:
        self._entities.append(_Entity())
        return len(self._entities) - 1

    def _index(self, entity: int, local: _Entity) -> None:
        for name, count in local.names.items():
            self._by_name[lexicon.name_key(name)][entity] += count
            for word in lexicon.name_words(name):
                self._by_word[word].add(entity)
        self._by_description |= dict.fromkeys(local.descriptions, (entity, self._passages))
        if local.is_narrator and (self._narrator is None or self._entities[self._narrator].size < local.size):
            self._narrator = entity

    def _namesake(self, local: _Entity) -> int | None:
        """One that goes by just this name, also in the same passage."""
        key = lexicon.name_key(local.name or "")
        named = (entity for entity, _ in self._by_name.get(key, Counter()).most_common())
        return next((entity for entity in named if local.could_be(self._entities[entity])), None)

    def _known_as(self, local: _Entity, shared: Counter[int]) -> int | None:
        """By its name, as the narrator, by the overlap, by a part of a name, or by a recent description."""
        alike = {one for word in lexicon.name_words(local.name or "") for one in self._by_word.get(word, ())}
        alike = {one for one in alike if local.could_be(self._entities[one])}
        described, seen_in = self._by_description.get(_commonest(local.descriptions) or "", (None, 0))
        candidates = [
            self._namesake(local),
            self._narrator if local.is_narrator else None,
            *(entity for entity, _ in shared.most_common()),
            next(iter(alike)) if len(alike) == 1 else None,
            described if self._passages - seen_in <= _PASSAGES_REMEMBERED else None,
        ]
        return next((one for one in candidates if one is not None and local.could_be(self._entities[one])), None)
