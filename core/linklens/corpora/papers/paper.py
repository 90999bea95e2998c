"""A paper as a list of sentences, and the sentences that cite it."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from linklens.corpora.decoding import read_text
from linklens.corpora.papers.left_out import LeftOut
from linklens.corpora.papers.lines import Cite
from linklens.corpora.papers.references.entry import Entry
from linklens.errors import LinklensError, log
from linklens.keys import digest

MAX_SENTENCES = 20_000
MAX_CHARACTERS = 200 * MAX_SENTENCES
MAX_CITANCES = 1000

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})


class Sentence(NamedTuple):
    sid: int
    text: str
    section: str
    page: int | None = None  # counted from 1, in a PDF


class Origin(NamedTuple):
    """Where a sentence comes from."""

    paragraph: int = 0
    file: str = ""
    line: int | None = None
    cites: tuple[Cite, ...] = ()


@dataclass(frozen=True)
class Paper:
    id: str
    sentences: tuple[Sentence, ...]
    origins: tuple[Origin, ...] = ()  # one for each sentence, if it was read from a user's file
    # By these three it is matched to a manuscript's reference.
    title: str = ""
    authors: str = ""
    imprint: str = ""
    references: tuple[Entry, ...] = ()
    has_exact_citations: bool = False
    left_out: tuple[LeftOut, ...] = ()
    warnings: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # that were read for it, within its folder or archive
    lacks: str = ""  # why it may have no reference list

    @cached_property
    def texts(self) -> list[str]:
        return [sentence.text for sentence in self.sentences]

    @cached_property
    def key(self) -> str:
        return digest([sentence[:3] for sentence in self.sentences])


def without_ligatures(text: str) -> str:
    """And with accents composed, so that a name is the same however it was saved."""
    return unicodedata.normalize("NFC", text.translate(_LIGATURES))


def read_citances(path: Path) -> list[str]:
    """One a line. Blank lines are passed over, with a warning if that shifts the results against the lines."""
    lines = [" ".join(line.split()) for line in read_text(path).rstrip().split("\n")]
    for number, line in enumerate(lines, start=1):
        if line and not re.search(r"\w", line):
            raise LinklensError(f"{path}, line {number}: the citance is empty of words.")
    if not any(lines):
        raise LinklensError(f"{path}: the file is empty. Put one citing sentence on each line.")
    if blank := [str(number) for number, line in enumerate(lines, start=1) if not line]:
        log.warning(f"{path}: no result is given for the empty citance on line {', '.join(blank[:20])}.")
    return [line for line in lines if line]
