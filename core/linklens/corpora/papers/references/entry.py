"""One entry of a reference list."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

YEAR = r"(?:1[6-9]|20)\d\d"
OTHERS = ""  # the last of the surnames, where the entry says "et al."
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_DOI = re.compile(r"\b10\.\d{4,9}/ ?[^\s,;\"<>]+")
_ARXIV = re.compile(r"(?i)(?:arxiv\W{1,3}(?:org/\w+/|preprint )?|abs/)(\d{4}\. ?\d{4,5})|\b([a-z-]{4,}/\d{7})")


def squeezed(text: str) -> str:
    """Letters and digits alone, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold().translate(_UNDECOMPOSED)))


def folded(text: str) -> str:
    return "".join(filter(str.isalpha, squeezed(text)))


def identifiers(text: str) -> dict[str, str]:
    """The first DOI and arXiv id."""
    doi = _DOI.search(text)
    arxiv = _ARXIV.search(text)
    return ({"DOI": squeezed(doi[0])} if doi else {}) | ({"arXiv id": squeezed(arxiv[1] or arxiv[2])} if arxiv else {})


@dataclass(frozen=True)
class Entry:
    text: str
    label: str = ""  # as in [3] or [Kog90], or a key of BibTeX; none in a list by author and year
    surnames: tuple[str, ...] = ()
    year: str = ""  # with its letter, as in 2001a
    title: str = ""  # none in many journals of physics and chemistry
    key: str = ""  # by which a source cites it

    @cached_property
    def folded_surnames(self) -> tuple[str, ...]:
        return tuple(map(folded, self.surnames))

    @cached_property
    def squeezed_text(self) -> str:
        return squeezed(self.text)

    @property
    def short_names(self) -> str:
        """As a citation has them."""
        names = [name for name in self.surnames if name != OTHERS]
        if not names:
            return self.key or " ".join(self.text.split()[:3]).rstrip(".,")
        return " and ".join(names) if len(self.surnames) == len(names) <= 2 else f"{names[0]} et al."


def from_fields(key: str, names: Sequence[tuple[str, str]], year: str, title: str, *others: str) -> Entry:
    """Written out as a printed one would be. A name is the given names and the surname."""
    people = ", ".join("et al." if last == OTHERS else f"{first} {last}".strip() for first, last in names)
    parts = [" ".join(part.split()).rstrip(".,") for part in (people, year, title, *others)]
    text = ". ".join(filter(None, parts)) + "."
    dated = re.search(rf"{YEAR}[a-z]?\b", year)
    return Entry(text, "", tuple(last for _, last in names), dated[0] if dated else "", parts[2], key)
