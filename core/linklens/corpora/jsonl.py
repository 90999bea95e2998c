"""JSON corpora: words with word offsets, or text with character offsets; as lines or as one array."""

import json
import re
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from linklens.corpora.passage import Passage, make_passage
from linklens.corpora.prose import join_words
from linklens.errors import LinklensError

_BLANK = re.compile(r"\s*")


def recognises(text: str) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*["}]|\s*\[\s*\]\s*$', text))


def records(text: str, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each document, its keys in lower case, with the file and line where it starts."""
    decoder = json.JSONDecoder()
    position = _skip(text, 0)
    in_array = text.startswith("[", position)
    position = _skip(text, position + in_array)
    line, counted = 1, 0
    while position < len(text):
        line, counted = line + text.count("\n", counted, position), position
        where = f"{name}, line {line}"
        if in_array and text[position] == "]":
            in_array, position = False, _skip(text, position + 1)
            continue
        try:
            record, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise LinklensError(
                f"{where}: this document is not valid JSON or is cut short "
                f"({error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno})."
            ) from error
        except (RecursionError, ValueError) as error:
            raise LinklensError(f"{where}: the JSON nests too deeply or holds too long a number.") from error
        if not isinstance(record, dict):
            raise LinklensError(f"{where}: expected a JSON object for each document.")
        yield where, {key.strip().lower(): value for key, value in record.items()}
        position = _skip(text, position)
        position = _skip(text, position + text.startswith(",", position))
    if in_array:
        raise LinklensError(
            f"{name}, line {text.rstrip().count(chr(10)) + 1}: the array never closes. Is it cut short?"
        )


def _skip(text: str, position: int) -> int:
    blank = _BLANK.match(text, position)
    return blank.end() if blank else position


def read(text: str, name: str, default_id: str, warnings: list[str]) -> Iterator[Passage]:
    for number, (where, record) in enumerate(records(text, name), start=1):
        given_id = next((record[key] for key in ("doc_key", "doc_id", "id") if record.get(key) is not None), None)
        yield to_passage(record, f"{default_id}_{number}" if given_id is None else str(given_id), where, warnings)


def to_passage(record: dict[str, Any], passage_id: str, where: str, warnings: list[str]) -> Passage:
    clusters = read_clusters(record.get("clusters", record.get("predicted_clusters")), where)
    sentence_starts = None
    if "sentences" in record:
        prose = join_words(_read_sentences(record["sentences"], where))
        text, sentence_starts, words = prose.text, prose.sentence_starts, len(prose.word_spans)
        for first, last in (span for cluster in clusters for span in cluster):
            if not 0 <= first <= last < words:
                raise LinklensError(f"{where}: the span [{first}, {last}] is reversed or outside its {words} words.")
        clusters = [[prose.span(*span) for span in cluster] for cluster in clusters]
    elif isinstance(record.get("text"), str):
        text = record["text"]
    else:
        raise LinklensError(f'{where}: a document needs "sentences" (lists of words) or "text" (a string).')
    listed = record.get("entity_names")
    names: dict[Hashable, str] = {n: str(x) for n, x in enumerate(listed) if x} if isinstance(listed, list) else {}
    return make_passage(
        passage_id,
        text,
        dict(enumerate(clusters)),
        where=where,
        warnings=warnings,
        sentence_starts=sentence_starts,
        names=names,
        book=record["book"] if isinstance(record.get("book"), str) else None,
    )


def read_clusters(clusters: object, where: str) -> list[list[tuple[int, int]]]:
    if not isinstance(clusters, list) or not all(isinstance(cluster, list) for cluster in clusters):
        raise LinklensError(f'{where}: a document needs "clusters", a list of lists of [start, end] spans.')
    return [[_read_span(span, where) for span in cluster] for cluster in clusters]


def _read_span(span: object, where: str) -> tuple[int, int]:
    # Data frames write 3 as 3.0 or "3".
    if isinstance(span, list) and len(span) == 2 and all(re.fullmatch(r"-?[0-9]{1,15}(\.0)?", str(x)) for x in span):
        return int(float(span[0])), int(float(span[1]))
    raise LinklensError(f"{where}: the span {json.dumps(span)[:60]} is not a pair of whole numbers.")


def _read_sentences(sentences: object, where: str) -> list[list[str]]:
    if isinstance(sentences, list) and all(
        isinstance(sentence, list) and all(isinstance(word, str) for word in sentence) for sentence in sentences
    ):
        return sentences
    raise LinklensError(f'{where}: "sentences" must be a list of lists of words.')


def write(passages: Iterable[Passage]) -> str:
    """The character-offset form, which keeps the text exactly."""
    lines = []
    for passage in passages:
        clusters: dict[int, list[tuple[int, int]]] = {}
        for start, end, entity in passage.mentions:
            clusters.setdefault(entity, []).append((start, end))
        record: dict[str, object] = {"doc_key": passage.id, "text": passage.text, "clusters": list(clusters.values())}
        if passage.entity_names:
            record["entity_names"] = [passage.entity_names.get(entity, "") for entity in clusters]
        lines.append(json.dumps(record, ensure_ascii=False) + "\n")
    return "".join(lines)
