"""Word-overlap scores between citances and a paper's sentences. Each returns (citances, sentences)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from linklens.arrays import Floats

_K1, _B = 1.2, 0.75


def tfidf_cosine(queries: Sequence[str], sentences: Sequence[str], **options: Any) -> Floats:
    vectorizer = TfidfVectorizer(**(options or {"stop_words": "english"}))
    try:
        documents = vectorizer.fit_transform(sentences)
    except ValueError:  # nothing but stop words
        return np.zeros((len(queries), len(sentences)))
    return (vectorizer.transform(queries) @ documents.T).toarray()


def bm25(queries: Sequence[str], sentences: Sequence[str], **options: Any) -> Floats:
    """Each query term counts once. The idf is Lucene's, which is never negative."""
    vectorizer = CountVectorizer(**(options or {"stop_words": "english"}))
    try:
        counts = vectorizer.fit_transform(sentences).astype(np.float64).tocoo()
    except ValueError:
        return np.zeros((len(queries), len(sentences)))
    lengths = np.bincount(counts.row, counts.data, minlength=len(sentences))
    containing = np.bincount(counts.col)
    idf = np.log1p((len(sentences) - containing + 0.5) / (containing + 0.5))
    damping = _K1 * (1 - _B + _B * lengths / lengths.mean())
    counts.data = idf[counts.col] * counts.data * (_K1 + 1) / (counts.data + damping[counts.row])
    return ((vectorizer.transform(queries) > 0) @ counts.T).toarray()
