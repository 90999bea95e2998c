"""The `learned` combination: a softmax over candidates, linear in features made from attention alone.

Labels are used to fit the coefficients. In linking they say only which mentions are anaphors, as for any head.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import TYPE_CHECKING

import numpy as np

from linklens.arrays import Bools, Floats, Ints
from linklens.coreference.features import Features
from linklens.coreference.links import NO_LINK, PassageLinks
from linklens.errors import LinklensError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SHORTLIST = 24
EXACT_MENTIONS = 1024  # in a passage with more, one of the features is approximate
_WALK_STEPS = 4
_RIDGE = 1e-4
_ITERATIONS = 25
# Keeps an anaphor whose antecedents all missed the shortlist from giving an infinite loss.
_PROBABILITY_FLOOR = 1e-3
# How far a mention commits to its likeliest entity before later mentions lean on it.
_COMMITMENT = 0.3


@dataclass(frozen=True)
class Coefficients:
    features: tuple[str, ...]
    values: Floats  # (features,)


@dataclass(frozen=True)
class Pairs:
    """Each anaphor with its shortlisted candidates, one row a pair, grouped by anaphor."""

    anaphor: Ints
    candidate: Ints
    features: Features

    def total(self, values: Floats, operation: np.ufunc = np.add) -> Floats:
        """For each pair, `values` reduced over all the pairs of its anaphor."""
        first = np.diff(self.anaphor, prepend=-1) > 0
        return operation.reduceat(values, np.flatnonzero(first))[first.cumsum() - 1]

    def probabilities(self, coefficients: Floats) -> Floats:
        logits = self.features.values @ coefficients.astype(np.float32)
        odds = np.exp(logits - self.total(logits, np.maximum))
        return odds / self.total(odds)


def _spread(candidates: Ints, values: Floats) -> "csr_array":
    """(mentions, kept) values as a sparse (mentions, mentions) table."""
    from scipy.sparse import csr_array

    mention, rank = np.nonzero(candidates != NO_LINK)
    entries = values[mention, rank].astype(np.float32), (mention, candidates[mention, rank])
    return csr_array(entries, shape=(len(candidates), len(candidates)))


def _shares(links: PassageLinks) -> Floats:
    return links.weights / np.maximum(links.weights.sum(axis=2, keepdims=True), 1e-30)


def make_pairs(links: PassageLinks, anaphors: Bools) -> Pairs:
    anaphor, candidate = most_attended(links, SHORTLIST)
    kept = anaphors[anaphor]
    return Pairs(anaphor[kept], candidate[kept], attention_features(links, anaphor[kept], candidate[kept]))


def most_attended(links: PassageLinks, most: int) -> tuple[Ints, Ints]:
    """Mentions in order, each with up to so many of the candidates that the heads together give most to."""
    votes = reduce(add, (_spread(*head) for head in zip(links.candidates, _shares(links) + 1e-6, strict=True))).tocoo()
    order = np.lexsort((votes.col, -votes.data, votes.row))
    anaphor = votes.row[order].astype(np.int64)
    candidate = votes.col[order].astype(np.int64)
    place = np.arange(len(order)) - np.searchsorted(anaphor, anaphor)
    return anaphor[place < most], candidate[place < most]


def attention_features(links: PassageLinks, anaphor: Ints, candidate: Ints) -> Features:
    """Of pairs that are grouped by anaphor. Heads are numbered by their place among those combined."""
    columns: dict[str, Floats] = {}
    for number, head in enumerate(zip(links.candidates, links.weights, _shares(links), strict=True), start=1):
        columns |= {f"head_{number}.{name}": one for name, one in _head_features(*head, anaphor, candidate).items()}
    return Features(tuple(columns), np.stack(list(columns.values()), axis=1))


def _head_features(
    candidates: Ints, weights: Floats, shares: Floats, anaphor: Ints, candidate: Ints
) -> dict[str, Floats]:
    from scipy.sparse import eye_array

    logs = np.log(weights + 1e-6)
    graph = _spread(candidates, shares)
    staying = graph + eye_array(len(candidates), dtype=np.float32, format="csr") / 2

    def at_pairs(table: "csr_array") -> Floats:
        if not len(anaphor):  # SciPy would answer with a sparse array
            return np.zeros(0, dtype=np.float32)
        table = table.tocsr()
        table.sum_duplicates()  # which sorts each row, so that a long one is searched and not read through
        return table[anaphor, candidate]

    return {
        "lead_over_weakest": at_pairs(_spread(candidates, logs - logs[:, -1:])) / 4,
        "share": at_pairs(graph),
        "root_share": np.sqrt(at_pairs(graph)),
        "root_weight": np.sqrt(at_pairs(_spread(candidates, weights))),
        "both_attend_to_the_same": np.sqrt((staying[anaphor] * staying[candidate]).sum(axis=1)),
        "two_steps_away": np.sqrt(at_pairs(graph @ graph)),
        "later_mentions_attend_to_both": np.sqrt(at_pairs(staying.T @ staying)),
        "walks_meet": _walks_meet(staying + graph.T, anaphor, candidate),
    }


def _walks_meet(steps: "csr_array", anaphor: Ints, candidate: Ints) -> Floats:
    """The cosine between where random walks from the two mentions end up.

    A few steps reach nearly every mention. So in a long passage far-apart mentions share a column, each with a sign
    of its own, which keeps cosines right on average and the work linear.
    """
    if not len(anaphor):
        return np.zeros(0, dtype=np.float32)
    mentions = steps.shape[0]
    steps = (steps / steps.sum(axis=1)[:, None]).tocsr()
    ends = np.zeros((mentions, min(mentions, EXACT_MENTIONS)), dtype=np.float32)
    ends[np.arange(mentions), np.arange(mentions) % EXACT_MENTIONS] = np.random.default_rng(0).choice([-1, 1], mentions)
    for _ in range(_WALK_STEPS):
        ends = steps @ ends
    ends /= np.maximum(np.linalg.norm(ends, axis=1, keepdims=True), 1e-30)
    starts = np.flatnonzero(np.diff(anaphor, prepend=-1))
    shortlists = np.split(candidate, starts[1:])
    return np.concatenate([ends[listed] @ ends[one] for one, listed in zip(anaphor[starts], shortlists, strict=True)])


def fit(examples: Sequence[tuple[Pairs, Ints]]) -> Coefficients:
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
    tables = [pairs.features.values for pairs, _ in labelled]
    gram = np.array([table.T @ table for table in tables], dtype=np.float64).sum(axis=0)
    gram /= sum(len(right) for _, right in labelled)
    whiten = np.linalg.inv(np.linalg.cholesky(gram + 1e-3 * np.eye(len(gram)))).T

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        coefficients = whiten @ point
        loss = _RIDGE * float(coefficients @ coefficients)
        gradient = 2 * _RIDGE * coefficients
        for pairs, right in labelled:
            probability = pairs.probabilities(coefficients)
            on_right = pairs.total(probability * right)
            floored = on_right + _PROBABILITY_FLOOR
            loss -= float(probability @ np.log(floored)) / anaphors  # an anaphor's probabilities sum to 1
            gradient += (probability * (on_right - right) / floored) @ pairs.features.values / anaphors
        return loss, whiten.T @ gradient

    best = minimize(
        loss_and_gradient, np.zeros(len(gram)), jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}
    )
    return Coefficients(labelled[0][0].features.names, whiten @ best.x)


def link(pairs: Pairs, coefficients: Coefficients, anaphors: Bools) -> tuple[Ints, Floats]:
    """Each anaphor's antecedent, and the probability of the entity that it joins.

    Left to right, probability is summed by entity before choosing, so five weak votes for one person outweigh one
    strong vote for another. The link then goes to that entity's likeliest mention.
    """
    mentions = len(anaphors)
    links = np.full(mentions, NO_LINK)
    confidence = np.zeros(mentions, dtype=np.float32)
    if not len(pairs.anaphor):
        return links, confidence
    in_order = pairs.features.in_their_order(coefficients.values, coefficients.features)
    probabilities = (pairs.probabilities(in_order) + 1e-9).astype(np.float32)
    first_mentions = np.flatnonzero(~anaphors)
    belief = np.zeros((mentions, len(first_mentions)), dtype=np.float32)  # (mentions, entities)
    entity = np.zeros(mentions, dtype=np.int64)
    entity[first_mentions] = np.arange(len(first_mentions))
    belief[first_mentions, entity[first_mentions]] = 1
    for mention in np.flatnonzero(anaphors):
        own = slice(*np.searchsorted(pairs.anaphor, [mention, mention + 1]))
        order = np.argsort(pairs.candidate[own])  # a tie goes to the earlier mention
        candidates = pairs.candidate[own][order]
        probability = probabilities[own][order]
        summed = probability @ belief[candidates]
        reachable = np.unique(entity[candidates])
        entity[mention] = reachable[summed[reachable].argmax()]
        links[mention] = candidates[(probability * (entity[candidates] == entity[mention])).argmax()]
        confidence[mention] = min(summed[entity[mention]], 1)
        belief[mention] = summed * (1 - _COMMITMENT)
        belief[mention, entity[mention]] += _COMMITMENT
    return links, confidence
