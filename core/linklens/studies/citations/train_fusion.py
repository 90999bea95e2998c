"""Training the weights of the feature-based rankers that ship for `locate`."""

from pathlib import Path

import numpy as np

from linklens.arrays import Floats
from linklens.citations.catalogue import DEFAULT_ENCODER, RANKERS, ranker_class
from linklens.citations.ranker import Parts
from linklens.corpora.public.scisumm import SETS, Topic, load_topics
from linklens.models import ModelRef, resolve
from linklens.progress import track
from linklens.store.schema import provenance
from linklens.studies.citations.data import remembering
from linklens.studies.citations.experiment import judge
from linklens.studies.citations.folds import training_topics
from linklens.studies.citations.shipped_weights import FusionWeights, save_weights, title_key

SHIPPED_RANKERS = ("fusion", "fusion-lexical", "rsvm-pair")


def train_fusion(output: Path) -> dict[str, list[float]]:
    """Fit on all 40 topics, and measure, leaving one topic out, what each part of `fusion` adds."""
    topics, _ = load_topics()
    encoder = resolve(DEFAULT_ENCODER)
    weights = {}
    for name in SHIPPED_RANKERS:
        ranker = ranker_class(name)(Parts(model=encoder if RANKERS[name].model else None, remember=remembering()))
        ranker.fit(topics, 0)
        weights[name] = dict(ranker.trained.weights)
    trained = FusionWeights(
        encoder=encoder,
        topics=[topic.id for topic in topics],
        titles=[title_key(topic.paper.texts[0]) for topic in topics],
        provenance=provenance("scikit-learn", "transformers"),
        held_out_mrr=_measure_groups(encoder, topics),
        weights=weights,
    )
    save_weights(trained, output, indent=1)
    return trained.held_out_mrr


def _measure_groups(encoder: ModelRef, topics: list[Topic]) -> dict[str, list[float]]:
    from linklens.citations.features import GROUPS, as_if_alone, stacked
    from linklens.citations.fusion import Fusion

    fusion = Fusion(Parts(model=encoder, remember=remembering()))
    judged: dict[str, list[Floats]] = {}
    work = [(group, topic) for group in [*GROUPS, ""] for topic in topics if topic.set in SETS]
    for group, topic in track(work, "Measuring the parts of fusion", len(work)):
        fusion.fit(training_topics(fusion, topic, topics), 0, without=group)
        scores = fusion.score(topic.paper, topic.queries)
        judged.setdefault(f"without {group}" if group else "whole", []).append(judge(topic, scores)["measures"])
        if not group:
            weights = fusion.trained.weights
            alone = stacked(as_if_alone(fusion.features(topic.paper, topic.queries)), list(weights))
            scores = alone @ np.array(list(weights.values()))
            judged.setdefault("one citance at a time", []).append(judge(topic, scores)["measures"])
    return {name: np.concatenate(measures)[..., 0].mean(axis=0).round(4).tolist() for name, measures in judged.items()}
