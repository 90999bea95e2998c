"""Every head of a decoder as a ranker of the sentences that a citance means."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from linklens import settings
from linklens.arrays import Floats
from linklens.citations.catalogue import DEFAULT_READER
from linklens.citations.xts import WIDTHS, chance, distance_to_target, order_of, reciprocal_ranks
from linklens.corpora.public.scisumm import Topic
from linklens.errors import require_at_least
from linklens.keys import digest
from linklens.models import ModelRef, canonical_name
from linklens.progress import track
from linklens.store.citation_heads import CitationHeads, as_shades, save_citation_heads, stored_citation_heads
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
        reader = PaperReader(ref, self.dtype, self.device, self.scheduler)
        model = reader.model
        topics = data.scored[: self.limit]
        reader.read_all(topics, force=self.force)
        sums = np.array([_sums(reader.attention(t.paper, t.queries), t) for t in track(topics, "Scoring", len(topics))])
        total = sums.sum(axis=0)
        citances = [(c.targets, len(t.paper.sentences)) for t in topics for c in t.citances]
        held_out = np.sum([own[(total - own).argmax(axis=0), WIDTHS] for own in sums], axis=0) / len(citances)
        shown = order_of(total[:, 0])[:SHOWN_HEADS]
        shades = [as_shades(reader.attention(t.paper, t.queries)[shown]).reshape(len(shown), -1) for t in topics]
        meta = CitationHeadsMeta(
            key=digest(READING_METHOD, vars(ref), model.dtype, data.key, self.limit),
            model=describe_model(model, self.revision),
            dtype=model.dtype,
            method=READING_METHOD,
            task=data.task.name if data.task else None,
            data=data.key,
            limit=self.limit,
            topics=[describe_topic(topic) for topic in topics],
            provenance=provenance("torch", "transformers"),
        )
        result = CitationHeads(
            meta,
            mrr=total / len(citances),
            held_out=held_out if len(topics) > 1 else held_out * np.nan,
            chance=np.mean([chance(*citance)[:, 0] for citance in citances], axis=0),
            shown=shown,
            shades=np.hstack(shades),
        )
        save_citation_heads(result)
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
    found = [one for one in stored_citation_heads() if one.meta.method == READING_METHOD]
    return sorted(found, key=lambda one: settings.DTYPES.index(one.meta.dtype))


def _sums(attention: Floats, topic: Topic) -> Floats:
    """(heads, WIDTHS): reciprocal ranks, summed over the topic's citances."""
    distances = np.array([distance_to_target(attention.shape[-1], citance.targets) for citance in topic.citances])
    return np.stack([reciprocal_ranks(attention, distances <= width).sum(axis=-1) for width in WIDTHS], axis=1)
