"""Whether a citance is about this paper at all. Rankers cannot say: their scores are shares of one paper."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import numpy as np

from linklens.arrays import Floats
from linklens.citations.wording import stems, without_markers

MATCH_FILE = Path(__file__).with_name("match.json")
NO_MATCH_BELOW = 0.2
DOUBTFUL_BELOW = 0.5  # even odds
WHAT_A_MATCH_IS = (
    "The match is the chance that a citance is about this paper and not another of its field, from even odds. "
    f"Below {DOUBTFUL_BELOW} it is doubtful, and below {NO_MATCH_BELOW} nothing matches. Being on topic does not show "
    "that the claim is true."
)
Status = Literal["on topic", "doubtful", "matches nothing", "not checked"]
DOUBTFUL: Status = "doubtful"
MATCHES_NOTHING: Status = "matches nothing"
NOTHING_MATCHES = "Nothing in this paper matches."
_CITANCES_AT_ONCE = 100


@dataclass(frozen=True)
class Rarity:
    """In how many papers each common stem occurs. Within one paper, nothing says that "paper" is a common word."""

    papers: int
    counts: dict[str, int]

    @classmethod
    def of(cls, papers: Iterable[Sequence[str]]) -> "Rarity":
        seen = [set(stems(" ".join(sentences))) for sentences in papers]
        counts = Counter(stem for one in seen for stem in one if stem.isalpha())
        return cls(len(seen), {stem: count for stem, count in sorted(counts.items()) if count > 2})

    def weight(self, stem: str) -> float:
        return math.log((self.papers + 2) / (self.counts.get(stem, 1) + 1))


def lexical_features(sentences: Sequence[str], citances: Sequence[str], rarity: Rarity) -> Floats:
    """(citances, features). A word that the paper lacks counts against the citance."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.preprocessing import normalize

    texts = [stems(without_markers(text)) or [""] for text in (*sentences, *citances)]
    vectorizer = CountVectorizer(analyzer=list, binary=True, dtype=np.float32)
    present = vectorizer.fit_transform(texts)
    weighted = present.multiply(np.array([rarity.weight(one) for one in vectorizer.get_feature_names_out()])).tocsr()
    of_paper = weighted[: len(sentences)]
    queries = weighted[len(sentences) :]
    counts = np.asarray(present[: len(sentences)].sum(axis=0)).ravel()
    unit = normalize(queries)
    by_term = normalize(of_paper).T
    whole = np.sqrt(counts) * of_paper.max(axis=0).toarray().ravel()
    blocks = range(0, len(citances), _CITANCES_AT_ONCE)
    pairs = {pair for text in texts[: len(sentences)] for pair in pairwise(text)}
    columns: list[Any] = [
        np.concatenate([(unit[n : n + _CITANCES_AT_ONCE] @ by_term).max(axis=1).toarray().ravel() for n in blocks]),
        unit @ (whole / max(np.linalg.norm(whole), 1e-9)),
        normalize(queries, "l1") @ (counts > 0),
        [sum(pair in pairs for pair in pairwise(text)) / len(text) for text in texts[len(sentences) :]],
    ]
    lengths = [np.log([len(text) for text in texts[len(sentences) :]]), np.full(len(citances), _log_size(sentences))]
    return np.column_stack([*np.sqrt(np.maximum(columns, 0)), *lengths])


def _log_size(sentences: Sequence[str]) -> float:
    """Kept to the range of the papers that were trained on."""
    return math.log(min(max(len(sentences), 8), 600))


def meaning_features(cosines: Floats) -> Floats:
    """From the encoder's (citances, sentences) cosines."""
    best = -np.sort(-cosines, axis=1)[:, :5]
    return np.column_stack([best[:, 0], best.mean(axis=1), cosines[:, :8].mean(axis=1), cosines.mean(axis=1)])


@cache
def _shipped() -> tuple[Rarity, dict[str, list[float]]]:
    trained = json.loads(MATCH_FILE.read_bytes())
    return Rarity(**trained["rarity"]), trained["weights"]


def match(sentences: Sequence[str], citances: Sequence[str], cosines: Floats | None) -> Floats:
    """From 0 to 1 for each citance. Without the encoder's cosines, from the words alone."""
    from scipy.special import expit

    rarity, weights = _shipped()
    features = [
        lexical_features(sentences, citances, rarity),
        *([] if cosines is None else [meaning_features(cosines)]),
    ]
    intercept, *slopes = weights["words" if cosines is None else "words and meaning"]
    return expit(intercept + np.hstack(features) @ slopes)


def status_of(match: float | None) -> Status:
    if match is None:
        return "not checked"
    return MATCHES_NOTHING if match < NO_MATCH_BELOW else DOUBTFUL if match < DOUBTFUL_BELOW else "on topic"


def is_unmatched(match: float | None) -> bool:
    return status_of(match) == MATCHES_NOTHING
