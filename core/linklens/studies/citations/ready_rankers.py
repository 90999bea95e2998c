"""Rankers with the weights that ship with Linklens, ready for papers that have no labels."""

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from linklens.citations.catalogue import RANKERS, ranker_class
from linklens.corpora.public.scisumm import load_topics
from linklens.errors import LinklensError, log
from linklens.models import ModelRef, resolve
from linklens.studies.citation_heads.reading import PaperReader

if TYPE_CHECKING:
    from linklens.citations.ranker import Ranker, Remember

WEIGHTS_FILE = Path(__file__).parents[2] / "citations" / "weights.json"
ATTENTION_FILE = WEIGHTS_FILE.with_name("attention_weights.json")


@cache
def shipped(path: Path = WEIGHTS_FILE) -> dict[str, Any]:
    return json.loads(path.read_bytes())


def shipped_encoder() -> ModelRef:
    return ModelRef(**shipped()["encoder"])


def _pinned(model: str) -> ModelRef:
    """The shipped weights fit the revision that they were trained with."""
    return shipped_encoder() if model == shipped_encoder().name else resolve(model)


def ready_ranker(name: str, paper_id: str | None, remember: "Remember") -> tuple[str, "Ranker"]:
    """Its name is that of the ranker in fact used. One with no shipped weights is trained now, without this paper."""
    entry = RANKERS[name]
    try:
        ranker: Any = ranker_class(name)(_pinned(entry.model) if entry.model else None, remember)
        ranker.load()
    except LinklensError as error:
        if entry.fallback is None:
            raise
        log.warning(f"{error} Using {entry.fallback} instead, which is a little less accurate.")
        return ready_ranker(entry.fallback, paper_id, remember)
    if entry.reads_attention:
        trained = shipped(ATTENTION_FILE)
        ranker.reader = PaperReader(ModelRef(**trained["reader"])).attention
        ranker.heads = trained["heads"][name]
        ranker.weights = trained["weights"]
    elif name in shipped()["weights"]:
        ranker.weights = shipped()["weights"][name]
    elif ranker.trains_on != "nothing":
        ranker.fit([topic for topic in load_topics()[0] if topic.id != paper_id], 0)
    return name, ranker
