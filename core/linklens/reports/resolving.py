"""Resolved texts as a sentence, as tables and as a corpus."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from linklens.coreference.entities import entity_names
from linklens.corpora.formats import conll_writer, jsonl
from linklens.corpora.spans import Span
from linklens.files import write_atomically
from linklens.reports import plain
from linklens.reports.own_labels import OwnLabels
from linklens.reports.passages import opening_words
from linklens.reports.table import Table
from linklens.studies.resolving.reading import ResolvedText
from linklens.studies.resolving.text import NOT_ENGLISH, Resolved

UNSURE_BELOW = 0.7  # as in figures/assets/prose.js
_NAMED = 3
_FEW_MENTIONS = 13  # with no more, the answer's other counts are words and not figures
_NAME_CHARACTERS = 20


def _mentions(text: ResolvedText) -> list[dict[str, Any]]:
    passage = text.passage
    return [
        mention._asdict() | {"text": string, "name": passage.entity_names[mention.entity], "confidence": confidence}
        for mention, string, confidence in zip(passage.mentions, passage.strings, text.confidence, strict=True)
    ]


def finding(resolved: Resolved) -> str:
    sizes = Counter((one.passage.id, mention.entity) for one in resolved.texts for mention in one.passage.mentions)
    unsure = sum(confidence < UNSURE_BELOW for one in resolved.texts for confidence in one.confidence)
    return (
        f"Mentions: {sizes.total():,}. Entities: {len(sizes):,}, of which {sum(size > 1 for size in sizes.values()):,} "
        f"are mentioned more than once. Mentions with a confidence under {UNSURE_BELOW}: {unsure:,}."
    )


def mention_table(resolved: Resolved) -> Table:
    rows = [{"passage": one.passage.id} | mention for one in resolved.texts for mention in _mentions(one)]
    return Table(rows, resolved.source)


def entity_table(resolved: Resolved) -> Table:
    """The most mentioned first."""
    entities: dict[tuple[str, int], list[dict[str, Any]]] = {}
    for row in mention_table(resolved).rows:
        entities.setdefault((row["passage"], row["entity"]), []).append(row)
    rows = [
        {"passage": own[0]["passage"], "name": own[0]["name"], "mentions": len(own)}
        | {"least_confidence": min(row["confidence"] for row in own)}
        | {"called": ", ".join(said for said, _ in Counter(row["text"] for row in own).most_common(5))}
        for own in sorted(entities.values(), key=len, reverse=True)
    ]
    return Table(rows, resolved.source)


def report(resolved: Resolved) -> dict[str, Any]:
    passages = [{"id": one.passage.id, "text": one.passage.text, "mentions": _mentions(one)} for one in resolved.texts]
    return {"passages": passages, "labels": "model-labelled", "source": resolved.source}


def as_corpus(resolved: Resolved) -> str:
    """JSON Lines, with `confidence` laid out like `clusters`."""
    lines = []
    for text in resolved.texts:
        confidence: dict[int, list[float]] = {}
        for mention, sure in zip(text.passage.mentions, text.confidence, strict=True):
            confidence.setdefault(mention.entity, []).append(sure)
        more = {"confidence": list(confidence.values()), "source": resolved.source}
        lines.append(json.dumps(jsonl.as_record(text.passage) | more, ensure_ascii=False) + "\n")
    return "".join(lines)


def _heir(group: Sequence[Span], entity_of: Mapping[Span, int], sizes: Counter[int]) -> int | None:
    """The entity that a group has become: that with most of its mentions, and in a tie with the fewest others."""
    shared = Counter(entity_of[span] for span in group if span in entity_of)
    return max(shared, key=lambda entity: (shared[entity], -sizes[entity]), default=None)


def _standing_confidence(labels: OwnLabels) -> dict[Span, float]:
    """Of the mentions that keep their words and entity. A first mention's says that it starts one, so it still must."""
    passage = labels.passage
    entity_of = {one[:2]: one.entity for one in passage.mentions}
    sizes = Counter(entity_of.values())
    firsts = {one.entity: one[:2] for one in reversed(passage.mentions)}
    standing = {}
    for group, confidence in zip(labels.clusters_now(with_swaps=False), labels.record["confidence"], strict=True):
        heir = _heir(list(filter(None, group)), entity_of, sizes)
        for span, sure in zip(group, confidence, strict=True):
            if span and heir is not None and entity_of.get(span) == heir and (span != group[0] or span == firsts[heir]):
                standing[span] = sure
    return standing


def corrected_table(labels: OwnLabels) -> Table:
    """The mentions as they are now, each with the confidence that the resolver gave it unless that was overruled."""
    passage = labels.passage
    names = entity_names(passage)
    standing = _standing_confidence(labels)
    rows = [
        mention._asdict() | {"text": string, "name": names[mention.entity], "confidence": standing.get(mention[:2])}
        for mention, string in zip(passage.mentions, passage.strings, strict=True)
    ]
    return Table(rows, labels.source)


def _leaders(rows: Sequence[Mapping[str, Any]], count: int) -> str:
    sizes = Counter((row["entity"], row["name"]) for row in rows).most_common()
    named = [f"{opening_words(name, _NAME_CHARACTERS)} ({size:,})" for (_, name), size in sizes[:count]]
    *first, last = named + [plain.counted(len(sizes) - count, "other")] * (len(sizes) > count)
    return f"{', '.join(first)} and {last}" if first else last


def answer(labels: OwnLabels, corrected: Table) -> str:
    """What Your text opens with after Resolve: the cast, each with a count."""
    rows = corrected.rows
    if not rows:
        return "No mention is left."
    who = "With your changes, the text mentions" if labels.changes else "The text mentions"
    unsure = sum(row["confidence"] is not None and row["confidence"] < UNSURE_BELOW for row in rows)
    doubt = "This is a draft: click a mention to correct it."
    if NOT_ENGLISH in corrected.source:
        doubt = "It is not English, so expect this to be wrong."
    elif labels.is_edited:
        doubt = "The model has not read the edited words."
    elif unsure:
        doubt = f"This is a draft, and the model is unsure of {plain.counted(unsure, 'mention')}."
    return f"{who} {_leaders(rows, _NAMED if len(rows) <= _FEW_MENTIONS else _NAMED - 1)}. {doubt}"


def save(resolved: Resolved, path: Path) -> None:
    if path.suffix.lower() == ".jsonl":
        write_atomically(path, as_corpus(resolved).encode())
    elif path.suffix.lower() == ".conll":
        write_atomically(path, conll_writer.write(one.passage for one in resolved.texts).encode())
    else:
        mention_table(resolved).save(path)
