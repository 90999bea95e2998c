"""Several heads as one system."""

import numpy as np

from linklens.arrays import Floats, Ints
from linklens.coreference import learned
from linklens.coreference.anaphors import is_anaphor, is_right
from linklens.coreference.baselines import BASELINES, baseline_links
from linklens.coreference.links import PassageLinks
from linklens.coreference.resolving import resolver
from linklens.coreference.resolving.word_cues import WordCues
from linklens.corpora.passage import Passage

METHODS = {
    "oracle": "oracle (an upper bound: it sees the answer)",
    "max": "max (the strongest link)",
    "learned": "learned (fitted on other text)",
    "resolver": "resolver (given the mentions alone)",
}
RESOLVER = "resolver"
TOLD_THE_ANAPHORS = ("oracle", "max", "learned")
FITTED = ("learned", RESOLVER)
# Scored beside a resolver and, like it, not told which mentions are anaphors.
NO_ATTENTION = "no-attention"
BEST_HEAD = "best-head"
BESIDE = (NO_ATTENTION, *BASELINES, BEST_HEAD)

Fitted = learned.Coefficients | resolver.Resolver


def combined_links(
    method: str, passage: Passage, links: PassageLinks, fitted: Fitted | None = None
) -> tuple[Ints, Floats]:
    """Each mention's antecedent and the link's weight. Of equally strong links, the earlier head's wins."""
    if method == RESOLVER and isinstance(fitted, resolver.Resolver):
        return resolver.link(resolver.make_choices(WordCues(passage), links), fitted)
    if method == "learned" and isinstance(fitted, learned.Coefficients):
        anaphors = is_anaphor(passage)
        return learned.link(learned.make_pairs(links, anaphors), fitted, anaphors)
    if method in FITTED:
        raise ValueError(f"The method {method} needs its weights.")
    choices = links.candidates[:, :, 0]
    weights = links.weights[:, :, 0]
    # Weights are at most 1, so this puts every right link above every wrong one.
    strength = weights.astype(np.float64) + (2 * is_right(passage, choices) if method == "oracle" else 0)
    winner = (strength.argmax(axis=0), np.arange(choices.shape[1]))
    return choices[winner], weights[winner]


def links_beside(passage: Passage, links: PassageLinks, no_attention: resolver.Resolver) -> Ints:
    """(BESIDE, mentions). The best head is the first."""
    by_words, _ = resolver.link(resolver.make_choices(WordCues(passage), None), no_attention)
    return np.vstack([by_words, baseline_links(passage), links.candidates[0, :, 0]])


def shared_errors(passage: Passage, links: PassageLinks) -> Ints:
    """(heads, heads): anaphors that both get wrong. The diagonal has each head's own errors."""
    wrong = (~is_right(passage, links.candidates[:, :, 0]) & is_anaphor(passage)).astype(np.int32)
    return wrong @ wrong.T
