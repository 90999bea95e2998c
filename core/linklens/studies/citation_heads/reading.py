"""A language model's attention from citances to a paper's sentences. Each paper is read once, and kept."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from linklens import settings
from linklens.arrays import Floats
from linklens.citations.wording import without_markers
from linklens.corpora.papers.paper import Paper
from linklens.corpora.public.scisumm import Topic
from linklens.errors import DamagedFileError, log
from linklens.files import pack, prepare_folder, unpack, write_atomically
from linklens.keys import digest
from linklens.models import ModelRef
from linklens.progress import track
from linklens.studies.models import open_model_for

if TYPE_CHECKING:
    from linklens.attention.model import Model

# Raise this when the same paper and citances would get other attention.
READING_METHOD = 1

Texts = tuple[list[str], list[str]]  # a paper's sentences, and its citances without their markers


def _texts(paper: Paper, citances: Sequence[str]) -> Texts:
    return paper.texts, [without_markers(text) for text in citances]


def _path(ref: ModelRef, dtype: str, texts: Texts) -> Path:
    return settings.steps_dir() / "attention" / f"{digest(READING_METHOD, ref.revision, dtype, *texts)}.npz"


def kept_attention(ref: ModelRef, dtype: str, topic: Topic) -> Floats | None:
    """(heads, citances, sentences), if this machine has read the paper."""
    return _load(_path(ref, dtype, _texts(topic.paper, topic.queries)))


def _load(path: Path) -> Floats | None:
    try:
        return unpack(path, only=["attention"])[1]["attention"] if path.is_file() else None
    except DamagedFileError as error:
        log.warning(f"{error} It will be computed again.")
        return None


class PaperReader:
    def __init__(
        self, ref: ModelRef, dtype: str | None = None, device: str | None = None, scheduler: str | None = None
    ) -> None:
        self.ref = ref
        self._dtype = dtype
        self._device = device
        self._scheduler = scheduler
        self._read: dict[tuple[str, ...], Floats] = {}

    @cached_property
    def model(self) -> "Model":
        model = open_model_for(self.ref, self._dtype, self._device, self._scheduler)
        model.require_decoder("it cannot read a paper once for all its citances")
        return model

    def read_all(self, topics: Sequence[Topic], *, force: bool = False) -> None:
        """With no precision asked for, one in which all these papers are read already will do."""
        texts = [_texts(topic.paper, topic.queries) for topic in topics]
        if not self._dtype and not force:
            done = (one for one in settings.DTYPES if all(_path(self.ref, one, text).is_file() for text in texts))
            self.model.dtype = next(done, self.model.dtype)
        self._compute([one for one in texts if force or _load(_path(self.ref, self.model.dtype, one)) is None])

    def _compute(self, pending: Sequence[Texts]) -> None:
        from linklens.attention.citation_heads import attention_to_sentences
        from linklens.attention.cluster import on_cluster

        if not pending:
            return
        model = self.model
        prepare_folder(_path(self.ref, model.dtype, pending[0]).parent)
        if self._scheduler:
            results = on_cluster(self._scheduler, model, self._device, attention_to_sentences, pending)
        else:
            model.load()
            results = ((texts, attention_to_sentences(model, texts), model.device) for texts in pending)
        for texts, attention, _ in track(results, "Reading papers", len(pending)):
            write_atomically(_path(self.ref, model.dtype, texts), pack({}, {"attention": attention}))

    def attention(self, paper: Paper, citances: list[str]) -> Floats:
        """(heads, citances, sentences)."""
        texts = _texts(paper, citances)
        path = _path(self.ref, self.model.dtype, texts)
        if (found := _load(path)) is None:
            self._compute([texts])
            return unpack(path)[1]["attention"]
        return found

    def remembered(self, paper: Paper, citances: list[str]) -> Floats:
        """For rankers, which ask for every topic again whenever another is left out."""
        if (key := (paper.key, *citances)) not in self._read:
            self._read[key] = self.attention(paper, citances)
        return self._read[key]
