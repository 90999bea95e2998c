"""Rankers with the weights that ship with Linklens, ready for papers that have no labels."""

from dataclasses import replace

from linklens.citations.catalogue import RANKERS, ranker_class
from linklens.citations.ranker import Parts, Ranker, Remember, Trained
from linklens.corpora.public.scisumm import load_topics
from linklens.errors import LinklensError, log
from linklens.models import ModelRef, resolve
from linklens.studies.citation_heads.reading import PaperReader
from linklens.studies.citations.shipped_weights import shipped_attention, shipped_encoder, shipped_fusion


def _pinned(model: str) -> ModelRef:
    """The shipped weights fit the revision that they were trained with."""
    return shipped_encoder() if model == shipped_encoder().name else resolve(model)


def _shipped_parts(name: str, remember: Remember) -> Parts:
    entry = RANKERS[name]
    parts = Parts(model=_pinned(entry.model) if entry.model else None, remember=remember)
    if entry.reads_attention:
        shipped = shipped_attention()
        trained = Trained(shipped.weights, shipped.heads[name])
        return replace(parts, reader=PaperReader(shipped.reader).attention, trained=trained)
    weights = shipped_fusion().weights.get(name)
    return replace(parts, trained=Trained(weights)) if weights else parts


def ready_ranker(name: str, paper_id: str | None, remember: Remember) -> tuple[str, Ranker]:
    """Its name is that of the ranker in fact used. One with no shipped weights is trained now, without this paper."""
    try:
        ranker = ranker_class(name)(_shipped_parts(name, remember))
        ranker.load()
    except LinklensError as error:
        if (fallback := RANKERS[name].fallback) is None:
            raise
        log.warning(f"{error} Using {fallback} instead, which is a little less accurate.")
        return ready_ranker(fallback, paper_id, remember)
    if ranker.needs_fitting:
        ranker.fit([topic for topic in load_topics()[0] if topic.id != paper_id], 0)
    return name, ranker
