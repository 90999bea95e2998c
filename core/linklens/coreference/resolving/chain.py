"""All that is done to one passage's mentions: the resolver, the user's cast, who speaks, number, and confidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from linklens.arrays import Floats, Ints
from linklens.coreference.entities import first_mentions
from linklens.coreference.features import Features
from linklens.coreference.links import NO_LINK, PassageLinks
from linklens.coreference.resolving import speakers
from linklens.coreference.resolving.confidence import Calibration, fit_calibration, is_mistake, signs_of
from linklens.coreference.resolving.conversation import Conversation, conversation_of
from linklens.coreference.resolving.dialogue import Dialogue
from linklens.coreference.resolving.grouping import Choices, by_first_mention, group, odds_of
from linklens.coreference.resolving.number import numbers_of, split_by_number
from linklens.coreference.resolving.resolver import Resolver, logits_of, make_choices
from linklens.coreference.resolving.senses import Senses
from linklens.coreference.resolving.speakers import SpeakerWeights
from linklens.coreference.resolving.training import fit_resolver
from linklens.coreference.resolving.word_cues import WordCues
from linklens.corpora.cast import NOT_IN_CAST
from linklens.corpora.passage import Passage
from linklens.head import Head
from linklens.progress import track

# Raise this when the same weights would resolve a passage otherwise.
CHAIN_METHOD = 2
_FOLDS = 4


@dataclass(frozen=True)
class Chain:
    heads: Sequence[Head]  # none, for the control with no attention
    resolver: Resolver
    speakers: SpeakerWeights | None = None
    calibration: Calibration | None = None


@dataclass(frozen=True)
class Reading:
    """A passage with all that the chain looks at."""

    passage: Passage
    choices: Choices
    numbers: Ints
    dialogue: Dialogue

    @classmethod
    def of(cls, passage: Passage, links: PassageLinks | None, senses: Senses | None) -> "Reading":
        choices = make_choices(WordCues(passage), links, senses)
        return cls(passage, choices, numbers_of(passage, senses), Dialogue(passage))


@dataclass(frozen=True)
class _Draft:
    entity: Ints  # numbered by first mention
    antecedents: Ints
    sure: Floats
    conversation: Conversation | None


def _following_the_cast(antecedents: Ints, members: Ints) -> Ints:
    """A mention is the cast member that its links lead to first, or else the first in its entity."""
    roots = first_mentions(antecedents)
    owner = members.copy()
    for mention in np.flatnonzero(members != NOT_IN_CAST):
        if owner[roots[mention]] == NOT_IN_CAST:
            owner[roots[mention]] = members[mention]
    for mention in np.flatnonzero((owner == NOT_IN_CAST) & (antecedents != NO_LINK)):
        owner[mention] = owner[antecedents[mention]]
    return np.where(owner == NOT_IN_CAST, roots, len(roots) + owner)


def _draft(reading: Reading, resolver: Resolver, members: Ints) -> _Draft:
    choices = reading.choices
    logits = logits_of(choices, resolver)
    antecedents, sure = group(choices, logits, resolver.caution)
    entity = by_first_mention(_following_the_cast(antecedents, members))
    numbers = np.where(members == NOT_IN_CAST, reading.numbers, 0)
    entity = by_first_mention(split_by_number(entity, numbers))
    conversation = None
    if reading.dialogue.shifts.any():
        odds = odds_of(choices, logits)
        odds /= np.bincount(choices.mention, odds)[choices.mention]
        conversation = conversation_of(reading.passage, reading.dialogue, entity, choices, odds)
    return _Draft(entity, antecedents, sure, conversation)


def _finished(
    reading: Reading, draft: _Draft, weights: SpeakerWeights | None, members: Ints
) -> tuple[Ints, Floats, Features]:
    entity, sure = draft.entity.copy(), draft.sure.copy()
    is_moved = np.zeros(len(entity), dtype=bool)
    if draft.conversation and weights:
        is_moved = reading.dialogue.shifts & (members == NOT_IN_CAST)
        entity[is_moved], sure[is_moved] = speakers.meant_by(is_moved, reading.dialogue, draft.conversation, weights)
    entity = by_first_mention(entity)
    return entity, sure, signs_of(reading.passage, entity, draft.antecedents, sure, is_moved)


def _no_cast(reading: Reading) -> Ints:
    return np.full(len(reading.numbers), NOT_IN_CAST)


def resolve_passage(reading: Reading, chain: Chain, members: Ints | None = None) -> tuple[Ints, Floats]:
    """Each mention's entity and confidence. `members` says which of a cast each mention names."""
    members = _no_cast(reading) if members is None else members
    entity, sure, signs = _finished(reading, _draft(reading, chain.resolver, members), chain.speakers, members)
    confidence = chain.calibration.confidence(signs) if chain.calibration else sure
    return entity, np.where(members == NOT_IN_CAST, confidence, 1)


def fit_chain(readings: Sequence[Reading], heads: Sequence[Head]) -> Chain:
    """Of labelled passages, each from a book of its own. The later steps learn from a resolver's unseen books."""

    def resolver_without(fold: int | None) -> Resolver:
        seen = (one for number, one in enumerate(readings) if number % _FOLDS != fold)
        return fit_resolver([(one.choices, one.passage.entities) for one in seen])

    *of_folds, resolver = map(resolver_without, track([*range(_FOLDS), None], "Fitting the resolver", _FOLDS + 1))
    drafts = [(one, _draft(one, of_folds[number % _FOLDS], _no_cast(one))) for number, one in enumerate(readings)]
    talks = [
        speakers.example(draft.conversation, one.dialogue, draft.entity, one.passage.entities)
        for one, draft in drafts
        if draft.conversation
    ]
    chain = Chain(heads, resolver, speakers.fit_speakers(talks) if talks else None)
    judged = []
    for one, draft in drafts:
        entity, _, signs = _finished(one, draft, chain.speakers, _no_cast(one))
        judged.append((signs, is_mistake(entity, one.passage.entities)))
    return replace(chain, calibration=fit_calibration(judged))
