"""Training the weights that say whether a citance matches a paper, and measuring them on papers left out."""

import json
from itertools import compress
from pathlib import Path

import numpy as np

from linklens.arrays import Arrays, Bools, Floats
from linklens.citations.catalogue import DEFAULT_ENCODER
from linklens.citations.match import DOUBTFUL_BELOW, NO_MATCH_BELOW, Rarity, lexical_features, meaning_features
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
        "own_below_even_odds": float((matches[is_own] < DOUBTFUL_BELOW).mean()),
        "others_below_even_odds": float((matches[~is_own] < DOUBTFUL_BELOW).mean()),
        "calibration_error": float(np.abs(np.bincount(tenth, weights * (matches - is_own))).sum()),
    }


def _held_out_matches(topics: list[Topic], vectors: Arrays, is_own: Bools) -> dict[str, Floats]:
    """Each is (whole or opening, papers, citances).

    A paper is scored by weights and word counts that saw neither it nor its own citances. The other citances, which
    it should not match, are mostly of topics that those weights were trained on.
    """
    from scipy.special import expit

    matches: dict[str, Floats] = {}
    for fold in track(range(_FOLDS), "Measuring on papers left out", _FOLDS):
        held_papers = np.arange(len(topics)) % _FOLDS == fold
        rarity = Rarity.of(topic.paper.texts for topic in compress(topics, ~held_papers))
        for name, features in _features(topics, vectors, rarity).items():
            intercept, *slopes = _fit(features, is_own, used=_pairs_within(~held_papers, is_own))
            found = matches.setdefault(name, np.zeros(features.shape[:3]))
            found[:, held_papers] = expit(intercept + features[:, held_papers] @ slopes)
    return matches


def _pairs_within(papers: Bools, is_own: Bools) -> Bools:
    """(papers, citances): each of these papers with every citance of any of them."""
    return papers[:, None] & is_own[papers].any(axis=0)


def train_match(output: Path) -> dict[str, dict[str, float]]:
    topics, _ = load_topics()
    encoder, vectors = _vectors(topics)
    cited = np.repeat(np.arange(len(topics)), [len(topic.citances) for topic in topics])
    is_own = np.arange(len(topics))[:, None] == cited
    scored = _pairs_within(np.array([topic.set in SETS for topic in topics]), is_own)
    held_out = {}
    for name, (whole, opening) in _held_out_matches(topics, vectors, is_own).items():
        held_out[name] = _measured(whole[scored], is_own[scored])
        held_out[f"{name}, first {_OPENING_SENTENCES} sentences"] = _measured(opening[scored], is_own[scored])
    rarity = Rarity.of(topic.paper.texts for topic in topics)
    weights = {
        name: _fit(features, is_own, used=np.ones_like(is_own)).tolist()
        for name, features in _features(topics, vectors, rarity).items()
    }
    trained = {
        "encoder": encoder,
        "provenance": provenance("scikit-learn", "transformers").model_dump(),
        "held_out": held_out,
        "weights": weights,
        "rarity": vars(rarity),
    }
    write_atomically(output, json.dumps(trained).encode() + b"\n")
    return held_out
