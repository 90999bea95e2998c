"""What a reader is given and what it finds: a document as its file has it, before it is made into a passage."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from linklens.corpora.decoding import read_text
from linklens.corpora.passage import Passage

# A file may hold both the true clusters and a system's, so it matters what it is read as.
# A "text" is a corpus that need not have mentions.
Role = Literal["corpus", "text", "key", "response"]
FOR_SCORING = ("key", "response")
_MOST_NAMED = 12


@dataclass(frozen=True)
class Source:
    text: str
    name: str  # for messages
    warnings: list[str]
    role: Role = "corpus"
    read_other: Callable[[str], str | None] | None = None  # by name, where the files are not on disk

    def beside(self, suffix: str) -> str | None:
        """The text of the file that has the same name with this suffix."""
        if not Path(self.name).suffix:
            return None
        other = self.name.removesuffix(Path(self.name).suffix) + suffix
        if self.read_other or other == self.name:
            return self.read_other(other) if self.read_other else None
        return read_text(Path(other), self.warnings.append) if Path(other).is_file() else None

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
    left_out: Mapping[str, int] = field(default_factory=dict)  # what the file marks besides identity, in the plural

    @property
    def has_mentions(self) -> bool:
        return bool(self.passage.mentions) if self.words is None else any(self.clusters.values())

    @cached_property
    def passage(self) -> Passage:
        return self.make_passage()

    @classmethod
    def of(cls, passage: Passage, *, is_named: bool = True, left_out: Mapping[str, int] | None = None) -> "Document":
        return cls(passage.id, lambda: passage, is_named=is_named, left_out=left_out or {})


def left_out_notes(total: Counter[str]) -> list[str]:
    """One sentence, or none."""
    counts = [f"{name} ({count:,})" for name, count in total.most_common() if count]
    listed = ", ".join(counts[:_MOST_NAMED]) + f", and {len(counts) - _MOST_NAMED} other kinds" * (
        len(counts) > _MOST_NAMED
    )
    return [f"Only identity links between words count as coreference. Left out: {listed}."] if counts else []


def part_id(name: str, part: int) -> str:
    return f"{name}_part{part}" if part else name
