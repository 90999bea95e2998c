"""Ranking SVMs: linear classifiers on the difference between a target's features and another sentence's."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from linklens.arrays import Floats, Ints
from linklens.citations.fusion import LinearRanker
from linklens.citations.ranker import Ranker, target_mask
from linklens.corpora.papers.paper import Paper
from linklens.corpora.public.scisumm import Topic

_SAMPLED_TRIPLETS = 0.1


def _triplets(mask: Floats) -> tuple[Ints, Ints, Ints]:
    """Every (citance, target, other sentence)."""
    citance, target = np.nonzero(mask)
    pair, other = np.nonzero(mask[citance] == 0)
    return citance[pair], target[pair], other


def _fit_differences(differences: Any, seed: int) -> Floats:
    """Every other row is negated, because a classifier needs two classes."""
    signs = np.resize([1.0, -1.0], differences.shape[0])
    svm = LinearSVC(fit_intercept=False, dual=False, tol=1e-3, random_state=seed)
    return svm.fit(sparse.diags_array(signs) @ differences, signs).coef_[0]


class PaperSvm(Ranker):
    """Features τ(d) − τ(r). The citance d cancels in every difference, so a paper's citances share one ranking."""

    trains_on = "set"

    def fit(self, topics: Sequence[Topic], seed: int) -> None:
        self._tfidf = TfidfVectorizer(stop_words="english")
        self._tfidf.fit([text for topic in topics for text in (*topic.paper.texts, *topic.queries)])
        differences = []
        for topic in topics:
            vectors = self._tfidf.transform(topic.paper.texts)
            _, target, other = _triplets(target_mask(topic))
            differences.append(vectors[other] - vectors[target])
        self._weights = _fit_differences(sparse.vstack(differences), seed)

    def score(self, paper: Paper, citances: list[str]) -> Floats:
        queries, sentences = (self._tfidf.transform(texts) @ self._weights for texts in (citances, paper.texts))
        return queries[:, None] - sentences


class PairSvm(LinearRanker):
    def solve(self, tables: list[Floats], targets: list[Floats], seed: int) -> Floats:
        generator = np.random.default_rng(seed)
        differences = []
        for table, mask in zip(tables, targets, strict=True):
            triplets = np.array(_triplets(mask))
            citance, target, other = triplets[:, generator.random(triplets.shape[1]) < _SAMPLED_TRIPLETS]
            differences.append(table[citance, target] - table[citance, other])
        return _fit_differences(np.concatenate(differences), seed)
