"""From links to named entities."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from linklens import lexicon
from linklens.arrays import Ints
from linklens.coreference.links import NO_LINK
from linklens.corpora.passage import Mention, Passage


def entity_names(passage: Passage) -> dict[int, str]:
    """The corpus's name for each entity, or else its most telling mention."""
    preference = {"name": 0, "nominal": 1, "pronoun": 2}
    best: dict[int, tuple[int, str]] = {}
    for mention, string in zip(passage.mentions, passage.strings, strict=True):
        rank = preference[lexicon.mention_kind(string)]
        if rank < best.get(mention.entity, (3, ""))[0]:
            best[mention.entity] = (rank, " ".join(string.split()))
    return {entity: passage.entity_names.get(entity, string) for entity, (_, string) in best.items()}


def first_mentions(antecedents: Ints) -> Ints:
    """Where each mention's chain of links ends."""
    entities = np.arange(len(antecedents))
    for mention in np.flatnonzero(antecedents != NO_LINK):
        entities[mention] = entities[antecedents[mention]]
    return entities


def grouped(passage: Passage, antecedents: Ints) -> Passage:
    """With the groups that these links make. An entity's number is that of its first mention."""
    entities = first_mentions(antecedents)
    mentions = (one._replace(entity=entity) for one, entity in zip(passage.mentions, entities.tolist(), strict=True))
    return replace(passage, mentions=tuple(mentions), entity_names={})


def joined(document: Passage, pieces: Sequence[Passage]) -> Passage:
    """The document with its pieces' groups. No link crosses a cut, so only entities of the same name are joined."""
    entity_of: dict[tuple[int, int], int] = {}
    named: dict[str, int] = {}
    for piece in pieces:
        offset = piece.origin[1] if piece.origin else 0
        unused = len(entity_of)
        names = {entity: name for entity, name in entity_names(piece).items() if lexicon.mention_kind(name) == "name"}
        names = {entity: " ".join(lexicon.words(name)).casefold() for entity, name in names.items()}
        numbers = {one.entity: named.get(names.get(one.entity, ""), unused + one.entity) for one in piece.mentions}
        entity_of |= {(offset + start, offset + end): numbers[entity] for start, end, entity in piece.mentions}
        named = {name: numbers[entity] for entity, name in reversed(names.items())} | named
    # A mention that lay across a cut stays alone.
    mentions = [Mention(*one[:2], entity_of.get(one[:2], -1 - n)) for n, one in enumerate(document.mentions)]
    return _renumbered(document, mentions)


def without_lone_things(passage: Passage) -> Passage:
    """Of all the noun phrases of a text, those worth listing: names, people, and whatever is mentioned again."""
    sizes = np.bincount(passage.entities)
    kept = [
        mention
        for mention, string in zip(passage.mentions, passage.strings, strict=True)
        if sizes[mention.entity] > 1 or lexicon.is_named_or_human(string)
    ]
    return _renumbered(passage, kept)


def _renumbered(passage: Passage, mentions: Sequence[Mention]) -> Passage:
    numbers: dict[int, int] = {}
    in_order = tuple(one._replace(entity=numbers.setdefault(one.entity, len(numbers))) for one in mentions)
    passage = replace(passage, mentions=in_order, entity_names={})
    return replace(passage, entity_names=entity_names(passage))
