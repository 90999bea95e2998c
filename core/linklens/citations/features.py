"""What the learned rankers know about a citance and a sentence. A name's prefix is its group."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from linklens.arrays import Arrays, Floats
from linklens.citations.lexical import bm25, tfidf_cosine
from linklens.citations.wording import marker_count, own_clauses, without_markers
from linklens.citations.xts import order_of
from linklens.corpora.papers import Paper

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


def _stems(text: str) -> list[str]:
    """Five letters of each word: a stemmer that needs no language and forgives the corpus's OCR."""
    return [word[:5] for word in re.findall(r"\w\w+", text.lower()) if word not in ENGLISH_STOP_WORDS]


def _stem_pairs(text: str) -> list[str]:
    return [" ".join(pair) for pair in pairwise(_stems(text))]


def _numbers(text: str) -> list[str]:
    return re.findall(r"\d+[.,]\d+|\d{2,}", text)


def _standard(scores: Floats) -> Floats:
    """Along each citance's row, since only the differences between sentences rank them."""
    return (scores - scores.mean(axis=-1, keepdims=True)) / (scores.std(axis=-1, keepdims=True) + 1e-6)


def _nearby(scores: Floats, offsets: Sequence[int]) -> Floats:
    padded = np.pad(scores, ((0, 0), (5, 5)))
    return np.mean([padded[:, 5 + offset : 5 + offset + scores.shape[1]] for offset in offsets], axis=0)


def pair_features(paper: Paper, citances: list[str], meaning: Arrays | None = None) -> dict[str, Floats]:
    """Each is (citances, sentences). `meaning` is the encoder's part; without it the features are lexical."""
    sentences = [without_markers(text) for text in paper.texts]
    queries, clauses = [without_markers(text) for text in citances], own_clauses(citances)
    front = " ".join(sentences[:6])
    letters = tfidf_cosine(
        [*queries, *clauses, sentences[0], front], sentences, analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True
    )
    stems = bm25([*queries, *clauses], sentences, analyzer=_stems)
    count = len(citances)
    matches = {
        "words.bm25": bm25(queries, sentences),
        "words.tfidf": tfidf_cosine(queries, sentences),
        "words.stems": stems[:count],
        "words.letters": letters[:count],
        "clause.stems": stems[count:],
        "clause.letters": letters[count:-2],
    }
    if meaning:
        matches |= {"meaning.cosine": meaning["cosine"], "meaning.tokens": meaning["tokens"]}
        matches |= {"clause.cosine": meaning["clause_cosine"], "clause.tokens": meaning["clause_tokens"]}
    features = {name: _standard(scores) for name, scores in matches.items()}
    match = np.mean([scores for name, scores in features.items() if not name.startswith("clause.")], axis=0)
    rank = np.argsort(order_of(match), axis=1)
    sharp = np.exp(match - match.max(axis=1, keepdims=True))
    features |= {
        "words.pairs": np.log1p(bm25(queries, sentences, analyzer=_stem_pairs)),
        "words.numbers": np.log1p(bm25(queries, sentences, analyzer=_numbers)),
        "words.log_rank": np.log1p(rank),
        "neighbours.previous": _nearby(match, [-1]),
        "neighbours.next": _nearby(match, [1]),
        "neighbours.around": _nearby(match, [-5, -4, -3, -2, 2, 3, 4, 5]),
        # Shrunk towards nothing when there are few other citances, so that one alone still ranks well.
        "consensus.mean": (match.sum(axis=0) - match) / (count + 2),
        "consensus.peak": np.sqrt(np.maximum(sharp.sum(axis=0) - sharp, 0) / (count + 2)),
        "style.like_title": np.minimum(_standard(letters[-2]), 4),
        "style.like_abstract": np.minimum(_standard(letters[-1]), 4),
        **_sentence_features(paper),
    }
    if meaning:
        features["meaning.central"] = _standard(meaning["central"])
    listed = np.log1p([marker_count(text) for text in citances])[:, None] - 1
    closeness = letters[:count].max(axis=1, keepdims=True) - 0.3
    for name in ("place.title", "place.log_position", "style.claims", "style.like_title"):
        features[f"generic.listed*{name}"] = listed * features[name]
        features[f"generic.close*{name}"] = closeness * features[name]
    features["generic.listed*match"], features["generic.close*match"] = listed * match, closeness * match
    return {name: np.broadcast_to(values, match.shape).astype(np.float32) for name, values in features.items()}


def _sentence_features(paper: Paper) -> dict[str, Floats]:
    texts, sections = paper.texts, [sentence.section for sentence in paper.sentences]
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
