"""The paper's networks, in Keras on torch: h(d, r) = G(d)ᵀG(r), with one G over a bag of words."""

import os
from collections.abc import Sequence
from typing import Any, ClassVar

os.environ["KERAS_BACKEND"] = "torch"  # must precede the import; the default backend is not installed

import keras
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from linklens.arrays import Floats
from linklens.citations.ranker import Ranker, target_mask
from linklens.corpora.papers.paper import Paper
from linklens.corpora.public.scisumm import Topic

# Fixed beforehand, so that no topic has to be held back for early stopping.
EPOCHS = 15
LEARNING_RATE = 0.003
DROPOUT = 0.5


def triplet_loss(vectors: Any, mask: Floats) -> Any:
    """Mean of max(0, 1 − h(d, r⁺) + h(d, r⁻)). `vectors` has a topic's citances and then its sentences."""
    citance, target = np.nonzero(mask)
    similarity = vectors[citance] @ vectors[len(mask) :].T  # (targets, sentences)
    positive = similarity[np.arange(len(target)), target]
    negatives = keras.ops.convert_to_tensor(1 - mask[citance])
    return (keras.ops.relu(1 - positive[:, None] + similarity) * negatives).sum() / negatives.sum()


class Network(Ranker):
    trains_on = "set"
    seeds = 3
    widths: ClassVar[tuple[int, ...]]

    def fit(self, topics: Sequence[Topic], seed: int) -> None:
        keras.utils.set_random_seed(seed)
        self._words = CountVectorizer(stop_words="english", binary=True, min_df=2, dtype=np.float32)
        self._words.fit([text for topic in topics for text in (*topic.paper.texts, *topic.queries)])
        self.network = keras.Sequential([keras.Input((len(self._words.vocabulary_),))])
        for width in self.widths[:-1]:
            self.network.add(keras.layers.Dense(width, activation="relu"))
            self.network.add(keras.layers.Dropout(DROPOUT))
        # A rectified output can die to all zeros, and the ties would then pass the paper's own order off as learning.
        self.network.add(keras.layers.Dense(self.widths[-1]))
        optimizer = keras.optimizers.Adam(LEARNING_RATE)
        weights = self.network.trainable_weights
        batches = [(self._bags(topic.paper, topic.queries), target_mask(topic)) for topic in topics]
        generator = np.random.default_rng(seed)
        self.losses = np.zeros(EPOCHS)
        for epoch in range(EPOCHS):
            for index in generator.permutation(len(batches)):
                bags, mask = batches[index]
                loss = triplet_loss(self.network(bags, training=True), mask)
                self.network.zero_grad()
                loss.backward()
                optimizer.apply([weight.value.grad for weight in weights], weights)
                self.losses[epoch] += loss.item() / len(batches)

    def _bags(self, paper: Paper, citances: list[str]) -> Any:
        return keras.ops.convert_to_tensor(self._words.transform([*citances, *paper.texts]).toarray())

    def score(self, paper: Paper, citances: list[str]) -> Floats:
        vectors = self.network(self._bags(paper, citances), training=False).detach().cpu().numpy()
        return vectors[: len(citances)] @ vectors[len(citances) :].T


class Nn0(Network):
    widths = (60,)


class Nn1(Network):
    widths = (60, 500)


class Nn2(Network):
    widths = (60, 500, 300, 200, 100, 10)
