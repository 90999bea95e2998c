"""What a JSON document may have besides its text and clusters: labels on mentions, tags, and its own words."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from linklens.corpora.passage import Passage
from linklens.corpora.spans import Span
from linklens.errors import LinklensError

_TAG_KEYS = ("upos", "pos", "pos_tags")
_KINDS = ("pronoun", "name", "nominal")


def read_labels(
    record: dict[str, Any], clusters: Iterable[Sequence[Span]], where: str
) -> dict[Span, list[tuple[str, str]]]:
    """`mention_labels` has, under each name, an entry for every cluster: one label, or one for each of its spans."""
    given = record.get("mention_labels") or {}
    clusters = list(clusters)
    shape = f'{where}: "mention_labels" must be an object, such as {{"type": ["person", ["city", "country"]]}}'
    if not isinstance(given, dict):
        raise LinklensError(f"{shape}.")
    labels: dict[Span, list[tuple[str, str]]] = {}
    for name, by_cluster in given.items():
        if not isinstance(by_cluster, list) or len(by_cluster) != len(clusters):
            raise LinklensError(f"{shape}, with an entry for each of the {len(clusters)} clusters.")
        for spans, own in zip(clusters, by_cluster, strict=True):
            values = own if isinstance(own, list) else [own] * len(spans)
            if len(values) != len(spans):
                raise LinklensError(
                    f"{shape}: a cluster of {len(spans)} spans has {len(values)} labels under {name!r}."
                )
            for span, value in zip(spans, values, strict=True):
                several = (one for one in (value if isinstance(value, list) else [value]) if one is not None)
                labels.setdefault(span, []).extend(
                    (name, one if isinstance(one, str) else json.dumps(one)) for one in several
                )
    return labels


def read_tags(record: dict[str, Any], words: int) -> list[str]:
    """By sentence or flat. None, unless there is one for each word."""
    for given in (record[key] for key in _TAG_KEYS if isinstance(record.get(key), list)):
        tags = [str(tag) for part in given for tag in (part if isinstance(part, list) else [part])]
        if len(tags) == words:
            return tags
    return []


def with_own_words(passage: Passage, record: dict[str, Any], where: str) -> Passage:
    """As `extras` wrote them."""
    try:
        words = tuple(sorted((int(start), int(end)) for start, end in record.get("word_spans") or ()))
        kinds = {
            (int(start), int(end)): kind for start, end, kind in record.get("mention_kinds") or () if kind in _KINDS
        }
    except (TypeError, ValueError, OverflowError) as error:
        raise LinklensError(f'{where}: "word_spans" and "mention_kinds" must be lists of spans.') from error
    if not all(0 <= start < end <= len(passage.text) for start, end in words):
        raise LinklensError(f'{where}: one of the "word_spans" is empty or outside the text.')
    return replace(passage, words=words, kinds=kinds)


def extras(passage: Passage, clusters: Sequence[Sequence[Span]]) -> dict[str, object]:
    def values(name: str, span: Span) -> list[str]:
        return [label.partition("=")[2] for label in passage.labels.get(span, ()) if label.startswith(f"{name}=")]

    found: dict[str, object] = {}
    if names := sorted({label.partition("=")[0] for own in passage.labels.values() for label in own}):
        found["mention_labels"] = {name: [[values(name, span) for span in own] for own in clusters] for name in names}
    if passage.language.told_by == "corpus":
        found["language"] = passage.language.code
    if passage.language.words == "corpus":
        found["word_spans"] = passage.words
    if passage.language.words == "corpus" and passage.language.kinds == "tags":
        found["mention_kinds"] = [(*span, kind) for span, kind in passage.kinds.items()]
    return found
