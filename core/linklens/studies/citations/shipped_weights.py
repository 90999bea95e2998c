"""The files of rankers' weights that ship with Linklens: written by the trainers, and read by `locate`."""

import json
from functools import cache
from pathlib import Path

from linklens.corpora.public.scisumm import Topic
from linklens.files import write_atomically
from linklens.keys import digest
from linklens.models import ModelRef
from linklens.store.schema import Provenance, Record

WEIGHTS_FILE = Path(__file__).parents[2] / "citations" / "weights.json"
ATTENTION_FILE = WEIGHTS_FILE.with_name("attention_weights.json")
_OPENING_SENTENCES = 5


def title_key(title: str) -> str:
    return digest("".join(filter(str.isalnum, title.casefold())))


class FusionWeights(Record):
    encoder: ModelRef
    topics: list[str]  # that they were trained on
    titles: list[str]  # of those, as `title_key` gives them
    provenance: Provenance
    held_out_mrr: dict[str, list[float]]
    weights: dict[str, dict[str, float]]  # by ranker, then by feature

    def has_seen(self, topic: Topic) -> bool:
        """By its id, or under another by its title."""
        opening = map(title_key, topic.paper.texts[:_OPENING_SENTENCES])
        return topic.id.upper() in self.topics or any(key in self.titles for key in opening)


class AttentionWeights(Record):
    reader: ModelRef
    encoder: ModelRef
    topics: list[str]
    provenance: Provenance
    heads: dict[str, list[int]]  # by ranker
    weights: dict[str, float]  # of fusion-attention


@cache
def shipped_fusion() -> FusionWeights:
    return FusionWeights.model_validate_json(WEIGHTS_FILE.read_bytes())


@cache
def shipped_attention() -> AttentionWeights:
    return AttentionWeights.model_validate_json(ATTENTION_FILE.read_bytes())


def shipped_encoder() -> ModelRef:
    return shipped_fusion().encoder


def save_weights(trained: Record, path: Path, indent: int | None = None) -> None:
    write_atomically(path, json.dumps(trained.model_dump(mode="json"), indent=indent).encode() + b"\n")
