"""A line of a paper. A PDF's have a place on the page and a size; a source's may be whole paragraphs."""

import re
from typing import NamedTuple

from linklens.corpora.papers import raised

_SENTENCE_END = re.compile(rf"""[.!?:]["'”’)\]]*(?:(?<!\d\.) ?\d{{1,2}}| ?{raised.RUN})?$""")


class Cite(NamedTuple):
    """A citation that names its entries, as one in LaTeX does."""

    start: int  # in the text that holds it
    end: int
    keys: tuple[str, ...]
    file: str = ""
    line: int | None = None

    def moved(self, by: int) -> "Cite":
        return self._replace(start=self.start + by, end=self.end + by)


class Line(NamedTuple):
    text: str  # empty between paragraphs
    page: int | None = None
    left: float = 0
    right: float = 0
    baseline: float = 0  # up from the foot of the page
    size: float = 0
    second_word: float = 0  # where that starts, which is the line's true left if the first is its number
    stands_out: bool = False  # in larger type than the body's
    is_heading: bool = False  # by its source's markup
    file: str = ""
    number: int | None = None  # in that file
    cites: tuple[Cite, ...] = ()

    @property
    def ends_a_sentence(self) -> bool:
        return bool(_SENTENCE_END.search(self.text[-24:]))

    @property
    def is_prose(self) -> bool:
        """Mostly words in lower case, unlike a name, an address or a row of a table."""
        words = self.text.split()
        in_lower_case = sum(word.strip(",.;:()").islower() and "@" not in word for word in words)
        return len(words) > 3 and 2 * in_lower_case > len(words)

    def is_set_like(self, other: "Line") -> bool:
        return abs(self.size - other.size) <= 0.11 * max(self.size, other.size)

    def drop_from(self, above: "Line") -> float | None:
        """How far beneath that line it stands. None if it is in another column or on another page."""
        is_beneath = self.page == above.page and self.baseline < above.baseline
        overlaps = self.left < above.right + 4 * self.size and above.left < self.right + 4 * self.size
        return above.baseline - self.baseline if is_beneath and overlaps else None
