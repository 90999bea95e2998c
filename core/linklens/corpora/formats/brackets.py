"""A notation for typing labels: `[Ada|ada] fed [[her|ada] cat|cat].`"""

import re
from collections.abc import Hashable, Iterator

from linklens.corpora.formats.document import Document, Source
from linklens.corpora.limits import MAX_NESTING
from linklens.corpora.passage import Passage, make_passage
from linklens.errors import LinklensError

_MARK = re.compile(r"\\([\[\]|\\])|\[|\|([^\[\]|\n]*)\]|\]")
_TITLE = re.compile(r"(?im)^#[ \t]*doc(?:ument)?[ \t]*[:=][ \t]*(.+?)[ \t]*$")


def recognises(text: str) -> bool:
    return bool(re.search(r"\|[^\[\]|\n]+\]|\[[^\[\]|\n]+\|", text))


def read(source: Source) -> Iterator[Document]:
    """A line `# doc: NAME` starts another document."""
    parts = [source.default_id, *_TITLE.split(source.text)]
    line = 1
    for title, body in zip(parts[::2], parts[1::2], strict=True):
        if body.strip():
            blank_lines = body[: len(body) - len(body.lstrip())].count("\n")
            yield Document.of(_read_document(body.strip(), title, source.name, line + blank_lines, source.warnings))
        line += body.count("\n")


def _read_document(body: str, title: str, name: str, first_line: int, warnings: list[str]) -> Passage:
    def fail(position: int, problem: str) -> LinklensError:
        return LinklensError(
            f"{name}, line {first_line + body.count(chr(10), 0, position)}: {problem} "
            "A mention is written [words|entity], and a plain bracket \\[ or \\]."
        )

    pieces: list[str] = []
    opened: list[tuple[int, int]] = []  # offsets in the plain text and in the source
    mentions: list[tuple[int, int, str]] = []
    length = consumed = 0
    for mark in _MARK.finditer(body):
        pieces.append(body[consumed : mark.start()] + (mark[1] or ""))
        length = length + len(pieces[-1])
        consumed = mark.end()
        if mark[0] == "[":
            opened.append((length, mark.start()))
            if len(opened) > MAX_NESTING:
                raise fail(mark.start(), f"mentions nest deeper than the limit of {MAX_NESTING}.")
        elif not mark[1]:
            if not opened:
                raise fail(mark.start(), "a bracket closes that never opened.")
            if not (mark[2] or "").strip() or opened[-1][0] == length:
                raise fail(mark.start(), "a mention lacks its words or its entity.")
            mentions.append((opened.pop()[0], length, mark[2].strip()))
    if opened:
        raise fail(opened[-1][1], "a bracket opens and is never closed.")
    text = "".join(pieces) + body[consumed:]
    clusters: dict[Hashable, list[tuple[int, int]]] = {}
    names: dict[Hashable, str] = {}
    for start, end, entity in sorted(mentions, key=lambda mention: (mention[0], -mention[1])):
        words = text[start:end]
        span = (end - len(words.lstrip()), start + len(words.rstrip()))
        clusters.setdefault(entity.casefold(), []).append(span)
        if not entity.isdecimal():
            names.setdefault(entity.casefold(), entity)
    return make_passage(title, text, clusters, where=f"{name}, line {first_line}", warnings=warnings, names=names)
