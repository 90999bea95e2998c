"""GAP: a paragraph of Wikipedia with one pronoun and two names, A and B."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace

from linklens.corpora.formats import delimited
from linklens.corpora.formats.document import Document, Source
from linklens.corpora.passage import make_passage
from linklens.errors import LinklensError
from linklens.lexicon import pronoun_class

_COLUMNS = ("id", "text", "pronoun", "pronoun-offset", "a", "a-offset", "a-coref", "b", "b-offset", "b-coref")
_TRUTH = {"true": True, "1": True, "false": False, "0": False}


def recognises(text: str) -> bool:
    return delimited.has_columns(text, _COLUMNS)


def _span(row: Mapping[str, str], column: str, where: str) -> tuple[int, int]:
    words = row[column].strip()
    offset = row[f"{column}-offset"].strip().removesuffix(".0")
    if not (words and offset.isdecimal() and len(offset) < 10 and row["text"].startswith(words, int(offset))):
        raise LinklensError(f"{where}: the text does not have {words[:40]!r} at {column.title()}-offset {offset[:20]}.")
    return int(offset), int(offset) + len(words)


def _is_answer(row: Mapping[str, str], column: str, where: str) -> bool:
    given = row[f"{column}-coref"].strip()
    if given.lower() not in _TRUTH:
        raise LinklensError(f"{where}: {column.upper()}-coref must be TRUE or FALSE, not {given[:20]!r}.")
    return _TRUTH[given.lower()]


def read(source: Source) -> Iterator[Document]:
    for line, row in delimited.rows(source.text, source.name):
        where = f"{source.name}, line {line}"
        pronoun = _span(row, "pronoun", where)
        names = {column: _span(row, column, where) for column in "ab"}
        answers = [names[column] for column in names if _is_answer(row, column, where)]
        others: dict[Hashable, list[tuple[int, int]]] = {
            column: [span] for column, span in names.items() if span not in answers
        }
        conditions = {
            "gender": pronoun_class(row["pronoun"]) or "other",
            "candidates": str(sum(span < pronoun for span in names.values())),
        }
        passage = make_passage(
            row["id"].strip(),
            row["text"],
            {0: [*answers, pronoun], **others},
            where=where,
            warnings=source.warnings,
            conditions=conditions,
        )
        if not answers:
            passage = replace(passage, unscorable="neither name is the answer")
        elif min(answers) > pronoun:
            passage = replace(passage, unscorable="the answer comes after the pronoun")
        yield Document.of(passage)
