"""What a ranker is, and the three that need no training."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Literal

import numpy as np

from linklens.arrays import Arrays, Floats
from linklens.citations.lexical import bm25, tfidf_cosine
from linklens.corpora.papers.paper import Paper
from linklens.corpora.public.scisumm import Topic
from linklens.models import ModelRef

# Given a key that names all the inputs and a computation, returns its arrays, from the disk if they are kept there.
Remember = Callable[[str, Callable[[], Arrays]], Arrays]


# The topics that `fit` is given: the others of the scored topic's set, of any scored set, or all. Never the scored one.
TrainsOn = Literal["nothing", "set", "scored", "all"]


class Ranker:
    """Subclass this, define `score` and perhaps `fit`, and add a line to the catalogue."""

    trains_on: ClassVar[TrainsOn] = "nothing"
    seeds: ClassVar[int] = 1

    def __init__(self, model: ModelRef | None = None, remember: Remember = lambda _key, compute: compute()) -> None:
        """`model` is the catalogue's, pinned to a revision. Load it when it is first needed."""
        self.model = model
        self.remember = remember

    def load(self) -> None:
        """Load the model now. Raises LinklensError if that cannot be done."""

    def fit(self, topics: Sequence[Topic], seed: int) -> None:
        """Forget any earlier fit."""

    def score(self, paper: Paper, citances: list[str]) -> Floats:
        """(citances, sentences); higher is likelier."""
        raise NotImplementedError


class Position(Ranker):
    def score(self, paper: Paper, citances: list[str]) -> Floats:
        return np.tile(1 / (1 + np.arange(len(paper.sentences), dtype=np.float64)), (len(citances), 1))


class Tfidf(Ranker):
    def score(self, paper: Paper, citances: list[str]) -> Floats:
        return tfidf_cosine(paper.texts)(citances)


class Bm25(Ranker):
    def score(self, paper: Paper, citances: list[str]) -> Floats:
        return bm25(paper.texts)(citances)


def target_mask(topic: Topic) -> Floats:
    """(citances, sentences): 1 at the targets."""
    mask = np.zeros((len(topic.citances), len(topic.paper.sentences)), dtype=np.float32)
    for row, citance in zip(mask, topic.citances, strict=True):
        row[list(citance.targets)] = 1
    return mask
