"""Whether a paper is the one that an entry of a reference list names."""

import re
from functools import cached_property
from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from linklens.corpora.papers import raised
from linklens.corpora.papers.paper import Paper
from linklens.corpora.papers.references.entry import YEAR, Entry, folded, identifiers, squeezed

Basis = Literal["DOI", "arXiv id", "title and authors", "title alone", "authors alone"]
_STRENGTH: dict[Basis, int] = {"DOI": 4, "arXiv id": 4, "title and authors": 3, "title alone": 2, "authors alone": 1}
_SAME, _LIKE = 92, 75  # of two titles, out of 100
_OPENING_SENTENCES = 3
_FIRST_NAME_WORDS = 5
_MOST_WORDS = 1000
_NEGATION = re.compile(r"(?i)\b(?:not|no(?!\.)|never|cannot|without|fails? to)\b|n['’]t\b")
_SERIAL = re.compile(r"(?<![^\W_])(?:\d+|[IVX]{1,4})(?![^\W_])")


class Likeness(NamedTuple):
    """The greater is the better."""

    strength: int  # 0 if it is not that paper
    closeness: float
    basis: Basis | None
    doubt: str = ""  # why a paper that resembles the entry is not taken for it


class Identity:
    """What a paper's first page says about it."""

    def __init__(self, paper: Paper) -> None:
        self._paper = paper
        self._title = raised.without_raised(paper.title or paper.texts[0])[:300]
        self._opening = " ".join(paper.texts[:_OPENING_SENTENCES])[:900]
        self._front = squeezed(raised.without_raised(f"{paper.imprint} {self._title} {paper.authors}"))[:3000]
        self._identifiers = identifiers(paper.imprint)

    @cached_property
    def _people(self) -> list[str]:
        """Where no authors were told apart, they may be among the first sentences."""
        paper = self._paper
        where = f"{paper.authors} {paper.imprint} {self._title}" if paper.authors else self._opening
        return [folded(word) for word in re.findall(r"[^\W\d]+", raised.without_raised(where).replace("`", ""))]

    def _place_of(self, surname: str, within: int = _MOST_WORDS) -> int | None:
        """Among the words that name its authors. A scan may have split a name or misread a letter."""
        wanted = folded(surname.rpartition(" ")[2])
        words = self._people
        for place in range(min(within, len(words)) if wanted else 0):
            for spelling in ("".join(words[place : place + count]) for count in (1, 2, 3)):
                is_marked = len(wanted) > 3 and spelling[:-1] == wanted  # with an address's letter
                if spelling == wanted or is_marked or (len(wanted) > 5 and fuzz.ratio(spelling, wanted) >= 85):
                    return place
        return None

    def likeness(self, entry: Entry) -> Likeness:
        theirs = identifiers(entry.text)
        for kind in ("DOI", "arXiv id"):
            if kind in theirs and theirs[kind] == self._identifiers.get(kind):
                return Likeness(_STRENGTH[kind], 100, kind)
        closeness = self._title_closeness(entry)
        if closeness >= _LIKE:
            return self._by_title(entry, closeness)
        if entry.title:
            return Likeness(0, closeness, None, "another title") if self._is_first(entry) else Likeness(0, 0, None)
        is_another = any(kind in self._identifiers for kind in theirs)
        return Likeness(0, 0, None) if is_another else self._by_authors(entry)

    def _is_first(self, entry: Entry) -> bool:
        """Whether the entry's first author is the paper's."""
        first_name = re.split(r"[,;&\n]| and ", self._paper.authors)[0]
        words = min(len(re.findall(r"[^\W\d]+", first_name)), _FIRST_NAME_WORDS)
        return bool(entry.surnames) and self._place_of(entry.surnames[0], words) is not None

    def _title_closeness(self, entry: Entry) -> float:
        own = squeezed(self._title)
        listed = squeezed(entry.title)
        without_subtitle = [(squeezed(self._title.split(":")[0]), listed), (own, squeezed(entry.title.split(":")[0]))]
        scores = [fuzz.ratio(own, listed), *(fuzz.ratio(a, b) - 3 for a, b in without_subtitle if len(a) >= 15)]
        if len(own) >= 10 and own == squeezed(entry.title.split(". ")[0]):  # a short one, taken with what follows it
            scores.append(_SAME)
        # Either title may have been cut short or run on, but one within a much longer one is another.
        if len(own) >= max(15, 0.7 * len(listed)) and len(own) < len(entry.squeezed_text):
            scores.append(fuzz.partial_ratio(own, entry.squeezed_text) - 2)
        if len(listed) >= 15:
            front = self._front if self._paper.authors else squeezed(self._opening)
            is_a_part = len(listed) < 0.7 * len(own) and fuzz.partial_ratio(listed, own) >= _SAME
            within = fuzz.partial_ratio(listed, front) - 4 if len(front) >= len(listed) else 0
            scores.append(min(within, _LIKE) if is_a_part and self._paper.authors else within)
        return max(scores)

    def _differs_in_a_word(self, entry: Entry) -> bool:
        """As "MUC-6" from "MUC-7", or "in hedges" from "in meadows". Only a negation may not be left out."""
        own_serials = set(_SERIAL.findall(self._title))
        listed_serials = set(_SERIAL.findall(entry.title.upper()))
        if own_serials and listed_serials and not own_serials & listed_serials:
            return True
        if (
            entry.title
            and self._paper.title
            and bool(_NEGATION.search(entry.title)) != bool(_NEGATION.search(self._title))
        ):
            return True
        front = self._front + squeezed(self._opening) * (not self._paper.authors)
        return _has_other_words(entry.title, front) and _has_other_words(self._title, entry.squeezed_text)

    def _by_title(self, entry: Entry, closeness: float) -> Likeness:
        has_author = bool(entry.surnames) and self._place_of(entry.surnames[0]) is not None
        is_same = closeness >= (85 if has_author else _SAME) and not self._differs_in_a_word(entry)
        if not has_author and self._paper.authors and entry.surnames:
            return Likeness(0, closeness, None, "other authors")
        if not is_same:
            return Likeness(0, closeness, None, "another title")
        basis: Basis = "title and authors" if has_author else "title alone"
        return Likeness(_STRENGTH[basis], closeness + self._has_year(entry), basis)

    def _has_year(self, entry: Entry) -> bool:
        return bool(entry.year) and entry.year[:4] in self._paper.imprint

    def _by_authors(self, entry: Entry) -> Likeness:
        """For an entry with no title. All its authors must be there, the first one first."""
        places = [self._place_of(name) for name in entry.surnames if name] if self._is_first(entry) else []
        if not places or None in places:
            return Likeness(0, 0, None)
        years = [int(year) for year in re.findall(rf"\b{YEAR}\b", self._paper.imprint)]
        if entry.year and years and not any(-2 <= year - int(entry.year[:4]) <= 1 for year in years):
            return Likeness(0, _LIKE, None, "another year")
        printed = set(re.findall(r"\d+", self._paper.imprint))
        volume_and_page = len(printed.intersection(re.findall(r"\d{2,}", entry.text)))
        return Likeness(_STRENGTH["authors alone"], len(places) + volume_and_page, "authors alone")


def _has_other_words(title: str, other: str) -> bool:
    words = (squeezed(word) for word in re.findall(r"[^\W\d]{4,}", title))
    return any(fuzz.partial_ratio(word, other) < 80 for word in words)


def is_named_after(file_name: str, entry: Entry) -> bool:
    """For a file that cannot be read: by the entry's key, number or identifier, or its first author and year."""
    name = squeezed(file_name.rpartition(".")[0] or file_name)
    if name in {squeezed(entry.key), entry.label} - {""} or any(
        one in name for one in identifiers(entry.text).values()
    ):
        return True
    words = {folded(word) for word in re.findall(r"[^\W\d_]+", file_name)}
    years = re.findall(YEAR, file_name)
    return bool(entry.surnames and entry.folded_surnames[0] in words - {""} and years in ([], [entry.year[:4]]))
