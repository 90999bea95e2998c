"""BookCoref's gold labels, which come for whole books, laid over the text of the 152 passages."""

from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any

from linklens.corpora.decoding import read_text
from linklens.corpora.formats import jsonl
from linklens.corpora.formats.prose import join_words
from linklens.corpora.passage import Passage, make_passage
from linklens.errors import LinklensError


def read_gold(labels: Path, texts: Path, warnings: list[str]) -> Iterator[Passage]:
    gold = {
        str(record.get("doc_key")): (where, record) for where, record in jsonl.records(read_text(labels), str(labels))
    }
    books: dict[str, list[dict[str, Any]]] = {}
    for where, record in jsonl.records(read_text(texts), str(texts)):
        books.setdefault(jsonl.to_document(record, "", where, []).passage.book, []).append(record)
    for book, records in books.items():
        if book not in gold:
            raise LinklensError(f"{labels}: the book {book} is missing.")
        yield from _label_book(records, *gold[book], warnings)


def _label_book(
    records: list[dict[str, Any]], where: str, gold: dict[str, Any], warnings: list[str]
) -> Iterator[Passage]:
    clusters = jsonl.read_clusters(gold.get("clusters"), where)
    name_of = {
        tuple(span): str(character.get("name"))
        for character in gold.get("characters") or []
        for span in character.get("mentions", character.get("cluster")) or []
    }
    names: dict[Hashable, str] = {
        n: name_of[spans[0]] for n, spans in enumerate(clusters) if spans and spans[0] in name_of
    }
    proses = [join_words(record["sentences"]) for record in records]
    words = sum(len(prose.word_spans) for prose in proses)
    for first, last in (span for cluster in clusters for span in cluster):
        if not 0 <= first <= last < words:
            raise LinklensError(f"{where}: the span [{first}, {last}] is outside the book's {words:,} words.")
    start = 0
    for record, prose in zip(records, proses, strict=True):
        end = start + len(prose.word_spans)
        inside: dict[Hashable, list[tuple[int, int]]] = {}
        for entity, cluster in enumerate(clusters):
            starting_here = [(first, last) for first, last in cluster if start <= first < end]
            inside[entity] = [prose.span(first - start, min(last, end - 1) - start) for first, last in starting_here]
            warnings += [
                f"{where}: the span [{first}, {last}] runs past the end of {record['doc_key']} and is cut there."
                for first, last in starting_here
                if last >= end
            ]
        yield make_passage(
            record["doc_key"],
            prose.text,
            inside,
            where=where,
            warnings=warnings,
            sentence_starts=prose.sentence_starts,
            names=names,
        )
        start = end
