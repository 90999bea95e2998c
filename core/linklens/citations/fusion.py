"""Our rankers: the encoder's cosine alone, and a softmax over a paper's sentences that mixes every cue."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from linklens.arrays import Floats
from linklens.citations.encoder import EncoderRanker
from linklens.citations.features import feature_blocks, pair_features, stacked
from linklens.citations.ranker import Parts, Trained, TrainsOn, target_mask
from linklens.corpora.papers.paper import Paper
from linklens.corpora.public.scisumm import Topic

_RIDGE = 0.01


class Embedding(EncoderRanker):
    def score(self, paper: Paper, citances: list[str]) -> Floats:
        return self.meaning(paper, citances)["raw_cosine"]


class LinearRanker(EncoderRanker):
    """A weighted sum of the pair features. Subclasses differ in how they fit the weights."""

    trains_on: ClassVar[TrainsOn] = "all"

    def __init__(self, parts: Parts | None = None) -> None:
        super().__init__(parts)
        self._features: dict[tuple[str, ...], dict[str, Floats]] = {}

    def features(self, paper: Paper, citances: list[str]) -> dict[str, Floats]:
        """Remembered, since leaving one topic out at a time asks for each of them many times."""
        key = (paper.key, *citances)
        if key not in self._features:
            self._features[key] = pair_features(paper, citances, self.meaning(paper, citances) or None)
        return self._features[key]

    def fit(self, topics: Sequence[Topic], seed: int, *, without: str = "") -> None:
        """`without` is a group of features to leave out."""
        described = [self.features(topic.paper, topic.queries) for topic in topics]
        names = [name for name in described[0] if name.partition(".")[0] != without]
        tables = [stacked(features, names) for features in described]
        spread = np.sqrt(np.mean([table.var(axis=1).mean(axis=0) for table in tables], axis=0)) + 1e-3
        weights = self.solve([table / spread for table in tables], [target_mask(topic) for topic in topics], seed)
        self.trained = Trained(dict(zip(names, (weights / spread).tolist(), strict=True)))

    def solve(self, tables: list[Floats], targets: list[Floats], seed: int) -> Floats:
        raise NotImplementedError

    def blocks(self, paper: Paper, citances: list[str]) -> Iterator[tuple[slice, dict[str, Floats]]]:
        return feature_blocks(paper, citances, self.meaning(paper, citances))

    def score(self, paper: Paper, citances: list[str]) -> Floats:
        weights = self.trained.weights
        scores = np.zeros((len(citances), len(paper.sentences)))
        for rows, features in self.blocks(paper, citances):
            for name in (name for name in features if name in weights):
                scores[rows] += np.float64(weights[name]) * features[name]
        return scores


class Fusion(LinearRanker):
    def solve(self, tables: list[Floats], targets: list[Floats], seed: int) -> Floats:
        """Maximises the probability of each citance's targets together, since MRR asks for only one of them."""
        citances = sum(len(table) for table in tables)

        def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
            loss = _RIDGE * float(weights @ weights)
            gradient = 2 * _RIDGE * weights
            for table, mask in zip(tables, targets, strict=True):
                probability = softmax(table @ weights.astype(np.float32), axis=1)
                on_target = (probability * mask).sum(axis=1, keepdims=True) + 1e-12
                loss -= float(np.log(on_target).sum()) / citances
                gradient += np.tensordot(probability * (1 - mask / on_target), table, axes=2) / citances
            return loss, gradient

        start = np.zeros(tables[0].shape[2])
        return minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 40}).x

    def score(self, paper: Paper, citances: list[str]) -> Floats:
        return softmax(super().score(paper, citances), axis=1)


class LexicalFusion(Fusion):
    """The catalogue gives it no encoder."""
