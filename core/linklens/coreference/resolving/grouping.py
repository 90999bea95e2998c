"""From the resolver's odds for each choice to entities, with what only a whole entity can tell."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from linklens.arrays import Floats, Ints
from linklens.coreference.features import Features
from linklens.coreference.links import NO_LINK

# What an entity loses, in log odds, if all its mentions are of another gender or number, or it has only other names.
_GENDER_CLASH = 4.0
_NAME_CLASH = 1.0
_GENDERS = ("male", "female", "neuter", "plural")
# Two entities are joined if so much probability runs between them, for each mention of the smaller.
_JOIN_FROM = 0.3


@dataclass(frozen=True)
class Choices:
    """One row a choice, grouped by mention. A mention's first is NO_LINK: it starts a new entity."""

    starts: Ints  # (mentions + 1,): where each mention's rows start
    candidate: Ints
    features: Features
    classes: list[str]  # for each mention, the pronouns that agree with it
    name_words: list[frozenset[str]]

    @property
    def mention(self) -> Ints:
        return np.repeat(np.arange(len(self.classes)), np.diff(self.starts))


def odds_of(choices: Choices, logits: Floats) -> Floats:
    """Of each choice, against its mention's likeliest."""
    return np.exp(logits - np.maximum.reduceat(logits, choices.starts[:-1])[choices.mention])


def by_first_mention(entity: Ints) -> Ints:
    """The same entities, each numbered by its first mention."""
    _, firsts, which = np.unique(entity, return_index=True, return_inverse=True)
    return firsts[which]


def group(choices: Choices, logits: Floats, caution: float) -> tuple[Ints, Floats]:
    """Each mention's antecedent or NO_LINK, and the probability of that entity or of a new one.

    Left to right, probability is summed by entity, and the link goes to the entity's likeliest mention. That favours
    large entities, and one wrong link joins two for good. So `caution` is added to the log odds of a new entity, and
    entities that it keeps apart are joined at the end if their later mentions speak for it.
    """
    mention = choices.mention
    is_new = choices.candidate == NO_LINK
    odds = odds_of(choices, logits)
    cautious = odds * np.exp(caution * is_new)
    entity, known = _left_to_right(choices, cautious)
    if caution:
        entity = _joined(entity, known, choices, cautious / np.bincount(mention, cautious)[mention])
    is_first = entity == np.arange(len(entity))
    fits = np.where(is_new, is_first[mention], entity[choices.candidate] == entity[mention])
    likeliest = np.lexsort((-odds, ~fits, mention))[choices.starts[:-1]]
    links = np.where(fits[likeliest], choices.candidate[likeliest], entity)
    return links, (np.bincount(mention, odds * fits) / np.bincount(mention, odds)).astype(np.float32)


@dataclass
class _Known:
    """What some mentions say of their entity."""

    genders: Counter[str]
    names: frozenset[str]

    def fit(self, other: "_Known") -> float:
        """1, or less where the two disagree."""
        seen = self.genders.total()
        theirs = other.genders.total()
        unlike = seen - sum(self.genders[one] * count for one, count in other.genders.items()) / theirs if theirs else 0
        other_name = bool(self.names and other.names and self.names.isdisjoint(other.names))
        return math.exp(-_GENDER_CLASH * unlike / (seen + 1) - _NAME_CLASH * other_name)

    def add(self, other: "_Known") -> None:
        self.genders.update(other.genders)
        self.names |= other.names


def _left_to_right(choices: Choices, odds: Floats) -> tuple[Ints, dict[int, _Known]]:
    """Each mention's entity, which is named by its first mention."""
    entity: list[int] = []
    known: dict[int, _Known] = {}
    for mention, (gender, name) in enumerate(zip(choices.classes, choices.name_words, strict=True)):
        own = _Known(Counter([gender] if gender in _GENDERS else []), name)
        rows = slice(*choices.starts[mention : mention + 2])
        summed = defaultdict[int, float](float)
        for candidate, weight in zip(choices.candidate[rows].tolist(), odds[rows].tolist(), strict=True):
            summed[mention if candidate == NO_LINK else entity[candidate]] += weight
        fitting = {one: weight * (known[one].fit(own) if one in known else 1) for one, weight in summed.items()}
        entity.append(best := max(fitting, key=fitting.__getitem__))
        known.setdefault(best, _Known(Counter(), frozenset())).add(own)
    return np.array(entity), known


def _joined(entity: Ints, known: dict[int, _Known], choices: Choices, probability: Floats) -> Ints:
    """The smallest entity goes first, to the one that it shares most with."""
    own = entity[choices.mention]
    other = entity[choices.candidate]
    across = (choices.candidate != NO_LINK) & (own != other)
    shared: defaultdict[int, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
    for a, b, amount in zip(own[across].tolist(), other[across].tolist(), probability[across].tolist(), strict=True):
        shared[a][b] += amount
        shared[b][a] += amount
    sizes = np.bincount(entity)
    now = entity.copy()
    for small in sorted(shared, key=lambda one: (sizes[one], one)):
        fitting = {one: amount * known[one].fit(known[small]) for one, amount in shared[small].items()}
        partner = max(fitting, key=fitting.__getitem__, default=None)
        if partner is not None and fitting[partner] > _JOIN_FROM * min(sizes[small], sizes[partner]):
            for third, amount in shared.pop(small).items():
                del shared[third][small]
                if third != partner:
                    shared[partner][third] += amount
                    shared[third][partner] += amount
            sizes[partner] += sizes[small]
            known[partner].add(known[small])
            now[now == small] = partner
    return by_first_mention(now)
