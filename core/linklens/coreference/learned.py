"""The `learned` combination: a softmax over candidates, linear in features made from attention alone.

Labels are used to fit the coefficients. In linking they say only which mentions are anaphors, as for any head.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linklens.arrays import Bools, Floats, Ints
from linklens.coreference.links import NO_LINK, PassageLinks
from linklens.errors import LinklensError

FEATURES_PER_HEAD = 8
SHORTLIST = 24
_RIDGE = 1e-4
_ITERATIONS = 25
# Keeps an anaphor whose antecedents all missed the shortlist from giving an infinite loss.
_PROBABILITY_FLOOR = 1e-3
# How far a mention commits to its likeliest entity before later mentions lean on it.
_COMMITMENT = 0.3


@dataclass(frozen=True)
class Pairs:
    """Each anaphor with its shortlisted candidates, one row a pair, grouped by anaphor."""

    anaphor: Ints
    candidate: Ints
    features: Floats  # (pairs, heads * FEATURES_PER_HEAD)

    def total(self, values: Floats, operation: np.ufunc = np.add) -> Floats:
        """For each pair, `values` reduced over all the pairs of its anaphor."""
        first = np.diff(self.anaphor, prepend=-1) > 0
        return operation.reduceat(values, np.flatnonzero(first))[first.cumsum() - 1]

    def probabilities(self, coefficients: Floats) -> Floats:
        logits = self.features @ coefficients.astype(np.float32)
        odds = np.exp(logits - self.total(logits, np.maximum))
        return odds / self.total(odds)


def _spread(candidates: Ints, values: Floats) -> Floats:
    """(mentions, kept) values as a (mentions, mentions) table. NO_LINK lands in a spare last column."""
    table = np.zeros((len(candidates), len(candidates) + 1), dtype=np.float32)
    np.put_along_axis(table, candidates.astype(np.intp), values, axis=1)
    return table[:, :-1]


def make_pairs(links: PassageLinks, anaphors: Bools) -> Pairs:
    shares = links.weights / np.maximum(links.weights.sum(axis=2, keepdims=True), 1e-30)
    votes = np.sum([_spread(*head) for head in zip(links.candidates, shares + 1e-6, strict=True)], axis=0)
    shortlist = np.argsort(-votes, axis=1, kind="stable")[:, :SHORTLIST]
    anaphor, place = np.nonzero((np.take_along_axis(votes, shortlist, axis=1) > 0) & anaphors[:, None])
    candidate = shortlist[anaphor, place]
    columns = [
        column
        for head in zip(links.candidates, links.weights, shares, strict=True)
        for column in _head_features(*head, anaphor, candidate)
    ]
    return Pairs(anaphor, candidate, np.stack(columns, axis=1))


def _head_features(candidates: Ints, weights: Floats, shares: Floats, anaphor: Ints, candidate: Ints) -> list[Floats]:
    logs = np.log(weights + 1e-6)
    graph = _spread(candidates, shares)
    staying = graph + np.eye(len(graph), dtype=np.float32) / 2
    walk = staying + graph.T
    walk = np.linalg.matrix_power(walk / walk.sum(axis=1, keepdims=True), 4)
    walk /= np.linalg.norm(walk, axis=1, keepdims=True)
    pair = (anaphor, candidate)
    return [
        _spread(candidates, logs - logs[:, -1:])[pair] / 4,  # lead over the weakest candidate kept
        graph[pair],
        np.sqrt(graph[pair]),
        np.sqrt(_spread(candidates, weights)[pair]),
        np.sqrt((staying @ staying.T)[pair]),  # both attend to the same mentions
        np.sqrt((graph @ graph)[pair]),  # the candidate is two steps away
        np.sqrt((staying.T @ staying)[pair]),  # later mentions attend to both
        (walk @ walk.T)[pair],  # random walks from the two end up in the same places
    ]


def fit(examples: Sequence[tuple[Pairs, Ints]]) -> Floats:
    """Coefficients that maximise the probability of each anaphor's true antecedents together.

    An example is a passage's pairs and its mentions' entities.
    """
    from scipy.optimize import minimize

    labelled = [
        (pairs, entity[pairs.anaphor] == entity[pairs.candidate]) for pairs, entity in examples if len(pairs.anaphor)
    ]
    if not labelled:
        raise LinklensError("The other passages have no anaphor to learn from.")
    anaphors = sum(len(np.unique(pairs.anaphor)) for pairs, _ in labelled)
    # The features are strongly correlated; whitening them lets a few iterations converge.
    gram = np.array([pairs.features.T @ pairs.features for pairs, _ in labelled], dtype=np.float64).sum(axis=0)
    gram /= sum(len(right) for _, right in labelled)
    whiten = np.linalg.inv(np.linalg.cholesky(gram + 1e-3 * np.eye(len(gram)))).T

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        coefficients = whiten @ point
        loss, gradient = _RIDGE * float(coefficients @ coefficients), 2 * _RIDGE * coefficients
        for pairs, right in labelled:
            probability = pairs.probabilities(coefficients)
            on_right = pairs.total(probability * right)
            floored = on_right + _PROBABILITY_FLOOR
            loss -= float(probability @ np.log(floored)) / anaphors  # an anaphor's probabilities sum to 1
            gradient += (probability * (on_right - right) / floored) @ pairs.features / anaphors
        return loss, whiten.T @ gradient

    best = minimize(
        loss_and_gradient, np.zeros(len(gram)), jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}
    )
    return whiten @ best.x


def link(pairs: Pairs, coefficients: Floats, anaphors: Bools) -> tuple[Ints, Floats]:
    """Each anaphor's antecedent, and the probability of the entity that it joins.

    Left to right, probability is summed by entity before choosing, so five weak votes for one person outweigh one
    strong vote for another. The link then goes to that entity's likeliest mention.
    """
    mentions = len(anaphors)
    links, confidence = np.full(mentions, NO_LINK), np.zeros(mentions, dtype=np.float32)
    if not len(pairs.anaphor):
        return links, confidence
    probability = np.zeros((mentions, mentions), dtype=np.float32)
    probability[pairs.anaphor, pairs.candidate] = pairs.probabilities(coefficients) + 1e-9
    belief = np.eye(mentions, dtype=np.float32)[:, ~anaphors]  # (mentions, entities)
    entity = belief.argmax(axis=1)
    for mention in np.flatnonzero(anaphors):
        row = probability[mention]
        summed = row @ belief
        entity[mention] = np.where(np.bincount(entity[row > 0], minlength=len(summed)), summed, -1).argmax()
        links[mention] = (row * (entity == entity[mention])).argmax()
        confidence[mention] = min(summed[entity[mention]], 1)
        belief[mention] = summed * (1 - _COMMITMENT)
        belief[mention, entity[mention]] += _COMMITMENT
    return links, confidence
