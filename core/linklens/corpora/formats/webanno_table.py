"""WebAnno TSV 3, which INCEpTION also writes, as text, words and the cells of each layer.

Read here because the one library for it, web-anno-tsv, knows a single layer of spans and no links.
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from linklens.corpora.formats.document import Source
from linklens.corpora.formats.prose import Prose, join_words
from linklens.corpora.spans import Span
from linklens.errors import LinklensError

_LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
_ROW = re.compile(r"((\d+)-\d+)(\.\d+)?\t(\d{1,12})-(\d{1,12})\t([^\t]*)\t?(.*)")
_ESCAPES = {"t": "\t", "n": "\n", "r": "", "f": " "}


class Cells(NamedTuple):
    """What one layer has on one word, or on a part of one."""

    line: int
    word: str  # as other cells refer to it
    span: Span
    values: list[list[str]]  # for each feature, those of the annotations that are stacked here


@dataclass
class Layer:
    kind: str  # SP for spans, CH for chains, RL for relations
    name: str
    features: list[str]
    rows: list[Cells] = field(default_factory=list)

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


class _Row(NamedTuple):
    line: int
    word: str
    sentence: str
    is_part: bool
    start: int  # in UTF-16 units
    end: int
    form: str
    cells: list[str]


def unescaped(value: str) -> str:
    return re.sub(r"\\([\\\[\]|_;*tnrf]|->)", lambda found: _ESCAPES.get(found[1], found[1]), value)


def split_cell(cell: str, separator: str = "|") -> list[str]:
    return re.findall(rf"(?:\\.|[^\\{separator}])+", cell)


def read_table(source: Source) -> tuple[Prose, list[Layer]]:
    layers: list[Layer] = []
    rows = []
    for number, line in enumerate(source.text.split("\n"), start=1):
        # A spreadsheet pads the header with tabs, and may quote it.
        if declared := _LAYER.fullmatch(line.strip(' \t"')):
            name, *features = declared[2].split("|")
            layers.append(Layer(declared[1], name, features or [""]))
        elif found := _ROW.fullmatch(line.lstrip(" ")):
            cells = [cell.strip() for cell in found[7].split("\t")]
            if len(cells) < sum(len(layer.features) for layer in layers) or (layers and not cells[0]):
                raise LinklensError(f"{source.name}, line {number}: it has fewer columns than the header names.")
            word, is_part = found[1] + (found[3] or ""), bool(found[3])
            rows.append(_Row(number, word, found[2], is_part, int(found[4]), int(found[5]), unescaped(found[6]), cells))
        elif line.startswith("#FORMAT=") and rows:
            raise LinklensError(f"{source.name}, line {number}: a second document starts. Give each its own file.")
        elif line.strip() and not line.lstrip('" ').startswith("#"):
            raise LinklensError(f"{source.name}, line {number}: expected a word's number, offsets and text, with tabs.")
    odd = [row for row in rows if len(row.form.encode("utf-16-le", "replace")) != 2 * (row.end - row.start)]
    if 2 * len(odd) > len(rows):
        raise LinklensError(
            f"{source.name}, line {odd[0].line}: the words do not fit their offsets. Is a column missing?"
        )
    prose = _prose([row for row in rows if not row.is_part])
    for row, span in zip(rows, _spans(rows, prose, source.name), strict=True):
        remaining = iter(row.cells)
        for layer in layers:
            own = [next(remaining) for _ in layer.features]
            if any(cell != "_" for cell in own):
                layer.rows.append(Cells(row.line, row.word, span, [split_cell(cell) for cell in own]))
    return prose, layers


def _prose(words: list[_Row]) -> Prose:
    """The offsets say where the spaces are. With one after every word, the text was tokenised beforehand."""
    neighbours = list(pairwise(words))
    if all(first.end != second.start for first, second in neighbours):
        sentences: dict[str, list[str]] = {}
        for word in words:
            sentences.setdefault(word.sentence, []).append(word.form)
        return join_words(list(sentences.values()))
    parts, spans, sentence_starts = [words[0].form], [(0, len(words[0].form))], [0]
    for first, second in neighbours:
        is_new = first.sentence != second.sentence
        gap = "" if first.end == second.start else "\n" if is_new and second.start - first.end > 1 else " "
        start = spans[-1][1] + len(gap)
        parts += [gap, second.form]
        spans.append((start, start + len(second.form)))
        sentence_starts += [start] * is_new
    return Prose("".join(parts), spans, sentence_starts)


def _spans(rows: list[_Row], prose: Prose, name: str) -> list[Span]:
    spans = []
    whole = iter(prose.word_spans)
    word, start = None, 0
    for row in rows:
        if not row.is_part:
            word = row
            spans.append(next(whole))
            start = spans[-1][0]
        elif word is None:
            raise LinklensError(f"{name}, line {row.line}: a part of a word comes before any word.")
        else:
            units = word.form.encode("utf-16-le", "replace")
            first, last = (len(units[: 2 * (at - word.start)].decode("utf-16-le", "ignore")) for at in row[4:6])
            spans.append((start + first, start + last))
    return spans
