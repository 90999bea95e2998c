"""What has been scored on CL-SciSumm or on a user's set, which may be a part of the experiment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from linklens.arrays import Arrays
from linklens.citations.catalogue import CHANCE, RANKERS, THE_PAPERS_MODELS
from linklens.citations.task import POOLED
from linklens.corpora.public.scisumm import SETS, Topic
from linklens.errors import LinklensError, log
from linklens.store.citations import Ranking
from linklens.store.tasks import Task
from linklens.studies.citations.experiment import Results, browse, by_chance, with_pooled

# What the experiment scores on a user's set, unless it is told otherwise.
_USUAL = [
    name for name, entry in RANKERS.items() if not (entry.reads_attention or name in (*THE_PAPERS_MODELS, CHANCE))
]


@dataclass(frozen=True)
class Stored:
    by_set: Results  # the sets on which a ranker other than chance has been scored
    sets: list[str]  # all that there are

    @property
    def unscored(self) -> list[str]:
        """The usual rankers that are missing from some set."""
        return [name for name in _USUAL if not all(name in self.by_set.get(one, {}) for one in self.sets)]

    @property
    def results(self) -> Results:
        """With the sets pooled, where there are several and some ranker has been scored on them all."""
        if len(self.sets) == 1 or len(self.by_set) < len(self.sets):
            return self.by_set
        pooled = with_pooled(self.by_set)
        return pooled if pooled[POOLED].keys() - {CHANCE} else self.by_set


def stored(task: Task | None) -> Stored:
    by_set = {name: found for name, found in browse(task).items() if found.keys() - {CHANCE}}
    if task is None:
        return Stored(by_set, list(SETS))
    try:
        topics = task.topics()
    except LinklensError as error:
        log.warning(f"{error} The set's stored scores are shown all the same.")
        return Stored(by_set, list(by_set))
    name = task.name
    by_set = {set_name: _named(_with_chance(found, topics), name) for set_name, found in by_set.items()}
    return Stored(by_set, list(dict.fromkeys(topic.set for topic in topics)))


def _named(found: dict[str, Ranking], task: str) -> dict[str, Ranking]:
    """Captions give the set's name of today, not that of when it was scored."""
    return {name: replace(one, meta=one.meta.model_copy(update={"task": task})) for name, one in found.items()}


def _with_chance(found: dict[str, Ranking], topics: Sequence[Topic]) -> dict[str, Ranking]:
    """The experiment scores chance last, but no score can be judged without it."""
    if CHANCE in found:
        return found
    meta = next(iter(found.values())).meta
    judged = [_by_chance(topic) for topic in topics if topic.set == meta.set]
    measures, picks = (np.concatenate([one[part] for one in judged]) for part in ("measures", "picks"))
    unlearned = {"ranker": CHANCE, "file": None, "encoder": None, "reader": None}
    return found | {CHANCE: Ranking(meta.model_copy(update=unlearned), measures[None], picks)}


@lru_cache(maxsize=1024)
def _by_chance(topic: Topic) -> Arrays:
    return by_chance(topic)
