"""Several heads as one system."""

import numpy as np

from linklens.arrays import Floats, Ints
from linklens.coreference import learned
from linklens.coreference.anaphors import is_anaphor, is_right
from linklens.coreference.links import PassageLinks
from linklens.corpora.passage import Passage

METHODS = {
    "oracle": "oracle (an upper bound: it sees the answer)",
    "max": "max (the strongest link)",
    "learned": "learned (fitted on other text)",
}


def combined_links(method: str, passage: Passage, links: PassageLinks, coefficients: Floats) -> tuple[Ints, Floats]:
    """Each mention's antecedent and the link's weight. Of equally strong links, the earlier head's wins."""
    if method == "learned":
        anaphors = is_anaphor(passage)
        return learned.link(learned.make_pairs(links, anaphors), coefficients, anaphors)
    choices, weights = links.candidates[:, :, 0], links.weights[:, :, 0]
    # Weights are at most 1, so this puts every right link above every wrong one.
    strength = weights.astype(np.float64) + (2 * is_right(passage, choices) if method == "oracle" else 0)
    winner = (strength.argmax(axis=0), np.arange(choices.shape[1]))
    return choices[winner], weights[winner]


def shared_errors(passage: Passage, links: PassageLinks) -> Ints:
    """(heads, heads): anaphors that both get wrong. The diagonal has each head's own errors."""
    wrong = (~is_right(passage, links.candidates[:, :, 0]) & is_anaphor(passage)).astype(np.int32)
    return wrong @ wrong.T
