"""A line of a paper. Only a PDF's lines have a place and a size."""

import re
from typing import NamedTuple


class Line(NamedTuple):
    text: str  # empty between paragraphs
    page: int | None = None
    left: float = 0
    right: float = 0
    baseline: float = 0  # up from the foot of the page
    size: float = 0
    stands_out: bool = False  # in larger type than the body's

    @property
    def ends_a_sentence(self) -> bool:
        return bool(re.search(r"""[.!?:]["'”’)\]]*(?:(?<!\d\.) ?\d{1,2})?$""", self.text[-12:]))

    @property
    def is_prose(self) -> bool:
        """Mostly words in lower case, unlike a name, an address or a row of a table."""
        words = self.text.split()
        return len(words) > 3 and 2 * sum(word.strip(",.;:()").islower() and "@" not in word for word in words) > len(
            words
        )
