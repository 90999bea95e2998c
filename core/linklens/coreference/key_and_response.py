"""Scoring one file of clusters against another, whose mentions may differ."""

import re
from typing import Any

import numpy as np

from linklens.coreference.metrics import ABSENT, COUNTS, LINK_ROWS, cluster_counts, conll_f1, f1, precision_recall
from linklens.corpora.passage import Corpus, Passage
from linklens.errors import LinklensError, log


def score_corpora(key: Corpus, response: Corpus) -> dict[str, Any]:
    counts = np.zeros(len(COUNTS))
    for key_passage, response_passage in _pair_documents(key, response):
        if key_passage and response_passage and _letters(key_passage) != _letters(response_passage):
            raise LinklensError(
                f"The document {key_passage.id!r} has different text in {key.name} and {response.name}, "
                "so their spans cannot be compared."
            )
        sides = [_entities_by_span(passage) for passage in (key_passage, response_passage)]
        spans = list(sides[0] | sides[1])
        counts[LINK_ROWS:] += cluster_counts(
            *(np.array([side.get(span, ABSENT) for span in spans], dtype=np.int64) for side in sides)
        )
    result: dict[str, Any] = {}
    for metric in ("muc", "b3", "ceafe"):
        precision, recall = precision_recall(counts, metric)
        result[metric] = {"precision": float(precision), "recall": float(recall), "f1": float(f1(counts, metric))}
    return result | {"conll_f1": float(conll_f1(counts))}


def _pair_documents(key: Corpus, response: Corpus) -> list[tuple[Passage | None, Passage | None]]:
    if len(key.passages) == len(response.passages) == 1:
        return [(key.passages[0], response.passages[0])]
    # A CoNLL file cannot hold a space or # in a document's name.
    keys, responses = ({re.sub(r"[\s#]", "_", p.id): p for p in corpus.passages} for corpus in (key, response))
    if not keys.keys() & responses.keys():
        raise LinklensError(
            f"{key.name} and {response.name} share no document name: "
            f"{next(iter(keys))!r} against {next(iter(responses))!r}."
        )
    for name in sorted(keys.keys() ^ responses.keys()):
        absent_from = response if name in keys else key
        log.warning(f"The document {name!r} is not in {absent_from.name}, so all its mentions count as errors.")
    return [(keys.get(name), responses.get(name)) for name in keys | responses]


def _letters(passage: Passage) -> str:
    return "".join(passage.text.split())


def _entities_by_span(passage: Passage | None) -> dict[tuple[int, int], int]:
    """Spans count only visible characters, so two formats that space the same words differently still agree."""
    if passage is None:
        return {}
    visible = np.cumsum([0, *(not character.isspace() for character in passage.text)]).tolist()
    return {(visible[start], visible[end]): entity for start, end, entity in passage.mentions}
