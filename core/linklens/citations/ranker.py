"""What a ranker is and what it is given. The studies import this, so it needs nothing heavier than NumPy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np

from linklens.arrays import Arrays, Floats
from linklens.corpora.papers.paper import Paper
from linklens.corpora.public.scisumm import Topic
from linklens.models import ModelRef

# Given a key that names all the inputs and a computation, returns its arrays, from the disk if they are kept there.
Remember = Callable[[str, Callable[[], Arrays]], Arrays]


# A paper and its citances to a language model's (heads, citances, sentences) attention.
Reader = Callable[[Paper, list[str]], Floats]
# The topics that `fit` is given: the others of the scored topic's set, of any scored set, or all. Never the scored one.
TrainsOn = Literal["nothing", "set", "scored", "all"]


@dataclass(frozen=True)
class Trained:
    """What an earlier `fit` found."""

    weights: Mapping[str, float] = field(default_factory=dict)  # by feature
    heads: Sequence[int] = ()  # best first


def _forgetting(_key: str, compute: Callable[[], Arrays]) -> Arrays:
    return compute()


def _no_reader(_paper: Paper, _citances: list[str]) -> Floats:
    raise ValueError("This ranker reads a language model's attention, so its parts must have a reader.")


@dataclass(frozen=True, kw_only=True)
class Parts:
    """All that a ranker is given. Each takes what it needs."""

    model: ModelRef | None = None  # the catalogue's, pinned to a revision
    remember: Remember = _forgetting
    reader: Reader = _no_reader
    trained: Trained | None = None  # with this, the ranker is not fitted


class Ranker:
    """Subclass this, define `score` and perhaps `fit`, and add a line to the catalogue."""

    trains_on: ClassVar[TrainsOn] = "nothing"
    seeds: ClassVar[int] = 1

    def __init__(self, parts: Parts | None = None) -> None:
        """Load the model when it is first needed, not here."""
        self.parts = parts or Parts()
        self.model = self.parts.model
        self.remember = self.parts.remember
        self.trained = self.parts.trained or Trained()

    @property
    def needs_fitting(self) -> bool:
        return self.trains_on != "nothing" and self.parts.trained is None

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


def target_mask(topic: Topic) -> Floats:
    """(citances, sentences): 1 at the targets."""
    mask = np.zeros((len(topic.citances), len(topic.paper.sentences)), dtype=np.float32)
    for row, citance in zip(mask, topic.citances, strict=True):
        row[list(citance.targets)] = 1
    return mask
