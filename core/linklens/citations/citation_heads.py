"""Rankers made from a language model's attention: its best heads alone, and those heads among `fusion`'s features."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from linklens.arrays import Floats, Ints
from linklens.citations.features import stacked, standard
from linklens.citations.fusion import Fusion
from linklens.citations.ranker import Parts, Ranker, Trained, TrainsOn, target_mask
from linklens.citations.xts import order_of, reciprocal_ranks
from linklens.corpora.papers.paper import Paper
from linklens.corpora.public.scisumm import EXTRA, Topic

HEAD_COUNTS = (1, 2, 4, 8, 16, 32)
_SINGLE_HEADS = 8


class ReadsAttention(Ranker):
    """Keeps the model's heads in order, best first, as the topics that it was fitted on rank them."""

    trains_on: ClassVar[TrainsOn] = "scored"

    def __init__(self, parts: Parts | None = None) -> None:
        super().__init__(parts)
        self._sums: dict[str, Floats] = {}

    def sums_by_head(self, topics: Sequence[Topic]) -> Floats:
        """(topics, heads): reciprocal ranks at ±0, summed over a topic's citances."""
        for topic in topics:
            if topic.key not in self._sums:
                attention = self.parts.reader(topic.paper, topic.queries)
                self._sums[topic.key] = reciprocal_ranks(attention, target_mask(topic) > 0).sum(axis=-1)
        return np.array([self._sums[topic.key] for topic in topics])

    def running_sums(self, paper: Paper, citances: list[str], heads: Sequence[int] | Ints) -> Floats:
        """(heads, citances, sentences): the first head's standardised scores, the first two's added, and so on."""
        shares = self.parts.reader(paper, citances)[np.asarray(heads)]
        in_thousandths = shares * 1e3  # so that `standard`'s floor is far below them
        return standard(in_thousandths).cumsum(axis=0)


class Attention(ReadsAttention):
    def fit(self, topics: Sequence[Topic], seed: int) -> None:
        """The number of heads is the one that does best when each of these topics in turn is left out too."""
        sums = self.sums_by_head(topics)
        counts = np.array([count for count in HEAD_COUNTS if count <= sums.shape[1]])
        by_count = np.zeros(len(counts))
        for topic, own in zip(topics, sums, strict=True):
            scores = self.running_sums(topic.paper, topic.queries, order_of(sums.sum(axis=0) - own)[: counts[-1]])
            by_count += reciprocal_ranks(scores[counts - 1], target_mask(topic) > 0).sum(axis=-1)
        best_count = counts[by_count.argmax()]
        self.trained = Trained(heads=order_of(sums.sum(axis=0))[:best_count].tolist())

    def score(self, paper: Paper, citances: list[str]) -> Floats:
        return self.running_sums(paper, citances, self.trained.heads)[-1]


class FusionAttention(ReadsAttention, Fusion):
    """`fusion` is fitted first, on all its topics. Its score is then one feature beside the heads'."""

    trains_on = "all"

    def fit(self, topics: Sequence[Topic], seed: int, *, without: str = "") -> None:
        super().fit(topics, seed, without=without)
        of_fusion = self.trained.weights
        read = [topic for topic in topics if topic.set != EXTRA]
        heads = order_of(self.sums_by_head(read).sum(axis=0))[: HEAD_COUNTS[-1]].tolist()

        def features_of(topic: Topic) -> dict[str, Floats]:
            table = stacked(self.features(topic.paper, topic.queries), list(of_fusion))
            score = table @ np.array(list(of_fusion.values()), dtype=np.float32)
            return {"fusion": score} | self._of_heads(topic.paper, topic.queries, heads)

        described = [features_of(topic) for topic in read]
        names = list(described[0])
        solved = self.solve([stacked(one, names) for one in described], [target_mask(one) for one in read], seed)
        of_heads = dict(zip(names, solved.tolist(), strict=True))
        share = of_heads.pop("fusion")
        self.trained = Trained({name: share * weight for name, weight in of_fusion.items()} | of_heads, heads)

    def _of_heads(self, paper: Paper, citances: list[str], heads: Sequence[int]) -> dict[str, Floats]:
        sums = self.running_sums(paper, citances, heads)
        alone = np.diff(sums[:_SINGLE_HEADS], axis=0, prepend=0)
        features = {f"attention.head_{n}": np.arcsinh(scores) for n, scores in enumerate(alone, start=1)}
        for count in (count for count in (4, 16, 32) if count <= len(sums)):
            features[f"attention.best_{count}"] = standard(sums[count - 1])
            features[f"attention.log_rank_{count}"] = np.log1p(np.argsort(order_of(sums[count - 1]), axis=1))
        return {name: values.astype(np.float32) for name, values in features.items()}

    def blocks(self, paper: Paper, citances: list[str]) -> Iterator[tuple[slice, dict[str, Floats]]]:
        yield from super().blocks(paper, citances)
        yield slice(None), self._of_heads(paper, citances, self.trained.heads)
