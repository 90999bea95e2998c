"""Every head of a decoder as a ranker of the sentences that a citance means."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from linklens import settings
from linklens.arrays import Floats, Ints
from linklens.citations.catalogue import DEFAULT_READER
from linklens.citations.xts import RANK_MEASURES, WIDTHS, chance, distance_to_target, order_of, reciprocal_ranks
from linklens.corpora.public.scisumm import Topic
from linklens.errors import require_at_least
from linklens.keys import digest
from linklens.models import ModelRef, canonical_name
from linklens.progress import track
from linklens.store.citation_heads import CitationHeads, CitationHeadsShelf, as_shades
from linklens.store.locks import at_work
from linklens.store.schema import CitationHeadsMeta, provenance
from linklens.studies.citation_heads.reading import READING_METHOD, PaperReader
from linklens.studies.citations.data import CitationData, TaskFolder, describe_topic
from linklens.studies.models import check_dtype, describe_model, pin
from linklens.studies.requests import Device, Dtype, Flag, Force, ModelName, Request, Revision, Scheduler

SHOWN_HEADS = 4


@dataclass(frozen=True, kw_only=True)
class CitationHeadsRequest(Request[None]):
    model: ModelName = DEFAULT_READER
    task: TaskFolder = None
    limit: Annotated[int | None, Flag("Only the first N cited papers.")] = None
    dtype: Dtype = None
    device: Device = None
    revision: Revision = None
    scheduler: Scheduler = None
    force: Force = False

    def perform(self) -> CitationHeads:
        check_dtype(self.dtype)
        require_at_least(self, limit=1)
        data = CitationData(self.task)
        stored = [
            one
            for one in ([] if self.force else current_citation_heads())
            if (one.meta.model.name, one.meta.limit) == (canonical_name(self.model), self.limit)
            and self.dtype in (None, one.meta.dtype)
            and bool(one.meta.task) == bool(data.task)
            and data.fits(one.meta.data)
        ]
        ref = pin(self.model, self.revision, [one.meta.model for one in stored])
        with at_work():
            return next((one for one in stored if one.meta.model.ref == ref), None) or self._compute(ref, data)

    def _compute(self, ref: ModelRef, data: CitationData) -> CitationHeads:
        reader = PaperReader(ref, self.dtype, self.device, self.scheduler, force=self.force)
        topics = data.scored[: self.limit]
        reader.read_all(topics)
        meta = CitationHeadsMeta(
            key=digest(READING_METHOD, vars(ref), reader.model.dtype, data.key, self.limit),
            model=describe_model(reader.model, self.revision),
            dtype=reader.model.dtype,
            method=READING_METHOD,
            task=data.task.name if data.task else None,
            data=data.key,
            limit=self.limit,
            topics=[describe_topic(topic) for topic in topics],
            provenance=provenance("torch", "transformers"),
        )
        result = _scored(meta, reader, topics)
        CitationHeadsShelf().save(result)
        return result


@dataclass(frozen=True, kw_only=True)
class ReadPaperRequest(Request[None]):
    """Every head's attention on one paper, where a result came with only its best heads'."""

    model: ModelRef
    dtype: str
    topic: str
    task: TaskFolder = None

    def perform(self) -> None:
        topics = [topic for topic in CitationData(self.task).topics if topic.id == self.topic]
        PaperReader(self.model, self.dtype).read_all(topics)


def current_citation_heads() -> list[CitationHeads]:
    found = [one for one in CitationHeadsShelf().all() if one.meta.method == READING_METHOD]
    return sorted(found, key=lambda one: settings.DTYPES.index(one.meta.dtype))


def _scored(meta: CitationHeadsMeta, reader: PaperReader, topics: Sequence[Topic]) -> CitationHeads:
    by_topic = np.array([_summed_ranks(reader, topic) for topic in track(topics, "Scoring", len(topics))])
    total = by_topic.sum(axis=0)
    citances = sum(len(topic.citances) for topic in topics)
    shown = order_of(total[:, 0])[:SHOWN_HEADS]
    return CitationHeads(
        meta,
        mrr=total / citances,
        held_out=_held_out_sum(by_topic) / citances,
        chance=_chance_mrr(topics),
        shown=shown,
        shades=np.hstack([_shades(reader, topic, shown) for topic in topics]),
    )


def _summed_ranks(reader: PaperReader, topic: Topic) -> Floats:
    """(heads, WIDTHS): reciprocal ranks, summed over the topic's citances."""
    attention = reader.attention(topic.paper, topic.queries)
    distances = np.array([distance_to_target(attention.shape[-1], citance.targets) for citance in topic.citances])
    return np.stack([reciprocal_ranks(attention, distances <= width).sum(axis=-1) for width in WIDTHS], axis=1)


def _held_out_sum(by_topic: Floats) -> Floats:
    """(WIDTHS,), from (topics, heads, WIDTHS): each topic is scored with the head that is best on the others."""
    if len(by_topic) < 2:
        return np.full(len(WIDTHS), np.nan)
    total = by_topic.sum(axis=0)
    scored = []
    for own in by_topic:
        best_on_others = (total - own).argmax(axis=0)
        scored.append(own[best_on_others, WIDTHS])
    return np.sum(scored, axis=0)


def _chance_mrr(topics: Sequence[Topic]) -> Floats:
    expected = [chance(citance.targets, len(topic.paper.sentences)) for topic in topics for citance in topic.citances]
    return np.mean(expected, axis=0)[:, RANK_MEASURES.index("mrr")]


def _shades(reader: PaperReader, topic: Topic, heads: Ints) -> Ints:
    """(heads, citances × sentences)."""
    attention = reader.attention(topic.paper, topic.queries)
    return as_shades(attention[heads]).reshape(len(heads), -1)
