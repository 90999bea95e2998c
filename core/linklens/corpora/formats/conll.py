"""CoNLL-2012: one word a line, with brackets such as `(3|(4)` in the last column, read as the reference scorer does."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

from linklens.corpora.formats.document import FOR_SCORING, Document, Source, part_id
from linklens.corpora.formats.open_spans import OpenSpans
from linklens.corpora.formats.prose import join_words
from linklens.corpora.passage import Passage, make_passage
from linklens.corpora.spans import Span
from linklens.corpora.tagging import are_tags
from linklens.errors import LinklensError

FORM = "CoNLL-2012"
_BEGIN = re.compile(r"#\s*begin document\s*(.*?)(?:;?\s*\bpart\s+(\d{1,9}))?[\s;]*$", re.IGNORECASE)
_END = re.compile(r"#\s*end document", re.IGNORECASE)
_COMMENT = re.compile(r"#(?!\s+\S+$)")  # a two-column line may have "#" as its word
# Each finds an entity that opens, whether it closes at once, and an entity that closes.
_NUMBERED_BRACKET = re.compile(r"\((\d++)(\))?|(?<!\d)(\d++)\)")
_NAME = r"[^\W_]++(?:_[^\W_]++)*+"
_NAMED_BRACKET = re.compile(rf"\(({_NAME})(\))?|({_NAME})\)")
_ONLY_NAMED_BRACKETS = re.compile(rf"(?:(?:\({_NAME}\)?|{_NAME}\))\|?)+")
# GUM's, as in (place-15-Australia: a type, the entity, and perhaps its name.
_TYPED = r"[^\W\d][^\s()|-]*+-\d++(?:-[^\s()|]*+)?"
_TYPED_BRACKET = re.compile(rf"\(({_TYPED})(\))?|({_TYPED})\)")
_ONLY_TYPED_BRACKETS = re.compile(rf"(?:(?:\({_TYPED}\)?|{_TYPED}\))\|?)+")
# A contraction such as "au" may be written once as 3-4, and then again as its words. 5.1 is an empty node.
_WORD_NUMBER = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_USUAL_WORD_COLUMN = 3
_NO_WORD = ("_", "-", "[WORD]")


class Row(NamedTuple):
    line: int
    columns: list[str]
    starts_sentence: bool


def recognises(text: str) -> bool:
    return bool(
        re.search(r"(?im)^[ \t]*#\s*begin document|^\S+[ \t]+\d+[ \t]+\d+[ \t]+\S+[ \t].*\(\d+\)?[ \t]*$", text)
    )


def read(source: Source) -> Iterator[Document]:
    name = source.default_id
    part = 0
    begun_at = 0
    after_gap = True
    rows: list[Row] = []
    lines = source.text.rstrip().split("\n")
    for number, raw in enumerate(lines, start=1):
        line = raw.strip(" \t")
        if begin := _BEGIN.match(line):
            if begun_at:
                raise LinklensError(
                    f"{source.name}, line {number}: the document from line {begun_at} has no '#end document'."
                )
            if rows:
                source.warnings.append(f"{source.name}, line {rows[0].line}: text outside any document is left out.")
            name = re.sub(r"^\((.*)\)$", r"\1", begin[1]) or source.default_id
            part = int(begin[2] or 0)
            begun_at = number
            rows = []
        elif _END.match(line):
            yield _document(rows, name, part, begun_at or 1, source)
            name = source.default_id
            part = 0
            begun_at = 0
            rows = []
        elif not line:
            after_gap = True
        elif not _COMMENT.match(line):
            rows.append(Row(number, _columns(line), after_gap or not rows))
            after_gap = False
    if begun_at:
        unended = f"line {len(lines)}: the document from line {begun_at} has no '#end document'. Is it cut short?"
        if source.role not in FOR_SCORING:
            raise LinklensError(f"{source.name}, {unended}")
        source.warnings.append(f"{source.name}, {unended} It is scored as it stands.")
    if rows:
        yield _document(rows, name, part, begun_at or rows[0].line, source)


def _columns(line: str) -> list[str]:
    tabbed = [cell.strip(" ") for cell in line.split("\t")]
    # A word and its lemma may hold a space. One in the first or the last column means that spaces separate too.
    is_tabbed = len(tabbed) > 3 and " " not in tabbed[0] + tabbed[-1]
    return tabbed if is_tabbed else re.split("[ \t]+", line)


def _counting(rows: list[Row], column: int) -> int:
    """How often the column's number is one more than the row's before. Nothing, unless it is mostly numbers."""
    found = [_WORD_NUMBER.fullmatch(row.columns[column]) for row in rows if len(row.columns) > column + 1]
    numbers = [int(match[1]) for match in found if match and not match[2]]
    return sum(second == first + 1 for first, second in pairwise(numbers)) if 2 * len(numbers) > len(found) else 0


def _has_words(rows: list[Row], column: int) -> bool:
    """Unlike one of placeholders, of numbers, or of the document's name."""
    cells = {cell for row in rows for cell in row.columns[column : column + 1]}
    return len({cell for cell in cells if cell not in _NO_WORD and not cell.isdecimal()}) > 1


def _word_column(rows: list[Row]) -> tuple[int, bool]:
    """The word follows the word's number. False where there is no such column, and the width is no guide either."""
    if not rows:
        return 0, True
    counting = max(range(_USUAL_WORD_COLUMN), key=partial(_counting, rows))
    if _counting(rows, counting):
        before = next((column for column in range(counting) if _has_words(rows, column)), None)
        return (counting + 1, True) if before is None or _has_words(rows, counting + 1) else (before, False)
    for column in (2, 1, 0):  # sentences of one word, or numbers that do not count
        if all(len(row.columns) > column + 1 and row.columns[column].isdecimal() for row in rows):
            return column + 1, True
    usual = Counter(len(row.columns) for row in rows).most_common(1)[0][0]
    if usual <= 2:
        return 0, True
    # Of the first columns, words are what differs most from row to row.
    choices = range(min(usual - 1, _USUAL_WORD_COLUMN + 1))
    return max(choices, key=lambda column: len({tuple(row.columns[column : column + 1]) for row in rows})), False


def _bracket_for(labels: list[str]) -> re.Pattern[str]:
    written = [one for one in labels if re.search("[()]", one) and "*" not in one]
    if all(map(_ONLY_NAMED_BRACKETS.fullmatch, written)):
        return _NAMED_BRACKET
    return _TYPED_BRACKET if any(map(_ONLY_TYPED_BRACKETS.fullmatch, written[:1])) else _NUMBERED_BRACKET


def _clusters(rows: list[Row], labels: list[str], name: str) -> tuple[dict[Hashable, list[Span]], dict[Span, str]]:
    """All in a cell but its brackets is ignored, and they open before any closes, in whatever order they stand.

    With the clusters come the mentions' types, if the brackets have any.
    """
    bracket = _bracket_for(labels)
    spans = OpenSpans(name)
    types = {}

    def add(written: str, span: Span) -> None:
        if bracket is _TYPED_BRACKET and "-" in written:
            types[span] = written.split("-")[0]
        spans.clusters.setdefault(_entity(written), []).append(span)

    for place, (row, label) in enumerate(zip(rows, labels, strict=True)):
        if bracket is _TYPED_BRACKET and re.search("[()]", label) and not _ONLY_TYPED_BRACKETS.fullmatch(label):
            raise LinklensError(
                f"{name}, line {row.line}: {label[:40]} is not like the labels before it, such as (per-1)."
            )
        found = (_NUMBERED_BRACKET if "*" in label else bracket).findall(label) if "(" in label or ")" in label else []
        for opened, closed_at_once, _ in found:
            if closed_at_once:
                add(opened, (place, place))
            elif opened:
                spans.open(_entity(opened), place, row.line)
        for closed in (closed for _, _, closed in found if closed):
            add(closed, spans.close(_entity(closed), place, row.line))
    spans.require_closed()
    return spans.clusters, types


def _without_analyses(sentences: list[list[str]]) -> list[list[str]]:
    """OntoNotes' Arabic writes a word with its lemma and two transliterations, parted by #."""
    words = list(chain.from_iterable(sentences))
    if 2 * sum(word.count("#") == 3 for word in words) <= len(words):
        return sentences
    return [[word.partition("#")[0] or word for word in sentence] for sentence in sentences]


def _entity(written: str) -> str:
    return written.split("-")[1] if "-" in written else written


def _tags(rows: list[Row], column: int, word_of: list[int]) -> list[str]:
    """Of each word. Their column is the next in CoNLL-2012, and comes after the lemmas in SemEval-2010."""
    for later in range(column + 1, column + 5):
        tags = [row.columns[later] if len(row.columns) > later + 1 else "" for row in rows]
        if are_tags(tags[:200]):
            return list(dict(zip(word_of, tags, strict=True)).values())
    return []


def _document(rows: list[Row], name: str, part: int, begun_at: int, source: Source) -> Document:
    where = f"{source.name}, line {begun_at}"
    column, is_sure = _word_column(rows)
    # A line that ends with its word has an empty last column, unless the file has labels alone.
    has_words = any(len(row.columns) > column + 1 for row in rows) or source.role not in FOR_SCORING
    labels = ["-" if has_words and len(row.columns) == column + 1 else row.columns[-1] for row in rows]
    clusters, types = _clusters(rows, labels, source.name)
    if not clusters and any(label.isdecimal() for label in labels):
        source.warnings.append(f"{where}: the last column has numbers but no brackets such as (3), so no mention.")

    def passage() -> Passage:
        if not is_sure:
            source.warnings.append(f"{where}: the layout is unusual, so column {column + 1} is taken for the words.")
        sentences, word_of = _sentences(rows, column, source.name)
        if len(rows) > 1 and all(word in _NO_WORD for sentence in sentences for word in sentence):
            source.warnings.append(
                f"{where}: column {column + 1} holds placeholders, and no words for a model to read."
            )
        prose = join_words(_without_analyses(sentences))
        spans = {
            entity: [prose.span(word_of[first], word_of[last]) for first, last in cluster]
            for entity, cluster in clusters.items()
        }
        return make_passage(
            part_id(name, part),
            prose.text,
            spans,
            where=where,
            warnings=source.warnings,
            sentence_starts=prose.sentence_starts,
            book=name,
            words=prose.words(_tags(rows, column, word_of)),
            labels={prose.span(word_of[first], word_of[last]): [("type", one)] for (first, last), one in types.items()},
        )

    words = [row.columns[column] if len(row.columns) > column else "_" for row in rows]
    return Document(part_id(name, part), passage, FORM, words, clusters, f"{name}_{part}")


def _sentences(rows: list[Row], column: int, name: str) -> tuple[list[list[str]], list[int]]:
    """The words as written, and which of them each row belongs to."""
    sentences: list[list[str]] = []
    word_of = []
    words = 0
    spelled_out = 0
    for line, columns, starts_sentence in rows:
        if len(columns) <= column:
            raise LinklensError(f"{name}, line {line}: expected a word in column {column + 1}.")
        if starts_sentence:
            sentences.append([])
            spelled_out = 0
        number = _WORD_NUMBER.fullmatch(columns[column - 1]) if column else None
        if spelled_out:
            spelled_out -= 1
        elif not (words and number and number[2] == "." and columns[column] in _NO_WORD):
            sentences[-1].append(columns[column])
            words += 1
            spelled_out = max(int(number[3]) - int(number[1]) + 1, 0) if number and number[2] == "-" else 0
        word_of.append(words - 1)
    return sentences, word_of
