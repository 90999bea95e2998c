"""Resolved texts as a sentence, as tables and as a corpus."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from linklens.coreference.entities import entity_names
from linklens.corpora.formats import conll_writer, jsonl
from linklens.corpora.passage import Passage
from linklens.files import write_atomically
from linklens.reports.table import Table
from linklens.studies.resolving.text import Resolved, ResolvedText

UNSURE_BELOW = 0.5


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


def corrected_table(passage: Passage, corpus: str) -> Table:
    """The mentions as they are now. One keeps the confidence that `corpus` gave it while it is in that entity."""
    record = json.loads(corpus)
    names = entity_names(passage)
    then = {
        tuple(span): (tuple(cluster[0]), sure)
        for cluster, confidence in zip(record["clusters"], record["confidence"], strict=True)
        for span, sure in zip(cluster, confidence, strict=True)
    }
    first_now: dict[int, tuple[int, int]] = {}
    rows = []
    for mention, string in zip(passage.mentions, passage.strings, strict=True):
        first, sure = then.get(mention[:2], (None, None))
        is_kept = first == first_now.setdefault(mention.entity, mention[:2]) and passage.text == record["text"]
        about = {"text": string, "name": names[mention.entity], "confidence": sure if is_kept else None}
        rows.append(mention._asdict() | about)
    is_corrected = len(rows) != len(then) or any(row["confidence"] is None for row in rows)
    return Table(rows, record["source"] + "; then corrected by the user" * is_corrected)


def save(resolved: Resolved, path: Path) -> None:
    if path.suffix.lower() == ".jsonl":
        write_atomically(path, as_corpus(resolved).encode())
    elif path.suffix.lower() == ".conll":
        write_atomically(path, conll_writer.write(one.passage for one in resolved.texts).encode())
    else:
        mention_table(resolved).save(path)
