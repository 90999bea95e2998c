"""What a paper holds besides its sentences. Nothing is dropped without being noted here."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from linklens.corpora.papers.lines import Line

Kind = Literal[
    "unreadable page",
    "unread file",
    "line of LaTeX that was not understood",
    "line of authors or addresses",
    "heading",
    "page header or footer",
    "line number",
    "table row",
    "formula",
    "picture or listing",
    "reference",
    "line of another reference list",
    "unused part of the bibliography",
]
# Unlike the others, these may hold sentences.
LOST: tuple[Kind, ...] = ("unreadable page", "unread file", "line of LaTeX that was not understood")


class LeftOut(NamedTuple):
    kind: Kind
    text: str
    page: int | None = None


def left_out_lines(kind: Kind, lines: Iterable[Line]) -> list[LeftOut]:
    return [LeftOut(kind, line.text, line.page) for line in lines if line.text]
