"""Citation results: one file for each ranker and set, under citations/."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from linklens.arrays import Arrays, Floats, Ints
from linklens.citations.catalogue import DEFAULT_READER
from linklens.citations.statistics import Paired, mean_over_topics, paired
from linklens.citations.task import POOLED
from linklens.citations.xts import RANK_MEASURES, WIDTHS
from linklens.intervals import Estimate
from linklens.models import short_name
from linklens.store.layout import Layout
from linklens.store.schema import RankingMeta
from linklens.store.shelf import ResultShelf
from linklens.store.tasks import Task


@dataclass(frozen=True)
class Ranking:
    """One ranker on one set, or on several pooled."""

    meta: RankingMeta
    measures: Floats  # (seeds, citances, WIDTHS, RANK_MEASURES)
    picks: Ints  # (citances, 10): the first seed's top sentences, -1 where there are none

    @property
    def name(self) -> str:
        """Its id. One that reads another model than the usual one is named with it."""
        reader = self.meta.reader
        return self.meta.ranker + (
            "" if reader is None or reader.name == DEFAULT_READER else f" ({short_name(reader.name).replace(',', ';')})"
        )

    @property
    def first_scored(self) -> str:
        """When a ranker of this name was first stored, which new scores for it do not change."""
        return str(getattr(self.meta.provenance, "first_scored", self.meta.provenance.created))

    @property
    def sizes(self) -> Ints:
        return np.array([topic.citances for topic in self.meta.topics])

    @property
    def reciprocal_ranks(self) -> Floats:
        """(seeds, citances, WIDTHS)."""
        return self.measures[..., RANK_MEASURES.index("mrr")].astype(np.float64)

    def mean(self, measure: str = "mrr") -> Floats:
        """(WIDTHS,), over citances and seeds."""
        return self.by_seed(measure).mean(axis=0)

    def by_seed(self, measure: str = "mrr") -> Floats:
        return self.measures[..., RANK_MEASURES.index(measure)].mean(axis=1, dtype=np.float64)

    def mrr(self) -> Estimate:
        """(WIDTHS,)."""
        return mean_over_topics(self.reciprocal_ranks.mean(axis=0), self.sizes)

    def against(self, other: "Ranking", width: int) -> Paired:
        ours, theirs = (one.reciprocal_ranks.mean(axis=0)[:, width] for one in (self, other))
        return paired(ours, theirs, [topic.id for topic in self.meta.topics], self.sizes)


def pool(rankings: Sequence[Ranking]) -> Ranking:
    topics = [topic for one in rankings for topic in one.meta.topics]
    return Ranking(
        rankings[0].meta.model_copy(update={"set": POOLED, "topics": topics}),
        np.concatenate([one.measures for one in rankings], axis=1),
        np.concatenate([one.picks for one in rankings]),
    )


@dataclass(frozen=True)
class RankingShelf(ResultShelf[Ranking]):
    """On CL-SciSumm, or on a labelled set of the user's own."""

    task: Task | None = None
    layout = Layout(
        RankingMeta,
        axes={"measures": ("seed", "citance", "width", "rank measure"), "picks": ("citance", "rank")},
        labels={"width": tuple(map(str, WIDTHS)), "rank measure": RANK_MEASURES},
    )

    def place(self, key: str) -> str:
        return f"citations/{key}.npz"

    def roots(self) -> list[Path]:
        return [self.task.folder] if self.task else super().roots()

    def in_order(self, paths: Iterable[Path]) -> list[Path]:
        """Newest first."""
        return sorted(sorted(paths), key=lambda path: -path.stat().st_mtime_ns)

    def checked(self, meta: RankingMeta, arrays: Arrays, name: str) -> Ranking:
        self.layout.check_sizes(arrays, name, citance=sum(topic.citances for topic in meta.topics))
        return Ranking(meta, **arrays)

    def delete_ranker(self, name: str, *, keeping_file: str | None = None) -> None:
        """The user's own results of this name, except those scored from the file of that key."""
        for meta in (ranking.meta for ranking in self.all()):
            if meta.ranker == name and (keeping_file is None or meta.file_key != keeping_file):
                self.delete(meta.key)
