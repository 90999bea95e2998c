"""Training the weights that ship for `locate`."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from linklens.arrays import Floats
from linklens.citations.catalogue import DEFAULT_ENCODER, DEFAULT_READER, RANKERS, ranker_class
from linklens.corpora.public.scisumm import SETS, Topic, load_topics
from linklens.files import write_atomically
from linklens.models import resolve
from linklens.progress import track
from linklens.store.schema import provenance
from linklens.studies.citation_heads.reading import PaperReader
from linklens.studies.citations.data import remembering
from linklens.studies.citations.experiment import judge, training_topics

SHIPPED_RANKERS = ("fusion", "fusion-lexical", "rsvm-pair")


def train_shipped(output: Path) -> dict[str, Any]:
    """Fit on all 40 topics, and measure, leaving one topic out, what each part of `fusion` adds."""
    topics, _ = load_topics()
    ref = resolve(DEFAULT_ENCODER)
    rankers: dict[str, Any] = {
        name: ranker_class(name)(ref if RANKERS[name].model else None, remembering()) for name in SHIPPED_RANKERS
    }
    held_out = _measure_groups(rankers["fusion"], topics)
    for ranker in rankers.values():
        ranker.fit(topics, 0)
    trained = {
        "encoder": vars(ref),
        "topics": [topic.id for topic in topics],
        "provenance": provenance("scikit-learn", "transformers").model_dump(),
        "held_out_mrr": held_out,
        "weights": {name: ranker.weights for name, ranker in rankers.items()},
    }
    write_atomically(output, json.dumps(trained, indent=1).encode() + b"\n")
    return held_out


def train_attention(output: Path) -> None:
    """The heads and weights with which `locate` runs the two rankers that read attention."""
    topics, _ = load_topics()
    scored = [topic for topic in topics if topic.set in SETS]
    reader = PaperReader(resolve(DEFAULT_READER))
    encoder = resolve(DEFAULT_ENCODER)
    reader.read_all(scored)
    rankers: dict[str, Any] = {
        name: ranker_class(name)(encoder, remembering()) for name in ("attention", "fusion-attention")
    }
    for ranker in rankers.values():
        ranker.reader = reader.remembered
        ranker.fit(topics if ranker.trains_on == "all" else scored, 0)
    trained = {
        "reader": vars(reader.ref),
        "encoder": vars(encoder),
        "topics": [topic.id for topic in topics],
        "provenance": provenance("torch", "transformers", dtype=reader.model.dtype).model_dump(),
        "heads": {name: ranker.heads for name, ranker in rankers.items()},
        "weights": rankers["fusion-attention"].weights,
    }
    write_atomically(output, json.dumps(trained).encode() + b"\n")


def _measure_groups(fusion: Any, topics: list[Topic]) -> dict[str, list[float]]:
    from linklens.citations.features import GROUPS, as_if_alone, stacked

    scored = [topic for topic in topics if topic.set in SETS]
    judged: dict[str, list[Floats]] = {}
    work = [(group, topic) for group in [*GROUPS, ""] for topic in scored]
    for group, topic in track(work, "Measuring the parts of fusion", len(work)):
        fusion.left_out = group
        fusion.fit(training_topics(fusion, topic, topics), 0)
        scores = fusion.score(topic.paper, topic.queries)
        judged.setdefault(f"without {group}" if group else "whole", []).append(judge(topic, scores)["measures"])
        if not group:
            alone = stacked(as_if_alone(fusion.features(topic.paper, topic.queries)), list(fusion.weights))
            scores = alone @ np.array(list(fusion.weights.values()))
            judged.setdefault("one citance at a time", []).append(judge(topic, scores)["measures"])
    return {name: np.concatenate(measures)[..., 0].mean(axis=0).round(4).tolist() for name, measures in judged.items()}
