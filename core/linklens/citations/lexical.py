"""Word-overlap scores against a paper's sentences. Each is fitted once, and then gives (queries, sentences)."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from linklens.arrays import Floats
from linklens.citations.ranker import Ranker
from linklens.corpora.papers.paper import Paper

Search = Callable[[Sequence[str]], Floats]
_K1 = 1.2
_B = 0.75


def _nothing(sentences: Sequence[str]) -> Search:
    return lambda queries: np.zeros((len(queries), len(sentences)))


def tfidf_cosine(sentences: Sequence[str], **options: Any) -> Search:
    vectorizer = TfidfVectorizer(**(options or {"stop_words": "english"}))
    try:
        by_term = vectorizer.fit_transform(sentences).T.tocsr()
    except ValueError:  # nothing but stop words
        return _nothing(sentences)
    return lambda queries: (vectorizer.transform(queries) @ by_term).toarray()


def bm25(sentences: Sequence[str], **options: Any) -> Search:
    """Each query term counts once. The idf is Lucene's, which is never negative."""
    vectorizer = CountVectorizer(**(options or {"stop_words": "english"}))
    try:
        counts = vectorizer.fit_transform(sentences).astype(np.float64).tocoo()
    except ValueError:
        return _nothing(sentences)
    lengths = np.bincount(counts.row, counts.data, minlength=len(sentences))
    containing = np.bincount(counts.col)
    idf = np.log1p((len(sentences) - containing + 0.5) / (containing + 0.5))
    damping = _K1 * (1 - _B + _B * lengths / lengths.mean())
    counts.data = idf[counts.col] * counts.data * (_K1 + 1) / (counts.data + damping[counts.row])
    by_term = counts.T.tocsr()
    return lambda queries: ((vectorizer.transform(queries) > 0) @ by_term).toarray()


class Tfidf(Ranker):
    def score(self, paper: Paper, citances: list[str]) -> Floats:
        return tfidf_cosine(paper.texts)(citances)


class Bm25(Ranker):
    def score(self, paper: Paper, citances: list[str]) -> Floats:
        return bm25(paper.texts)(citances)
