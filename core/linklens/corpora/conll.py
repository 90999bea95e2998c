"""CoNLL-2012: one word a line, with brackets such as `(3|(4)` in the last column."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from linklens.corpora.open_spans import OpenSpans
from linklens.corpora.passage import Passage, make_passage
from linklens.corpora.prose import join_words
from linklens.errors import LinklensError

_BEGIN = re.compile(r"#\s*begin document\s*(.*?)(?:;?\s*\bpart\s+(\d+))?[\s;]*$", re.IGNORECASE)
_END = re.compile(r"#\s*end document", re.IGNORECASE)
_BRACKET = re.compile(r"(\()?(\w+)(\))?")
_LABEL = re.compile(r"(?:(?:\(\w++\)?|\w++\))\|?)+")
_COMMENT = re.compile(r"#(?!\s+\S+$)")  # a two-column line may have "#" as its word

Row = tuple[int, list[str]]  # line number and columns; none between sentences


def recognises(text: str) -> bool:
    return bool(
        re.search(r"(?im)^[ \t]*#\s*begin document|^\S+[ \t]+\d+[ \t]+\d+[ \t]+\S+[ \t].*\(\d+\)?[ \t]*$", text)
    )


def read(text: str, name: str, default_id: str, warnings: list[str]) -> Iterator[Passage]:
    document, part, begun_at = default_id, 0, 0
    rows: list[Row] = []
    lines = text.rstrip().split("\n")
    for number, raw in enumerate(lines, start=1):
        line = raw.strip(" \t")
        if begin := _BEGIN.match(line):
            if begun_at:
                raise LinklensError(f"{name}, line {number}: the document from line {begun_at} has no '#end document'.")
            if any(columns for _, columns in rows):
                warnings.append(f"{name}, line {rows[0][0]}: text outside any document is left out.")
            document = re.sub(r"^\((.*)\)$", r"\1", begin[1]) or default_id
            part, begun_at, rows = int(begin[2] or 0), number, []
        elif _END.match(line):
            yield _to_passage(rows, document, part, name, begun_at or 1, warnings)
            document, part, begun_at, rows = default_id, 0, 0, []
        elif not _COMMENT.match(line) and (line or rows):
            rows.append((number, _columns(raw) if line else []))
    if begun_at:
        raise LinklensError(
            f"{name}, line {len(lines)}: the document from line {begun_at} has no '#end document'. Is it cut short?"
        )
    if any(columns for _, columns in rows):
        yield _to_passage(rows, document, part, name, rows[0][0], warnings)


def _columns(line: str) -> list[str]:
    line = line.strip(" \t")
    tabbed = [cell.strip(" ") for cell in line.split("\t")]
    # Only a word may hold a space; spaces anywhere else are separators.
    return (
        tabbed
        if len(tabbed) > 3 and sum(" " in cell for cell in tabbed) == (" " in tabbed[3])
        else re.split("[ \t]+", line)
    )


def _word_column(rows: list[Row]) -> int:
    """The word follows the word number, which is the last of the first three columns to hold only numbers."""
    filled = [columns for _, columns in rows if columns]
    for column in (2, 1, 0):
        if all(len(columns) > column + 1 and columns[column].isdecimal() for columns in filled):
            return column + 1
    usual = Counter(len(columns) for columns in filled).most_common(1)[0][0]
    return 3 if usual > 3 else max(0, usual - 2)


def _to_passage(rows: list[Row], document: str, part: int, name: str, begun_at: int, warnings: list[str]) -> Passage:
    word_column = _word_column(rows)
    spans = OpenSpans(name)
    sentences: list[list[str]] = [[]]
    word = 0
    for line, columns in rows:
        if not columns:
            sentences.append([])
            continue
        if len(columns) <= word_column:
            raise LinklensError(f"{name}, line {line}: expected a word in column {word_column + 1}.")
        sentences[-1].append(columns[word_column])
        label = columns[-1] if len(columns) > word_column + 1 else "-"
        if _LABEL.fullmatch(label):
            for opens, entity, closes in _BRACKET.findall(label):
                if opens:
                    spans.open(entity, word, line)
                if closes:
                    span = spans.close(entity, word, line)
                    spans.clusters[entity].append(span)
        elif re.search(r"[()|\d]", label) and "*" not in label:
            raise LinklensError(f"{name}, line {line}: {label[:40]!r} is not a coreference label such as (3|(4) or 3).")
        word += 1
    spans.require_closed()
    prose = join_words(sentences)
    return make_passage(
        f"{document}_part{part}" if part else document,
        prose.text,
        {entity: [prose.span(*span) for span in cluster] for entity, cluster in spans.clusters.items()},
        where=f"{name}, line {begun_at}",
        warnings=warnings,
        sentence_starts=prose.sentence_starts,
        book=document,
    )


def write(passages: Iterable[Passage]) -> str:
    """For the reference scorer. Words split at every mention's edges, so a key and its response line up."""
    lines = []
    for passage in passages:
        name = re.sub(r"[\s#]+", "_", passage.id)
        words = _words(passage)
        labels = _labels(passage, words)
        sentence_starts = set(passage.sentence_starts)
        lines.append(f"#begin document ({name}); part 000")
        number, open_mentions = 0, 0
        for (start, end), label in zip(words, labels, strict=True):
            if number and start in sentence_starts and not open_mentions:
                lines.append("")
                number = 0
            lines.append(f"{name}\t0\t{number}\t{passage.text[start:end]}\t{label or '-'}")
            number += 1
            open_mentions += label.count("(") - label.count(")")
        lines += ["", "#end document"]
    return "\n".join(lines) + "\n"


def _words(passage: Passage) -> list[tuple[int, int]]:
    edges = sorted({0, len(passage.text), *passage.spans.ravel().tolist()})
    word = re.compile(r"\w+(?:['’-]\w+)*|\S")
    return [match.span() for start, end in pairwise(edges) for match in word.finditer(passage.text, start, end)]


def _labels(passage: Passage, words: list[tuple[int, int]]) -> list[str]:
    first_at = {start: index for index, (start, _) in enumerate(words)}
    last_at = {end: index for index, (_, end) in enumerate(words)}
    closing: list[list[str]] = [[] for _ in words]
    opening: list[list[str]] = [[] for _ in words]
    for (start, end, entity), string in zip(reversed(passage.mentions), reversed(passage.strings), strict=True):
        if string.strip():
            first = first_at[end - len(string.lstrip())]
            last = last_at[start + len(string.rstrip())]
            opening[first].append(f"({entity})" if first == last else f"({entity}")
            closing[last] += [] if first == last else [f"{entity})"]
    # Closing first keeps two mentions of one entity apart when one ends on the word where the next begins.
    return ["|".join(closes + opens) for closes, opens in zip(closing, opening, strict=True)]
