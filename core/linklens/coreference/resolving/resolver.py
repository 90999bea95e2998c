"""The `resolver`: `learned`'s softmax with one more choice, a new entity, and with the words among its features.

Labels are used to fit it, and in linking not at all. Each choice is scored by a network with one hidden layer.
"""

from dataclasses import dataclass, replace

import numpy as np

from linklens.arrays import Bools, Floats, Ints
from linklens.coreference import learned
from linklens.coreference.features import Features
from linklens.coreference.links import NO_LINK, PassageLinks
from linklens.coreference.resolving.grouping import Choices, group
from linklens.coreference.resolving.senses import Senses
from linklens.coreference.resolving.word_cues import WordCues

# Raise this when the same heads would be fitted otherwise, or the same coefficients would link otherwise.
RESOLVER_METHOD = 1
_MOST_ATTENDED = 12
HIDDEN = 32


@dataclass(frozen=True)
class Resolver:
    features: tuple[str, ...]
    hidden: Floats  # (features, HIDDEN)
    bias: Floats  # (HIDDEN,)
    output: Floats  # (HIDDEN,)
    caution: float  # added to the log odds of a new entity


def make_choices(cues: WordCues, links: PassageLinks | None, senses: Senses | None = None) -> Choices:
    """With no links, it is the same resolver with no attention features."""
    mention, candidate = _shortlist(cues, links)
    is_link = candidate != NO_LINK
    of_pairs = cues.of_pairs(mention[is_link], candidate[is_link])
    of_mentions = cues.of_mentions
    if links:
        of_attention = learned.attention_features(links, mention[is_link], candidate[is_link])
        of_pairs = Features.side_by_side(of_pairs, of_attention)
        of_mentions = Features.side_by_side(of_mentions, _attention_paid(links))
    features = Features.side_by_side(
        Features(("new_entity",), (~is_link[:, None]).astype(np.float16)),
        _with_blank_rows(of_pairs, is_link),
        replace(of_mentions, values=of_mentions.values.astype(np.float16)).rows(mention, prefix="mention"),
    )
    starts = np.searchsorted(mention, np.arange(len(cues.classes) + 1))
    if senses:
        features = Features.side_by_side(features, senses.of_choices(starts, candidate))
    return Choices(starts, candidate, features, cues.classes.tolist(), cues.name_words)


def _shortlist(cues: WordCues, links: PassageLinks | None) -> Ints:
    """(2, choices): each mention with NO_LINK, and then with each of its likely candidates."""
    mentions = np.arange(len(cues.classes))
    shortlists = [(mentions, np.full(len(mentions), NO_LINK)), cues.shortlist()]
    if links:
        shortlists.append(learned.most_attended(links, _MOST_ATTENDED))
    return np.unique(np.hstack(shortlists), axis=1)


def _attention_paid(links: PassageLinks) -> Features:
    """By each mention to its candidates. One that starts an entity has little to pay."""
    weights = links.weights.astype(np.float32)
    strongest = {f"head_{n}.strongest": np.sqrt(own[:, 0]) for n, own in enumerate(weights, start=1)}
    in_all = {f"head_{n}.total": np.sqrt(own.sum(axis=1)) for n, own in enumerate(weights, start=1)}
    return Features.of(strongest | in_all)


def _with_blank_rows(of_pairs: Features, is_link: Bools) -> Features:
    """The choice of a new entity has no pair to describe."""
    values = np.zeros((len(is_link), len(of_pairs.names)), dtype=np.float16)
    values[is_link] = of_pairs.values
    return Features(of_pairs.names, values)


def logits_of(choices: Choices, resolver: Resolver) -> Floats:
    hidden = choices.features.in_their_order(resolver.hidden, resolver.features)
    activations = (choices.features.values.astype(np.float32) @ hidden + resolver.bias.astype(np.float32)).clip(0)
    return (activations @ resolver.output.astype(np.float32)).astype(np.float64)


def link(choices: Choices, resolver: Resolver) -> tuple[Ints, Floats]:
    """Each mention's antecedent or NO_LINK, and its confidence."""
    return group(choices, logits_of(choices, resolver), resolver.caution)
