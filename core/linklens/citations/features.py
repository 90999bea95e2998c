"""What the learned rankers know about a citance and a sentence. A name's prefix is its group."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from linklens.arrays import Arrays, Floats
from linklens.citations.lexical import bm25, tfidf_cosine
from linklens.citations.wording import marker_count, own_clauses, stems, without_markers
from linklens.citations.xts import order_of
from linklens.corpora.papers.paper import Paper

GROUPS = {
    "words": "word and character overlap, with citation markers removed",
    "clause": "the clause around this paper's marker",
    "meaning": "sentence and token vectors",
    "neighbours": "the match of nearby sentences",
    "consensus": "the match of the paper's other citances",
    "place": "position and section",
    "style": "length and wording of the sentence",
    "generic": "a vague or list-like citance, crossed with how central the sentence is",
}
_CELLS_AT_ONCE = 100_000
_SECTIONS = {
    "abstract": "abstract",
    "introduction": "introduc",
    "conclusion": "conclu|summary|discussion",
    "related": "related|previous|prior|background",
    "results": "experiment|result|evaluat",
    "back": "acknowledg|references|bibliograph",
}
_CUES = {
    "claims": r"\b(we|paper)\b.{0,40}\b(propos|present|introduc|describ|develop|show|report|investigat|explor)",
    "this_paper": r"\b(this|our) (paper|work|article|study|approach|method|model|system|algorithm)",
    "we": r"\b(we|our)\b",
    "pointer": r"\b(section|table|figure|fig)\b",
    "example": r"\bfor (example|instance)\b|\be\.g\b",
    "future": r"\b(future|plan to|would|could|might)\b",
    "result": r"\d ?%|\b(outperform|improve|achiev)",
}


def _stem_pairs(text: str) -> list[str]:
    return [" ".join(pair) for pair in pairwise(stems(text))]


def _numbers(text: str) -> list[str]:
    return re.findall(r"\d+[.,]\d+|\d{2,}", text)


def standard(scores: Floats) -> Floats:
    """Along each citance's row, since only the differences between sentences rank them."""
    return (scores - scores.mean(axis=-1, keepdims=True)) / (scores.std(axis=-1, keepdims=True) + 1e-6)


def _nearby(scores: Floats, offsets: Sequence[int]) -> Floats:
    padded = np.pad(scores, ((0, 0), (5, 5)))
    return np.mean([padded[:, 5 + offset : 5 + offset + scores.shape[1]] for offset in offsets], axis=0)


class _PaperFeatures:
    """What is fitted on a paper once, however many citances it has."""

    def __init__(self, paper: Paper) -> None:
        sentences = [without_markers(text) for text in paper.texts]
        self._letters = tfidf_cosine(sentences, analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
        self._bm25 = bm25(sentences)
        self._tfidf = tfidf_cosine(sentences)
        self._stems, self._pairs, self._numbers = (
            bm25(sentences, analyzer=one) for one in (stems, _stem_pairs, _numbers)
        )
        like_title, like_abstract = np.minimum(standard(self._letters([sentences[0], " ".join(sentences[:6])])), 4)
        self._own = {"style.like_title": like_title, "style.like_abstract": like_abstract, **_sentence_features(paper)}

    def of(self, citances: list[str], clauses: list[str], meaning: Arrays) -> tuple[dict[str, Floats], Floats]:
        """All but the consensus, and the plain match that the consensus is made from."""
        queries = [without_markers(text) for text in citances]
        matches = {
            "words.bm25": self._bm25(queries),
            "words.tfidf": self._tfidf(queries),
            "words.stems": self._stems(queries),
            "words.letters": self._letters(queries),
            "clause.stems": self._stems(clauses),
            "clause.letters": self._letters(clauses),
        }
        if meaning:
            matches |= {"meaning.cosine": meaning["cosine"], "meaning.tokens": meaning["tokens"]}
            matches |= {"clause.cosine": meaning["clause_cosine"], "clause.tokens": meaning["clause_tokens"]}
        features = {name: standard(scores) for name, scores in matches.items()}
        match = np.mean([scores for name, scores in features.items() if not name.startswith("clause.")], axis=0)
        features |= {
            "words.pairs": np.log1p(self._pairs(queries)),
            "words.numbers": np.log1p(self._numbers(queries)),
            "words.log_rank": np.log1p(np.argsort(order_of(match), axis=1)),
            "neighbours.previous": _nearby(match, [-1]),
            "neighbours.next": _nearby(match, [1]),
            "neighbours.around": _nearby(match, [-5, -4, -3, -2, 2, 3, 4, 5]),
            **self._own,
        }
        if meaning:
            features["meaning.central"] = standard(meaning["central"])
        listed = np.log1p([marker_count(text) for text in citances])[:, None] - 1
        closeness = matches["words.letters"].max(axis=1, keepdims=True) - 0.3
        for name in ("place.title", "place.log_position", "style.claims", "style.like_title"):
            features[f"generic.listed*{name}"] = listed * features[name]
            features[f"generic.close*{name}"] = closeness * features[name]
        features["generic.listed*match"] = listed * match
        features["generic.close*match"] = closeness * match
        return {name: np.broadcast_to(one.astype(np.float32), match.shape) for name, one in features.items()}, match


def feature_blocks(paper: Paper, citances: list[str], meaning: Arrays) -> Iterator[tuple[slice, dict[str, Floats]]]:
    """Some features of some citances at a time, each (those citances, sentences), until all have been given.

    `meaning` is the encoder's part; where it is empty the features are lexical.
    """
    of_paper = _PaperFeatures(paper)
    clauses = own_clauses(citances)
    count = len(citances)
    step = max(_CELLS_AT_ONCE // len(paper.sentences), 1)
    blocks = [slice(start, start + step) for start in range(0, count, step)]
    match = np.empty((count, len(paper.sentences)))
    for rows in blocks:
        own_meaning = {name: scores[rows] if scores.ndim == 2 else scores for name, scores in meaning.items()}
        features, match[rows] = of_paper.of(citances[rows], clauses[rows], own_meaning)
        yield rows, features
    total = match.sum(axis=0)
    total_sharp = np.sum([_sharp(match[rows]).sum(axis=0) for rows in blocks], axis=0)
    for rows in blocks:
        # Shrunk towards nothing when there are few other citances, so that one alone still ranks well.
        mean = (total - match[rows]) / (count + 2)
        peak = np.sqrt(np.maximum(total_sharp - _sharp(match[rows]), 0) / (count + 2))
        yield rows, {"consensus.mean": mean.astype(np.float32), "consensus.peak": peak.astype(np.float32)}


def _sharp(match: Floats) -> Floats:
    return np.exp(match - match.max(axis=1, keepdims=True))


def pair_features(paper: Paper, citances: list[str], meaning: Arrays | None = None) -> dict[str, Floats]:
    """All of them at once, for training. Each is (citances, sentences)."""
    parts: dict[str, list[Floats]] = {}
    for _, features in feature_blocks(paper, citances, meaning or {}):
        for name, values in features.items():
            parts.setdefault(name, []).append(values)
    return {name: np.concatenate(blocks) for name, blocks in parts.items()}


def _sentence_features(paper: Paper) -> dict[str, Floats]:
    texts = paper.texts
    sections = [sentence.section for sentence in paper.sentences]
    position = np.arange(len(texts))
    words = np.array([len(text.split()) for text in texts])
    starts = np.array([index == 0 or sections[index - 1] != section for index, section in enumerate(sections)])

    def found(pattern: str, where: list[str]) -> Floats:
        return np.array([bool(re.search(pattern, text, re.IGNORECASE)) for text in where], dtype=np.float64)

    return {
        "place.title": ((position == 0) & (not sections[0])).astype(np.float64),
        "place.position": position / len(texts),
        "place.log_position": np.log1p(position) - 4,
        "place.into_section": np.log1p(position - np.maximum.accumulate(position * starts)),
        **{f"place.{name}": found(pattern, sections) for name, pattern in _SECTIONS.items()},
        "style.length": np.log1p(np.minimum(words, 40)),
        "style.too_long": np.log1p(np.maximum(words - 45, 0)),
        "style.letters": np.array([len(re.findall(r"[^\W\d]| ", text)) / max(len(text), 1) for text in texts]),
        "style.cites": np.log1p([marker_count(text) for text in texts]),
        **{f"style.{name}": found(pattern, texts) for name, pattern in _CUES.items()},
    }


def stacked(features: Mapping[str, Floats], names: Sequence[str]) -> Floats:
    """(citances, sentences, names)."""
    return np.stack([features[name] for name in names], axis=-1)


def as_if_alone(features: Mapping[str, Floats]) -> dict[str, Floats]:
    """What `pair_features` would give if each citance came by itself: no consensus, and no clause picked out."""
    alone = dict(features)
    for name in features:
        group, _, cue = name.partition(".")
        if group == "consensus":
            alone[name] = np.zeros_like(features[name])
        elif group == "clause":
            alone[name] = features[f"words.{cue}" if f"words.{cue}" in features else f"meaning.{cue}"]
    return alone
