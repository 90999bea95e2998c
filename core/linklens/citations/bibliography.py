"""A manuscript's reference list as entries, and which entry is a given paper."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz import fuzz

from linklens.corpora.papers.paper import Paper

YEAR = r"(?:1[6-9]|20)\d\d"
_LABELS = (re.compile(r"\[([^\[\]]{1,40})\]\s*"), re.compile(r"\(?(\d{1,3})[.)]?\s+(?=\D)"))
_PARTICLES = {"van", "von", "de", "der", "den", "del", "di", "da", "dos", "du", "la", "le", "ter", "ten", "bin"}
_AMONG_NAMES = {"and", "et", "al", "ed", "eds", "editor", "editors", *_PARTICLES}
# Where the authors, the year, the title and the venue part: not after an initial.
_FIELD_END = re.compile(
    rf"""(?<![^\w'’][A-Z])(?<!^[A-Z])[.?!]["”]?\s+|,?\s*["“”]|``|''|\(?\b{YEAR}[a-z]?\b\)?[.,:]?|(?<=\.):"""
)
_VENUE = re.compile(r"(?:In|Proc\w*|Technical|Ph\.? ?D|Master|University|Association|Journal|Springer)\b")
_OPENING_SENTENCES = 2


@dataclass(frozen=True)
class Entry:
    text: str
    label: str  # as in [3] or [Kog90]; empty in a list by author and year
    surnames: tuple[str, ...]  # folded
    year: str  # with its letter, as in 2001a
    title: str


def folded(text: str) -> str:
    """Letters alone, in lower case and without accents."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text).casefold()))


def read_entries(lines: Sequence[str]) -> list[Entry]:
    for pattern in _LABELS:
        labels = _in_sequence({n: found for n, line in enumerate(lines) if (found := pattern.match(line))})
        if labels and not any(lines[2 : min(labels)]):
            bounds = pairwise([*labels, len(lines)])
            return [_entry([lines[a][labels[a].end() :], *lines[a + 1 : b]], labels[a][1]) for a, b in bounds]
    starts = [0]
    for n in range(1, len(lines)):
        if _starts_an_entry(lines[max(starts[-1], n - 20) : n], lines[n]):
            starts.append(n)
    return [_entry(lines[a:b], "") for a, b in pairwise([*starts, len(lines)]) if any(lines[a:b])]


def _in_sequence(labels: dict[int, re.Match[str]]) -> dict[int, re.Match[str]]:
    """A wrapped line may start with a number too, but seldom with the next one."""
    kept = {}
    last = 0
    for n, label in labels.items():
        if label[0][0] == "[" or last < int(label[1]) <= last + 2:
            kept[n] = label
            last = int(label[1]) if label[1].isdecimal() else last
    return kept


def _is_names(text: str) -> bool:
    words = re.findall(r"[^\W\d]+", text)
    return bool(words) and all(not word[0].islower() or word in _AMONG_NAMES or len(word) < 3 for word in words)


def _starts_an_entry(so_far: Sequence[str], line: str) -> bool:
    """The entry so far has its year and title, and this line starts with people."""
    before = " ".join(so_far)
    opening = _FIELD_END.split(line)[0]
    if not so_far[-1]:
        return True
    has_a_title = len([one for one in _FIELD_END.split(before) if len(one) > 3]) > 1 or not _is_names(before)
    is_complete = (
        has_a_title and re.search(YEAR, before) and not re.search(r"(?:[-,:]|\b(?:[Ii]n|and|of|[A-Z]\.))$", before)
    )
    is_people = re.search(rf"\b[A-Z]\.|, [A-Z]| and |^\D+{YEAR}", line) and not _VENUE.match(line)
    ends_cleanly = re.search(r"[.)]$", before) or re.match(rf"[^\d]+\. \(?{YEAR}", line)
    return bool(is_complete and is_people and ends_cleanly and _is_names(opening[:40].rsplit(" ", 1)[0]))


def _entry(lines: Sequence[str], label: str) -> Entry:
    text = re.sub(r"(?<=\w)- (?=[a-z])", "", " ".join(filter(None, lines))).lstrip("-*• ")
    authors, *fields = [one.strip() for one in _FIELD_END.split(text) if one.strip()] or [""]
    if not _is_names(authors):  # the last name ended in an initial, or only a comma stands before the title
        ends = [one.end() for one in re.finditer(r"[.,] ", authors) if _is_names(authors[: one.end()])] or [0]
        authors, fields = authors[: ends[-1]], [authors[ends[-1] :], *fields]
    year = re.search(rf"\b{YEAR}[a-z]?\b", text)
    title = next((one for one in fields if len(folded(one)) > 7), "")
    return Entry(text, label, _surnames(authors), year[0] if year else "", title)


def _is_initials(word: str, authors: str) -> bool:
    return len(word.strip("-")) == 1 or (word.isupper() and len(word) < 4 and not authors.replace("and", "").isupper())


def _surnames(authors: str) -> tuple[str, ...]:
    """The last full word of each name. In "Stolcke, Andreas, Klaus Ries" the second part is a first name."""
    parts = [re.findall(r"[^\W\d][\w'’-]*", part) for part in re.split(r"[,;&]|\band\b", authors)]
    names = [
        [word for word in words if word not in _AMONG_NAMES and not _is_initials(word, authors)] for words in parts
    ]
    if (
        len(names) > 1
        and len(names[0]) == 1
        and "," in authors
        and len(parts[0]) - len(_PARTICLES & set(parts[0])) == 1
    ):
        del names[1]
    return tuple(folded(words[-1]) for words in names if words) + ("",) * ("et al" in authors)


def find_entry(paper: Paper, entries: Sequence[Entry]) -> Entry | None:
    """By its title. Unless that is whole and all but exact, the first author must be on the paper too."""
    title = folded(paper.texts[0])[:250]
    opening = title + folded(" ".join([paper.authors, *paper.texts[1:_OPENING_SENTENCES]]))[:600]

    def likeness(entry: Entry) -> float:
        listed = folded(entry.title)
        first = entry.surnames[0] if entry.surnames else ""
        has_author = len(first) > 1 and fuzz.partial_ratio(first, opening) >= 85
        whole = fuzz.ratio(title, listed)
        within = fuzz.partial_ratio(listed, opening) if len(listed) >= 15 else 0
        around = fuzz.partial_ratio(title, folded(entry.text)) if 15 <= len(title) < len(folded(entry.text)) else 0
        is_sure = whole >= 92 or (len(title) >= 30 and around >= 97 and not paper.authors)
        return (
            max(whole, within, around) + whole + 20 * has_author
            if is_sure or (has_author and max(whole, within, around) >= 85)
            else 0
        )

    best = max(entries, key=likeness, default=None)
    return best if best and likeness(best) else None
