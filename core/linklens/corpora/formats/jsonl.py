"""JSON corpora, as lines or as one array, in any of the layouts that `json_layouts` lists."""

import json
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, groupby, pairwise
from typing import Any

from linklens.corpora.formats.document import Document, Role, Source, part_id
from linklens.corpora.formats.json_extras import extras, read_labels, read_tags, with_own_words
from linklens.corpora.formats.json_layouts import Layout, find_layout
from linklens.corpora.formats.prose import join_words
from linklens.corpora.formats.word_pieces import are_pieces, whole_words
from linklens.corpora.language import declared
from linklens.corpora.passage import Passage, make_passage
from linklens.errors import LinklensError

_BLANK = re.compile(r"\s*")
_WHOLE = re.compile(r"-?[0-9]{1,15}(\.0)?")
_ID_KEYS = ("doc_key", "doc_id", "document_id", "id")
_STOPS = (".", "?", "!", "/.", "/?")
_CLOSERS = ("”", "’", "''", '"', ")")
# With fewer, spans that look miscounted may be chance.
_SPANS_TO_JUDGE = 4


def recognises(text: str) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*["}]|\s*\[\s*\]\s*$', text))


def records(text: str, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each document, its keys in lower case, with the file and line where it starts."""
    decoder = json.JSONDecoder()
    position = _skip(text, 0)
    in_array = text.startswith("[", position)
    position = _skip(text, position + in_array)
    line = 1
    counted = 0
    while position < len(text):
        line = line + text.count("\n", counted, position)
        counted = position
        where = f"{name}, line {line}"
        if in_array and text[position] == "]":
            in_array = False
            position = _skip(text, position + 1)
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


def read(source: Source) -> Iterator[Document]:
    for number, (where, record) in enumerate(records(source.text, source.name), start=1):
        yield to_document(record, f"{source.default_id}_{number}", where, source.warnings, source.role)


def to_document(
    record: dict[str, Any], default_id: str, where: str, warnings: list[str], role: Role = "corpus"
) -> Document:
    layout, key = find_layout(record, role, where, warnings)
    given = next((str(record[one]) for one in _ID_KEYS if record.get(one) is not None), None)
    name = default_id if given is None else given
    part = int(record["part_id"]) if re.fullmatch("[0-9]{1,9}", str(record.get("part_id"))) else None
    listed = record.get("entity_names")
    as_passage = partial(
        make_passage,
        part_id(name, part or 0),
        where=where,
        warnings=warnings,
        names={n: str(x) for n, x in enumerate(listed) if x} if isinstance(listed, list) else {},
        book=record["book"] if isinstance(record.get("book"), str) else None if part is None else name,
        conditions=_read_conditions(record.get("conditions"), where),
        pair=None if record.get("pair") in (None, "") else _condition_value(record["pair"], '"pair"', where),
        language=declared(record.get("language") or record.get("lang"), where, warnings),
    )
    if layout.spans == "characters":
        if not isinstance(record["text"], str):
            raise LinklensError(f'{where}: "text" must be a string.')
        by_characters: dict[Hashable, list[Any]] = dict(enumerate(read_clusters(record[key], where)))
        passage = as_passage(record["text"], by_characters, labels=read_labels(record, by_characters.values(), where))
        passage = with_own_words(passage, record, where)
        _check_characters(passage, where, warnings)
        parts = record["includes"] if isinstance(record.get("includes"), list) else ()
        plurals = {"links to split antecedents": sum(len(one) for one in parts if isinstance(one, list))}
        return Document.of(passage, is_named=given is not None, left_out=plurals)
    sentences, clusters = _words_and_clusters(record, layout, key, where, warnings)

    def as_prose() -> Passage:
        prose = join_words(sentences)
        spans = {entity: [prose.span(*span) for span in cluster] for entity, cluster in clusters.items()}
        return as_passage(
            prose.text,
            spans,
            sentence_starts=prose.sentence_starts,
            words=prose.words(read_tags(record, len(prose.word_spans))),
            labels=read_labels(record, spans.values(), where),
        )

    words = [word for sentence in sentences for word in sentence]
    numbered = None if part is None else f"{name}_{part}"
    return Document(part_id(name, part or 0), as_prose, "JSON", words, clusters, numbered, given is not None)


def _read_conditions(given: object, where: str) -> dict[str, str]:
    if not isinstance(given, dict | None):
        raise LinklensError(f'{where}: "conditions" must be an object, such as {{"gender": "female"}}.')
    present = {name.strip(): value for name, value in (given or {}).items() if value not in (None, "")}
    return {name: _condition_value(value, f"the condition {name!r}", where) for name, value in present.items()}


def _condition_value(value: object, what: str, where: str) -> str:
    if isinstance(value, list | dict):
        raise LinklensError(f"{where}: {what} must be one word or number, not {json.dumps(value)[:60]}.")
    return value.strip() if isinstance(value, str) else json.dumps(value).removesuffix(".0")


def _words_and_clusters(
    record: dict[str, Any], layout: Layout, key: str, where: str, warnings: list[str]
) -> tuple[list[list[str]], dict[Hashable, list[tuple[int, int]]]]:
    """A span is its first and last word."""
    sentences = _read_sentences(record, layout.content, where)
    starts = [0, *accumulate(map(len, sentences))]
    word_of: Sequence[int] = range(starts[-1])
    if layout.spans == "inclusive" and are_pieces(sentences, record):
        sentences, word_of = whole_words(sentences, record, where, warnings)
    words = sum(map(len, sentences))

    def in_words(span: tuple[int, ...]) -> tuple[int, int]:
        *sentence, first, last = span
        if sentence and not 0 <= sentence[0] < len(sentences):
            raise LinklensError(f"{where}: the span {list(span)} is outside its {len(sentences)} sentences.")
        start, end = starts[sentence[0] : sentence[0] + 2] if sentence else (0, starts[-1])
        first = start + first
        last = start + last - (layout.spans != "inclusive")
        if min(span) < 0 or not first <= last < end or not word_of[first] <= word_of[last] < words:
            counted = f"{layout.tools}: the end is {'included' if layout.spans == 'inclusive' else 'excluded'}"
            raise LinklensError(
                f"{where}: the span {list(span)} is reversed or outside its {end - start} words ({counted})."
            )
        return word_of[first], word_of[last]

    given = read_clusters(record[key], where, 3 if layout.spans == "by sentence" else 2)
    spans = [span for cluster in given for span in cluster]
    if layout.spans == "inclusive" and len(spans) >= _SPANS_TO_JUDGE and all(first < last for first, last in spans):
        warnings.append(
            f"{where}: no mention is a single word. Spans are read with their end included; do yours exclude it?"
        )
    return sentences, {entity: list(map(in_words, cluster)) for entity, cluster in enumerate(given)}


def _check_characters(passage: Passage, where: str, warnings: list[str]) -> None:
    text = passage.text
    inside = sum(bool(re.fullmatch("[A-Za-z]{2}", text[end - 1 : end + 1])) for _, end, _ in passage.mentions)
    if len(passage.mentions) >= _SPANS_TO_JUDGE and 2 * inside > len(passage.mentions):
        warnings.append(f"{where}: most mentions end inside a word. Spans in a text count characters, end excluded.")


def read_clusters(clusters: object, where: str, numbers: int = 2) -> list[list[Any]]:
    """Each span is a tuple of so many whole numbers."""
    if not isinstance(clusters, list) or not all(isinstance(cluster, list) for cluster in clusters):
        raise LinklensError(f'{where}: a document needs "clusters", a list of lists of [start, end] spans.')
    return [[_read_span(span, numbers, where) for span in cluster] for cluster in clusters]


def _read_span(span: object, numbers: int, where: str) -> tuple[int, ...]:
    # Data frames write 3 as 3.0 or "3".
    if isinstance(span, list) and len(span) == numbers and all(_WHOLE.fullmatch(str(one)) for one in span):
        return tuple(int(float(one)) for one in span)
    size = "pair" if numbers == 2 else "triple"
    raise LinklensError(f"{where}: the span {json.dumps(span)[:60]} is not a {size} of whole numbers.")


def _is_words(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(word, str) for word in value)


def _read_sentences(record: dict[str, Any], key: str, where: str) -> list[list[str]]:
    """A flat list of words is cut where its sentence numbers change, or else after a full stop."""
    given = record[key]
    if isinstance(given, list) and all(map(_is_words, given)):
        return given
    if key == "sentences" or not _is_words(given):
        raise LinklensError(f'{where}: "{key}" must be a list of {"lists of " * (key == "sentences")}words.')
    numbers = record.get("sent_id")
    if not isinstance(numbers, list) or len(numbers) != len(given):
        numbers = [0, *accumulate(word in _STOPS and after not in _STOPS + _CLOSERS for word, after in pairwise(given))]
    numbered = zip(numbers, given, strict=True)
    return [[word for _, word in sentence] for _, sentence in groupby(numbered, key=lambda pair: pair[0])]


def as_record(passage: Passage) -> dict[str, object]:
    """The character-offset form, which keeps the text exactly."""
    clusters: dict[int, list[tuple[int, int]]] = {}
    for start, end, entity in passage.mentions:
        clusters.setdefault(entity, []).append((start, end))
    record: dict[str, object] = {"doc_key": passage.id, "text": passage.text, "clusters": list(clusters.values())}
    if passage.entity_names:
        record["entity_names"] = [passage.entity_names.get(entity, "") for entity in clusters]
    if passage.conditions:
        record["conditions"] = dict(passage.conditions)
    if passage.pair:
        record["pair"] = passage.pair
    return record | extras(passage, list(clusters.values()))


def write(passages: Iterable[Passage]) -> str:
    return "".join(json.dumps(as_record(passage), ensure_ascii=False) + "\n" for passage in passages)
