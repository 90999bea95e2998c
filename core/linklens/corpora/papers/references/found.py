"""A run of lines that reads as a reference list."""

import re
from dataclasses import dataclass, field, replace

from linklens.corpora.papers.references.entry import Entry
from linklens.corpora.papers.references.printed import parse

_SAME_AUTHORS = re.compile(r"[—–_-]{2,}|—")


@dataclass
class Found:
    is_headed: bool
    worth: float = 0  # about the number of its entries that are beyond doubt
    entries: list[Entry] = field(default_factory=list)
    places: list[list[int]] = field(default_factory=list)  # of each entry's lines

    def add(self, places: list[int], text: str, label: str = "") -> None:
        entry = parse(text, label)
        if self.entries and _SAME_AUTHORS.match(text):
            entry = replace(entry, surnames=self.entries[-1].surnames)
        self.entries.append(entry)
        self.places.append(places)

    @property
    def taken(self) -> set[int]:
        return {place for places in self.places for place in places}
