"""Scoring one file of clusters against another, with the figures of the reference scorer."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import product, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from linklens.coreference.metrics import ABSENT, COUNTS, LINK_ROWS, cluster_counts, conll_f1, f1, precision_recall
from linklens.corpora.formats import conll, conllu
from linklens.corpora.formats.document import Document, left_out_notes
from linklens.corpora.limits import MAX_DOCUMENT_MENTIONS
from linklens.corpora.load import documents
from linklens.errors import LinklensError
from linklens.warning import warn_once_each

Entities = dict[Hashable, int]  # for each mention
_QUOTED = 30  # characters


def score_files(key: str | Path, response: str | Path) -> dict[str, Any]:
    counts = np.zeros(len(COUNTS))
    warnings: list[str] = []
    keys = list(documents(key, "key", warnings))
    responses = list(documents(response, "response", warnings))
    files = f"{key} and {response}"
    for key_document, response_document in _pair_documents(keys, responses, files, warnings):
        sides = _line_up(key_document, response_document, files, warnings)
        mentions = list(sides[0] | sides[1])
        counts[LINK_ROWS:] += cluster_counts(
            *(np.array([side.get(mention, ABSENT) for mention in mentions], dtype=np.int64) for side in sides)
        )
    for name, side in ((key, keys), (response, responses)):
        warnings += [
            f"{name}: {note}" for note in left_out_notes(sum((Counter(one.left_out) for one in side), Counter()))
        ]
    warn_once_each(warnings)
    result: dict[str, Any] = {}
    for metric in ("muc", "b3", "ceafe"):
        precision, recall = precision_recall(counts, metric)
        result[metric] = {"precision": float(precision), "recall": float(recall), "f1": float(f1(counts, metric))}
    return result | {"conll_f1": float(conll_f1(counts))}


def _by_name(found: Sequence[Document], *, numbered: bool) -> dict[tuple[str, int], Document]:
    """Documents of one name pair in order. A CoNLL file cannot hold a space or # in a name."""
    seen = Counter[str]()
    named = {}
    for document in found:
        name = re.sub(r"[\s#]+", "_", (numbered and document.numbered_id) or document.id)
        seen[name] += 1
        named[name, seen[name]] = document
    return named


def _pair_documents(
    keys: Sequence[Document], responses: Sequence[Document], files: str, warnings: list[str]
) -> list[tuple[Document, Document | None]]:
    if len(keys) == len(responses) == 1:
        return [(keys[0], responses[0])]
    if len(keys) == len(responses) and not all(any(one.is_named for one in side) for side in (keys, responses)):
        warnings.append(f"{files}: one of them does not name its documents, so they are paired in order.")
        return list(zip(keys, responses, strict=True))
    # Either side may call a part NAME_0, as e2e-coref does. The reading that pairs the most documents is taken.
    namings = ([_by_name(side, numbered=numbered) for numbered in (False, True)] for side in (keys, responses))
    in_key, in_response = max(product(*namings), key=lambda named: len(named[0].keys() & named[1].keys()))
    if not in_key.keys() & in_response.keys():
        raise LinklensError(f"{files} share no document name: {keys[0].id!r} against {responses[0].id!r}.")
    for name, _ in sorted(in_key.keys() - in_response.keys()):
        warnings.append(f"The document {name!r} is not in the response, so all its mentions count as missed.")
    for name, _ in sorted(in_response.keys() - in_key.keys()):
        warnings.append(f"The document {name!r} is not in the key, so it is left out.")
    return [(document, in_response.get(name)) for name, document in in_key.items()]


def _line_up(key: Document, response: Document | None, files: str, warnings: list[str]) -> tuple[Entities, Entities]:
    """Words pair by position. Only where a file has no words, or cuts the same text otherwise, do characters pair."""
    if response is None:
        return _by_characters(key) if key.words is None else _by_position(key, warnings), {}
    by_position = key.words is not None and key.words == response.words
    if not by_position:
        is_one_format = key.form == response.form and key.form in (conll.FORM, conllu.FORM)
        if not is_one_format and _letters(key) == _letters(response):
            return _by_characters(key), _by_characters(response)
        if key.words is None or response.words is None or not (is_one_format or len(key.words) == len(response.words)):
            raise LinklensError(
                f"The document {key.id!r} has different text in {files}, so its spans cannot be compared: "
                f"{_first_difference(_letters(key), _letters(response))}."
            )
        warnings.append(
            f"The document {key.id!r}: it {_difference(key.words, response.words)}. Words are paired by position."
        )
    return _by_position(key, warnings), _by_position(response, warnings)


def _first_difference(key: str, response: str) -> str:
    place = next(n for n, (one, other) in enumerate(zip_longest(key, response)) if one != other)
    start = max(0, place - _QUOTED // 2)
    return f"without spaces, {key[start : start + _QUOTED]!r} against {response[start : start + _QUOTED]!r}"


def _difference(key: Sequence[str], response: Sequence[str]) -> str:
    if len(key) != len(response):
        return (
            f"has {len(key):,} words in the key but {len(response):,} in the response, so its scores may mean nothing"
        )
    place = next(place for place, pair in enumerate(zip(key, response, strict=True)) if pair[0] != pair[1])
    return f"has other words in the response, such as {response[place][:40]!r} for {key[place][:40]!r}"


def _by_position(document: Document, warnings: list[str]) -> Entities:
    entities = _first_entities(document.clusters)
    if len(entities) > MAX_DOCUMENT_MENTIONS:
        raise LinklensError(f"{document.id}: over the limit of {MAX_DOCUMENT_MENTIONS:,} mentions in one document.")
    if repeats := sum(map(len, document.clusters.values())) - len(entities):
        warnings.append(f"{document.id}: {repeats} spans are given twice. Each is kept in the entity that comes first.")
    return entities


def _first_entities(clusters: Mapping[Hashable, Iterable[Hashable]]) -> Entities:
    entities: Entities = {}
    for entity, mentions in enumerate(clusters.values()):
        for mention in mentions:
            entities.setdefault(mention, entity)
    return entities


def _letters(document: Document) -> str:
    return "".join(document.passage.text.split())


def _by_characters(document: Document) -> Entities:
    """Spans count only visible characters, so two formats that space the same words differently still agree."""
    visible = np.cumsum([0, *(not character.isspace() for character in document.passage.text)]).tolist()
    return {(visible[start], visible[end]): entity for start, end, entity in document.passage.mentions}
