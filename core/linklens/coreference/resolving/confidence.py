"""How sure to be of each mention: what counts as a mistake, the signs of one, and how well the two agree."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linklens import lexicon
from linklens.arrays import Bools, Floats, Ints
from linklens.coreference.features import Features
from linklens.coreference.links import NO_LINK
from linklens.coreference.metrics import ABSENT
from linklens.coreference.resolving.grouping import by_first_mention
from linklens.corpora.passage import Passage

_BINS = 10
_INHERITED = 0.8  # of the doubt about a mention's antecedent


@dataclass(frozen=True)
class Calibration:
    features: tuple[str, ...]
    weights: Floats

    def confidence(self, signs: Features) -> Floats:
        return 1 / (1 + np.exp(-signs.values @ signs.in_their_order(self.weights, self.features)))


def mostly(entity: Ints, labels: Ints) -> Ints:
    """For each mention, the commonest label in its entity. A tie goes to the first, and ABSENT is no label."""
    votes = Counter(pair for pair in zip(entity.tolist(), labels.tolist(), strict=True) if pair[1] != ABSENT)
    commonest = dict(pair for pair, _ in reversed(votes.most_common()))
    return np.array([commonest.get(one, ABSENT) for one in entity.tolist()], dtype=np.int64)


def _is_first(entity: Ints) -> Bools:
    return by_first_mention(entity) == np.arange(len(entity))


def is_mistake(entity: Ints, labels: Ints) -> Bools:
    """Its entity is mostly someone else, or it starts one although that someone has been mentioned."""
    return (mostly(entity, labels) != labels) | (_is_first(entity) & ~_is_first(labels))


def _log_odds(probability: Floats) -> Floats:
    kept = probability.clip(1e-3, 1 - 1e-3)
    return np.log(kept / (1 - kept))


def _shares(entity: Ints, keys: Sequence[object]) -> Floats:
    """Among the mentions of its entity that have a key, the share with another."""
    pairs = list(zip(entity.tolist(), keys, strict=True))
    alike = Counter(pair for pair in pairs if pair[1])
    keyed = Counter(one for one, key in pairs if key)
    return np.array([1 - alike[one, key] / keyed[one] if key else 0 for one, key in pairs])


def _is_new_name(passage: Passage, entity: Ints) -> Bools:
    """Its entity has names already, and none has a word of this one."""
    known: defaultdict[int, set[str]] = defaultdict(set)
    found = []
    for own, words in zip(entity.tolist(), map(lexicon.name_words, passage.strings), strict=True):
        found.append(bool(words and known[own]) and known[own].isdisjoint(words))
        known[own] |= words
    return np.array(found, dtype=bool)


def _handed_down(doubt: Floats, entity: Ints, antecedents: Ints) -> Floats:
    """The most of it among the mentions that each one's links lead through."""
    inherited = np.zeros(len(entity))
    for mention in np.flatnonzero((antecedents != NO_LINK) & (entity[antecedents] == entity)):
        inherited[mention] = max(_INHERITED * inherited[antecedents[mention]], doubt[antecedents[mention]])
    return inherited


def signs_of(passage: Passage, entity: Ints, antecedents: Ints, sure: Floats, is_moved: Bools) -> Features:
    """`sure` is the resolver's probability or, for what `is_moved` by the dialogue, that of its speaker."""
    doubt = _handed_down((1 - sure) * (antecedents != NO_LINK), entity, antecedents)
    is_new_name = _is_new_name(passage, entity)
    kinds = np.array([lexicon.mention_kind(string) for string in passage.strings])
    classes = [
        one if one in ("male", "female", "plural") else None for one in map(lexicon.agreement_class, passage.strings)
    ]
    sizes = np.bincount(entity)[entity]
    is_first = _is_first(entity)
    return Features.of(
        {
            "always": np.ones(len(entity)),
            "log_odds": _log_odds(sure),
            "is_first": is_first,
            "log_odds_of_a_first": _log_odds(sure) * is_first,
            "is_moved": is_moved,
            "log_odds_of_a_moved": _log_odds(sure) * is_moved,
            "doubt_of_antecedents": np.sqrt(doubt),
            "doubt_in_entity": np.sqrt(np.bincount(entity, 1 - sure)[entity].clip(0) / sizes),
            "size": np.log(sizes),
            "is_alone": sizes == 1,
            "place_in_passage": np.log1p(np.arange(len(entity))) * is_first / 4,
            "is_name": kinds == "name",
            "is_nominal": kinds == "nominal",
            "is_new_name": is_new_name,
            "follows_new_name": _handed_down(is_new_name.astype(float), entity, antecedents),
            "other_gender": _shares(entity, classes),
            "other_name": _shares(entity, [lexicon.name_words(string) for string in passage.strings]),
        }
    )


def fit_calibration(examples: Sequence[tuple[Features, Bools]]) -> Calibration:
    """An example is a passage's signs and mistakes, from a resolver that had not seen its book."""
    from sklearn.linear_model import LogisticRegression

    signs, mistakes = zip(*examples, strict=True)
    fitted = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    fitted.fit(np.vstack([one.values for one in signs]), ~np.concatenate(mistakes))
    return Calibration(signs[0].names, fitted.coef_[0].astype(np.float32))


def calibration_error(confidence: Floats, mistakes: Bools) -> float:
    """The mean gap between confidence and accuracy, over ten bins of equal width."""
    bins = np.minimum(confidence * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - ~mistakes)).sum() / len(mistakes))
