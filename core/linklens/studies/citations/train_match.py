"""Training the weights that say whether a citance matches a paper, and measuring them on topics left out."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from linklens.arrays import Arrays, Bools, Floats
from linklens.citations.catalogue import DEFAULT_ENCODER
from linklens.citations.match import NO_MATCH_BELOW, Rarity, lexical_features, meaning_features
from linklens.citations.wording import without_markers
from linklens.corpora.public.scisumm import SETS, Topic, load_topics
from linklens.files import write_atomically
from linklens.keys import digest
from linklens.models import resolve
from linklens.progress import track
from linklens.store.schema import provenance
from linklens.store.tasks import data_key
from linklens.studies.citations.data import remembering

# Each paper is also shown cut to its opening, since people paste an abstract or an introduction too.
_OPENING_SENTENCES = 12
_FOLDS = 10


def _vectors(topics: list[Topic]) -> tuple[dict[str, str], Arrays]:
    from linklens.citations.encoder import Encoder, pooled

    encoder = Encoder(resolve(DEFAULT_ENCODER))

    def encode() -> Arrays:
        texts = {topic.id: topic.paper.texts for topic in topics}
        texts["citances"] = [without_markers(text) for topic in topics for text in topic.queries]
        return {name: pooled(encoder.token_states(one)) for name, one in track(texts.items(), "Encoding", len(texts))}

    return vars(encoder.ref), remembering()(digest("match", encoder.ref.revision, data_key(topics)), encode)


def _features(topics: list[Topic], vectors: Arrays, rarity: Rarity) -> dict[str, Floats]:
    """Every paper against every citance: (whole or opening, papers, citances, features)."""
    citances = [text for topic in topics for text in topic.queries]
    cuts = (None, _OPENING_SENTENCES)
    words = np.array([[lexical_features(t.paper.texts[:cut], citances, rarity) for t in topics] for cut in cuts])
    meaning = [[meaning_features(vectors["citances"] @ vectors[t.id][:cut].T) for t in topics] for cut in cuts]
    return {"words": words, "words and meaning": np.concatenate([words, meaning], axis=-1)}


def _fit(features: Floats, is_own: Bools, used: Bools) -> Floats:
    """The intercept, then the slopes. Own and other citances weigh the same in all, so the odds start even."""
    from sklearn.linear_model import LogisticRegression

    rows = np.concatenate(features[:, used])
    labels = np.tile(is_own[used], len(features))
    fitted = LogisticRegression(C=10, class_weight="balanced", solver="newton-cholesky").fit(rows, labels)
    return np.append(fitted.intercept_, fitted.coef_)


def _measured(matches: Floats, is_own: Bools) -> dict[str, float]:
    from sklearn.metrics import roc_auc_score

    weights = np.where(is_own, 1 / is_own.sum(), 1 / (~is_own).sum()) / 2
    tenth = np.minimum(matches * 10, 9).astype(int)
    return {
        "auc": roc_auc_score(is_own, matches),
        "own_below_threshold": float((matches[is_own] < NO_MATCH_BELOW).mean()),
        "others_below_threshold": float((matches[~is_own] < NO_MATCH_BELOW).mean()),
        "calibration_error": float(np.abs(np.bincount(tenth, weights * (matches - is_own))).sum()),
    }


def train_match(output: Path) -> dict[str, dict[str, float]]:
    """A paper is scored by weights and word counts that saw neither it nor its citances."""
    from scipy.special import expit

    topics, _ = load_topics()
    encoder, vectors = _vectors(topics)
    cited = np.repeat(np.arange(len(topics)), [len(topic.citances) for topic in topics])
    is_own = np.arange(len(topics))[:, None] == cited
    matches: dict[str, Floats] = {}
    for fold in track(range(_FOLDS), "Measuring on topics left out", _FOLDS):
        held = np.arange(len(topics)) % _FOLDS == fold
        rarity = Rarity.of(topic.paper.texts for topic, is_held in zip(topics, held, strict=True) if not is_held)
        for name, features in _features(topics, vectors, rarity).items():
            intercept, *slopes = _fit(features, is_own, ~held[:, None] & ~held[cited])
            matches.setdefault(name, np.zeros(features.shape[:3]))[:, held] = expit(
                intercept + features[:, held] @ slopes
            )
    in_sets = np.array([topic.set in SETS for topic in topics])
    scored = in_sets[:, None] & in_sets[cited]
    rarity = Rarity.of(topic.paper.texts for topic in topics)
    held_out = {
        name + part: _measured(one[scored], is_own[scored])
        for name, found in matches.items()
        for part, one in zip(("", f", first {_OPENING_SENTENCES} sentences"), found, strict=True)
    }
    every = np.ones_like(is_own)
    trained: dict[str, Any] = {
        "encoder": encoder,
        "provenance": provenance("scikit-learn", "transformers").model_dump(),
        "held_out": held_out,
        "weights": {
            name: _fit(one, is_own, every).tolist() for name, one in _features(topics, vectors, rarity).items()
        },
        "rarity": vars(rarity),
    }
    write_atomically(output, json.dumps(trained).encode() + b"\n")
    return held_out
