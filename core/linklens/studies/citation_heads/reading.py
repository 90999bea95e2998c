"""A language model's attention from citances to a paper's sentences. Each paper is read once, and kept."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from linklens import settings
from linklens.arrays import Arrays, Floats
from linklens.citations.wording import without_markers
from linklens.corpora.papers.paper import Paper
from linklens.corpora.public.scisumm import Topic
from linklens.keys import digest
from linklens.models import ModelRef
from linklens.progress import track, working_on
from linklens.store.steps import Steps
from linklens.studies.models import open_model_for
from linklens.warning import warning_once_each

if TYPE_CHECKING:
    from linklens.attention.model import Model

# Raise this when the same paper and citances would get other attention.
READING_METHOD = 1
_JOB = "attention"
Texts = tuple[list[str], list[str]]  # a paper's sentences, and its citances without their markers


def _texts(paper: Paper, citances: Sequence[str]) -> Texts:
    return paper.texts, [without_markers(text) for text in citances]


def _key(ref: ModelRef, dtype: str, texts: Texts) -> str:
    return digest(READING_METHOD, ref.revision, dtype, *texts)


def kept_attention(ref: ModelRef, dtype: str, topic: Topic) -> Floats | None:
    """(heads, citances, sentences), if this machine has read the paper."""
    step = Steps(_JOB).find(_key(ref, dtype, _texts(topic.paper, topic.queries)))
    return step["attention"] if step else None


class PaperReader:
    def __init__(
        self,
        ref: ModelRef,
        dtype: str | None = None,
        device: str | None = None,
        scheduler: str | None = None,
        *,
        force: bool = False,
    ) -> None:
        self.ref = ref
        self._dtype = dtype
        self._device = device
        self._scheduler = scheduler
        self._steps = Steps(_JOB, force=force)
        self._in_memory: dict[tuple[str, ...], Floats] = {}

    @cached_property
    def model(self) -> "Model":
        model = open_model_for(self.ref, self._dtype, self._device, self._scheduler)
        model.require_decoder("it cannot read a paper once for all its citances")
        return model

    def read_all(self, topics: Sequence[Topic]) -> None:
        """With no precision asked for, one in which all these papers are read already will do."""
        papers = [_texts(topic.paper, topic.queries) for topic in topics]
        if not self._dtype:
            finished = (dtype for dtype in settings.DTYPES if self._has_read(papers, dtype))
            self.model.dtype = next(finished, self.model.dtype)
        with warning_once_each():
            pending = [texts for texts in papers if self._steps.find(self._key(texts)) is None]
        if not pending:
            return
        self._steps.prepare()
        for texts, attention, _ in track(self._read(pending), "Reading papers", len(pending)):
            self._steps.keep(self._key(texts), {"attention": attention})

    def attention(self, paper: Paper, citances: list[str]) -> Floats:
        """(heads, citances, sentences)."""
        texts = _texts(paper, citances)

        def read() -> Arrays:
            with working_on("Reading the paper"):
                [(_, attention, _)] = self._read([texts])
            return {"attention": attention}

        return self._steps.find_or_compute(self._key(texts), read)["attention"]

    def remembered(self, paper: Paper, citances: list[str]) -> Floats:
        """For rankers, which ask for every topic again whenever another is left out."""
        key = (paper.key, *citances)
        if key not in self._in_memory:
            self._in_memory[key] = self.attention(paper, citances)
        return self._in_memory[key]

    def _key(self, texts: Texts) -> str:
        return _key(self.ref, self.model.dtype, texts)

    def _has_read(self, papers: Sequence[Texts], dtype: str) -> bool:
        return all(self._steps.has(_key(self.ref, dtype, texts)) for texts in papers)

    def _read(self, papers: Sequence[Texts]) -> Iterator[tuple[Texts, Floats, str]]:
        """Each with its attention and the device that was used, as it is finished."""
        from linklens.attention.citation_heads import attention_to_sentences
        from linklens.attention.cluster import on_cluster

        model = self.model
        if self._scheduler:
            return on_cluster(self._scheduler, model, self._device, attention_to_sentences, papers)
        model.load()  # so that loading does not count towards the time left
        return ((texts, attention_to_sentences(model, texts), model.device) for texts in papers)
