"""From links to named entities."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from linklens import lexicon
from linklens.arrays import Ints
from linklens.coreference.links import NO_LINK
from linklens.coreference.slices import kinds_of
from linklens.corpora.passage import Mention, Passage


def commonest_name(strings: Sequence[str], kind_of: Callable[[str], str] = lexicon.mention_kind) -> str:
    """Of an entity's mentions: its commonest name, or else noun phrase, or else pronoun. A tie goes to the first."""
    by_kind = ([one for one in strings if kind_of(one) == kind] for kind in ("name", "nominal", "pronoun"))
    telling = next(filter(None, by_kind))
    counts = Counter(map(lexicon.name_key, telling))
    return " ".join(max(telling, key=lambda one: counts[lexicon.name_key(one)]).split())


def strings_by_entity(passage: Passage) -> dict[int, list[str]]:
    strings: dict[int, list[str]] = {}
    for mention, string in zip(passage.mentions, passage.strings, strict=True):
        strings.setdefault(mention.entity, []).append(string)
    return strings


def entity_names(passage: Passage) -> dict[int, str]:
    """The corpus's name for each entity, or else its commonest."""
    given = passage.entity_names
    kinds = {string: kind or "nominal" for string, kind in zip(passage.strings, kinds_of(passage), strict=True)}
    return {
        entity: given.get(entity) or commonest_name(own, kinds.__getitem__)
        for entity, own in strings_by_entity(passage).items()
    }


def first_mentions(antecedents: Ints) -> Ints:
    """Where each mention's chain of links ends."""
    entities = np.arange(len(antecedents))
    for mention in np.flatnonzero(antecedents != NO_LINK):
        entities[mention] = entities[antecedents[mention]]
    return entities


def without_lone_things(passage: Passage) -> Passage:
    """Of all the noun phrases of a text, those worth listing: names, people, and whatever is mentioned again."""
    sizes = np.bincount(passage.entities)
    kept = [
        mention
        for mention, string in zip(passage.mentions, passage.strings, strict=True)
        if sizes[mention.entity] > 1 or lexicon.is_named_or_human(string)
    ]
    return renumbered(passage, kept)


def renumbered(passage: Passage, mentions: Sequence[Mention]) -> Passage:
    """With these mentions, their entities numbered in order, and a name for each that had none."""
    numbers: dict[int, int] = {}
    in_order = tuple(one._replace(entity=numbers.setdefault(one.entity, len(numbers))) for one in mentions)
    names = {numbers[entity]: name for entity, name in passage.entity_names.items() if entity in numbers}
    passage = replace(passage, mentions=in_order, entity_names=names)
    return replace(passage, entity_names=entity_names(passage))
