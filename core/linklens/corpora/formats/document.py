"""What a reader is given and what it finds: a document as its file has it, before it is made into a passage."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from linklens.corpora.passage import Passage

# A file may hold both the true clusters and a system's, so it matters what it is read as.
Role = Literal["corpus", "key", "response"]


@dataclass(frozen=True)
class Source:
    text: str
    name: str  # for messages
    warnings: list[str]
    role: Role = "corpus"

    @property
    def default_id(self) -> str:
        return Path(self.name).stem


@dataclass(frozen=True)
class Document:
    """`score` compares documents by the places of their words, as other scorers do. All else takes the passage."""

    id: str
    make_passage: Callable[[], Passage]
    form: str = ""  # the file's format
    words: Sequence[str] | None = None  # None where the file has text and not words
    # A mention is its first and last word's numbers, unless it has gaps or empty nodes.
    clusters: Mapping[Hashable, Sequence[Hashable]] = field(default_factory=dict)
    numbered_id: str | None = None  # of a part, as e2e-coref writes it: NAME_0
    is_named: bool = True

    @cached_property
    def passage(self) -> Passage:
        return self.make_passage()

    @classmethod
    def of(cls, passage: Passage, *, is_named: bool = True) -> "Document":
        return cls(passage.id, lambda: passage, is_named=is_named)


def part_id(name: str, part: int) -> str:
    return f"{name}_part{part}" if part else name
