"""Finding the cited sentences in a user's own paper, and training the weights that ship for it."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from linklens.arrays import Floats
from linklens.citations.catalogue import CHANCE, RANKERS, ranker_class
from linklens.citations.encoder import DEFAULT_ENCODER, Encoder, meaning_scores
from linklens.citations.xts import order_of
from linklens.corpora.papers import Paper
from linklens.corpora.scisumm import SETS, Topic, load_topics
from linklens.errors import LinklensError, log
from linklens.files import write_atomically
from linklens.models import ModelRef, resolve
from linklens.progress import track
from linklens.store.runs import provenance
from linklens.studies.citations import chosen_names, judge, remembered_meaning, training_topics

if TYPE_CHECKING:
    from linklens.citations.ranker import Ranker

WEIGHTS_FILE = Path(__file__).parents[1] / "citations" / "weights.json"
FELL_BACK = "Using the lexical fusion instead, which is a little less accurate."
SHIPPED_RANKERS = ("fusion", "fusion-lexical", "rsvm-pair")


def locate(
    paper: Paper, citances: Sequence[str], *, top: int = 3, ranker: str = "fusion"
) -> tuple[list[list[dict[str, Any]]], str]:
    """Each citance's likeliest sentences, and the name of the ranker that was in fact used."""
    if top < 1:
        raise LinklensError(f"--top must be 1 or more, not {top}.")
    if not citances:
        raise LinklensError("There is no citance to locate.")
    for number, citance in enumerate(citances, start=1):
        if not citance.strip():
            raise LinklensError(f"Citance {number} is empty.")
    name = chosen_names([ranker], RANKERS, "ranker")[0]
    if name == CHANCE:
        scores: Floats = np.random.default_rng(0).random((len(citances), len(paper.sentences)))
    else:
        name, ready = _ready_ranker(name, paper)
        scores = ready.score(paper, list(citances))
    found = [
        [{"sid": paper.sentences[n].sid, "text": paper.texts[n], "score": float(row[n])} for n in order_of(row)[:top]]
        for row in _between_0_and_1(scores)
    ]
    return found, name


def _between_0_and_1(scores: Floats) -> Floats:
    """Probabilities and cosines stay as they are; other scores are stretched to the range of each citance's."""
    if scores.min() >= 0 and scores.max() <= 1:
        return scores
    low = scores.min(axis=1, keepdims=True)
    return (scores - low) / np.maximum(scores.max(axis=1, keepdims=True) - low, 1e-12)


def _ready_ranker(name: str, paper: Paper) -> tuple[str, "Ranker"]:
    shipped = json.loads(WEIGHTS_FILE.read_bytes())
    meaning = None
    if RANKERS[name].uses_encoder:
        encoder = Encoder(ModelRef(**shipped["encoder"]))
        try:
            encoder.load()
            meaning = partial(meaning_scores, encoder)
        except LinklensError as error:
            if name != "fusion":
                raise
            log.warning(f"{error} {FELL_BACK}")
            name = "fusion-lexical"
    ranker: Any = ranker_class(name)(meaning)
    if name in shipped["weights"]:
        ranker.weights = shipped["weights"][name]
    elif ranker.trains_on != "nothing":
        ranker.fit([topic for topic in load_topics()[0] if topic.id != paper.id], 0)
    return name, ranker


def train_shipped(output: Path) -> dict[str, Any]:
    """Fit on all 40 topics, and measure, leaving one topic out, what each part of `fusion` adds."""
    topics, _ = load_topics()
    ref = resolve(DEFAULT_ENCODER)
    rankers: dict[str, Any] = {
        name: ranker_class(name)(remembered_meaning(ref) if RANKERS[name].uses_encoder else None)
        for name in SHIPPED_RANKERS
    }
    parts = _measure_parts(rankers["fusion"], topics)
    for ranker in rankers.values():
        ranker.fit(topics, 0)
    trained = {
        "encoder": vars(ref),
        "topics": [topic.id for topic in topics],
        "provenance": provenance("scikit-learn", "transformers"),
        "held_out_mrr": parts,
        "weights": {name: ranker.weights for name, ranker in rankers.items()},
    }
    write_atomically(output, json.dumps(trained, indent=1).encode() + b"\n")
    return parts


def _measure_parts(fusion: Any, topics: list[Topic]) -> dict[str, list[float]]:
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
