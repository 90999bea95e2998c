"""Scoring each topic with a ranker that has not seen it, in a number of fits that does not grow with the topics."""

from collections.abc import Sequence

from linklens.arrays import Floats
from linklens.citations.ranker import Ranker
from linklens.corpora.public.scisumm import EXTRA, Topic

FOLDS = 10
MAX_TOPICS = 500
MAX_PAIRS = 2_000_000  # of a citance and a sentence, whose features are all in memory during a fit


def training_topics(ranker: Ranker, scored: Topic, topics: Sequence[Topic]) -> list[Topic]:
    in_scope = {
        "nothing": [],
        "set": [topic for topic in topics if topic.set == scored.set],
        "scored": [topic for topic in topics if topic.set != EXTRA],
        "all": list(topics),
    }
    return [topic for topic in in_scope[ranker.trains_on] if topic.id != scored.id]


def size_complaint(topics: Sequence[Topic]) -> str:
    """Empty if a ranker may learn from so much."""
    pairs = sum(len(topic.citances) * len(topic.paper.sentences) for topic in topics)
    if len(topics) > MAX_TOPICS:
        return f"{len(topics):,} topics, over the limit of {MAX_TOPICS:,}"
    return f"{pairs:,} pairs of a citance and a sentence, over the limit of {MAX_PAIRS:,}" if pairs > MAX_PAIRS else ""


class Folds:
    """Topics are dealt into the folds set by set, so that no fold holds the whole of a set of several."""

    def __init__(self, ranker: Ranker, topics: Sequence[Topic]) -> None:
        self._ranker = ranker
        self._topics = topics
        self._fold = {topic.id: n % FOLDS for n, topic in enumerate(sorted(topics, key=lambda topic: topic.set))}
        self._scores: dict[tuple[str, int], Floats] = {}

    def scores(self, topic: Topic, seed: int) -> Floats:
        """One fit scores the rest of the fold too, and those scores wait here until they are asked for."""
        if (topic.id, seed) not in self._scores:
            fold = self._fold[topic.id]
            others = training_topics(self._ranker, topic, self._topics)
            self._ranker.fit([one for one in others if self._fold[one.id] != fold], seed)
            for one in (topic, *(one for one in others if self._fold[one.id] == fold)):
                self._scores[one.id, seed] = self._ranker.score(one.paper, one.queries)
        return self._scores.pop((topic.id, seed))
