"""Which entries of its reference list each sentence of a manuscript cites, and with which of its words."""

import calendar
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from linklens.corpora.papers import raised
from linklens.corpora.papers.paper import Paper
from linklens.corpora.papers.references.entry import YEAR, Entry, folded

_PARTICLES = r"(?:(?:[Vv]an|[Vv]on|[Dd]e|[Dd]er|[Dd]en|[Dd]el|[Dd]i|[Dd]a|[Ll]a|[Ll]e|[Tt]er) ){0,2}"
_NAME = rf"{_PARTICLES}[^\W\d_a-z][^\W\d]{{0,30}}(?:['’-] ?[^\W\d]{{2,30}}){{0,2}}"
_SURNAME = rf"{_NAME}(?: {_NAME})??"
_AUTHOR_AND_YEAR = re.compile(
    rf"\b(?P<names>{_NAME}(?:(?:, {_SURNAME}){{0,12}},? (?:and|&) {_SURNAME})?)"
    r"(?:,? [JS]r\.?)?(?P<others>,? ?et\.? ?al ?\.?| and (?:colleagues|others|co-?workers))?"
    r"(?:['’]s?)?,? ?[(\[]? ?(?:e\.g\.,? )?"
    rf"(?P<years>{YEAR}[a-z]?(?: ?[,;] ?(?:{YEAR}[a-z]?|[a-f])\b)*)\b"
    r"(?:[,:] ?(?:pp?\.? ?)?\d+(?: ?[–-] ?\d+)?(?=[);\]]))?"
)
# Some publishers' dash comes through as an e.
_NUMBERS = r"\d{1,4}[a-d]?(?: ?(?:[,;e]|[-–—−]{1,2}|,? and) ?\d{1,4}[a-d]?)*"
_BRACKETED = re.compile(rf"\[ ?(?:[a-z][a-z., ]{{1,20}})?({_NUMBERS}) ?(?:[,:] ?(?:pp?\.|[A-Za-z§])[^\[\]]{{0,30}})?\]")
_BRACKETED_RANGE = re.compile(r"\[(\d{1,4}\] ?[-–—]{1,2} ?\[\d{1,4})\]")
_AFTER_REF = re.compile(rf"\b[Rr]ef(?:erence)?s?\.? ?({_NUMBERS})\b")
# Not a power, of a number, a symbol or a unit, and not an isotope's mass.
_UNITS = "".join(rf"(?<![ /(\d]{unit})" for unit in ("cm", "mm", "km", "nm", "μm", "µm", "fm", "ft", "GeV", "MeV"))
_RAISED = re.compile(
    rf"(?<![{raised.DIGITS}⁻])(?:(?<!\d)|(?<=\d{{4}})|(?<=[A-Za-z-]\d)|(?<=[A-Za-z-]\d\d))(?<![\W\d][^\W\d])(?<!^)"
    rf"{_UNITS}(?!(?<![^\W\d])[{raised.DIGITS}]+[A-Z])({raised.RUN})"
)
# A raised number that has lost its height, as in text that was copied from a PDF.
_FLATTENED = re.compile(rf"(?:(?<=[^\W\d]{{2}}[.,;)])|(?<=[a-z]{{3}}))({_NUMBERS.replace(' ?', '')})(?=[\s.,;]|$)")
_PARENTHESISED = re.compile(rf"(?<![Ee]q\. )(?<![Ee]qs\. )(?<!quation )(?<!\w)\(({_NUMBERS})\)")
_STYLES = ((_BRACKETED, _BRACKETED_RANGE), (_RAISED,), (_PARENTHESISED,), (_FLATTENED,))
_MOST_IN_A_RANGE = 200
_NO_NAMES = {*calendar.month_name, "Spring", "Summer", "Autumn", "Fall", "Winter", "Act"}


class Marker(NamedTuple):
    start: int
    end: int
    entries: tuple[int, ...]  # places in the reference list
    file: str = ""
    line: int | None = None


def markers_of(manuscript: Paper) -> list[list[Marker]]:
    """For each sentence, in their order."""
    entries = manuscript.references
    by_key = {entry.key.lower(): place for place, entry in enumerate(entries) if entry.key}
    exact = [
        [
            Marker(cite.start, cite.end, places, cite.file, cite.line)
            for cite in origin.cites
            if (places := tuple(by_key[key] for key in map(str.lower, cite.keys) if key in by_key))
        ]
        for origin in manuscript.origins
    ]
    if manuscript.has_exact_citations:
        return exact
    typed = typed_markers(manuscript.texts, entries)
    return [
        sorted([*own, *(one for one in others if not _overlaps(own, one.start, one.end))])
        for own, others in zip(exact or [[]] * len(typed), typed, strict=True)
    ]


def typed_markers(sentences: Sequence[str], entries: Sequence[Entry]) -> list[list[Marker]]:
    by_number = {int(one.label): n for n, one in enumerate(entries) if one.label.isdecimal() and len(one.label) < 5}
    by_label = {_key(one.label): n for n, one in enumerate(entries) if one.label and not one.label.isdecimal()}
    by_year = _by_year(entries)
    named = [[*_by_author(text, entries, by_year), *_by_label(text, by_label)] for text in sentences]
    for text, found in zip(sentences, named, strict=True):
        found += list(_by_year_alone(text, entries, by_year, found))
    by_style = [
        [
            [one for pattern in (*style, _AFTER_REF) for one in _by_number(text, pattern, by_number)]
            for text in sentences
        ]
        for style in _STYLES
    ]
    # A manuscript has one style, and the numbers of the others are its notes and equations.
    numbered = max(by_style, key=_coverage)
    if _coverage(numbered) < _coverage(named):
        numbered = by_style[0]
    return [sorted(first + second) for first, second in zip(named, numbered, strict=True)]


def unlisted_citations(manuscript: Paper, markers: Sequence[Sequence[Marker]]) -> list[str]:
    """Names with a year that are written as a citation is, and fit no entry."""
    by_year = _by_year(manuscript.references)
    found = []
    for text, own in zip(manuscript.texts, markers, strict=True):
        written = filter(_is_written_as_a_citation, _AUTHOR_AND_YEAR.finditer(text))
        if unmarked := [one for one in written if not _overlaps(own, *one.span())]:
            # Where citations are exact, typed ones have not been looked up.
            listed = list(_by_author(text, manuscript.references, by_year))
            found += [one for one in unmarked if not _overlaps(listed, *one.span())]
    return list(dict.fromkeys(f"{one['names']}{one['others'] or ''} {one['years']}" for one in found))


def _overlaps(markers: Sequence[Marker], start: int, end: int) -> bool:
    return any(one.start < end and start < one.end for one in markers)


def _is_written_as_a_citation(found: re.Match[str]) -> bool:
    """Unlike a date, or a conference and its year."""
    before_the_year = found.string[found.start() : found.start("years")]
    is_in_brackets = re.search(r"[(\[;] ?$", found.string[max(0, found.start() - 2) : found.start()])
    has_the_form = (
        found["others"] or before_the_year.endswith("(") or (is_in_brackets and re.search(",| and |&", before_the_year))
    )
    is_closed = found["others"] or found.string[found.end() : found.end() + 1] in ")];"
    last_name = found["names"].split()[-1]
    return bool(has_the_form and is_closed and last_name[1:2].islower() and last_name not in _NO_NAMES)


def _by_year(entries: Sequence[Entry]) -> dict[str, list[int]]:
    by_year: defaultdict[str, list[int]] = defaultdict(list)
    for place, entry in enumerate(entries):
        by_year[entry.year[:4]].append(place)
    return by_year


def _coverage(markers: list[list[Marker]]) -> int:
    return len({place for found in markers for marker in found for place in marker.entries})


def _key(label: str) -> str:
    return re.sub(r"\W", "", raised.lowered(label)).casefold()


def _by_label(text: str, by_label: dict[str, int]) -> Iterator[Marker]:
    for found in re.finditer(r"\[([^\[\]]{1,200})\]", text) if by_label else ():
        keys = map(_key, [found[1], *re.split("[,;]", found[1])])
        if places := tuple(dict.fromkeys(by_label[key] for key in keys if key in by_label)):
            yield Marker(*found.span(), places)


def _by_number(text: str, style: re.Pattern[str], by_number: dict[int, int]) -> Iterator[Marker]:
    for found in style.finditer(text) if by_number else ():
        listed = re.sub(r"[\[\]]", "", raised.lowered(found[1]))
        ranges = [(int(a), int(b or a)) for a, b in re.findall(r"(\d{1,5})[a-d]?(?: ?[-–—−e]+ ?(\d{1,5}))?", listed)]
        # Unlike the interval [0, 1], or [1, 1000]. A number just past the list's end is the author's slip.
        if all(0 < first <= last <= max(by_number) + 2 and last - first < _MOST_IN_A_RANGE for first, last in ranges):
            numbers = [number for first, last in ranges for number in range(first, last + 1)]
            if places := tuple(by_number[number] for number in numbers if number in by_number):
                yield Marker(*found.span(), places)


def _by_author(text: str, entries: Sequence[Entry], by_year: dict[str, list[int]]) -> Iterator[Marker]:
    for marker in _AUTHOR_AND_YEAR.finditer(text):
        names = [folded(name.split()[-1]) for name in re.split(r",? (?:and|&) |, ", marker["names"].replace("- ", "-"))]
        places: list[int] = []
        year = ""
        for given in re.findall(r"\w+", marker["years"]):
            year = given if len(given) > 1 else year[:4] + given
            dated = by_year.get(year[:4], [])
            same_year = {
                n: entries[n] for n in dated if entries[n].year == year or 4 in map(len, (year, entries[n].year))
            }
            # What looks like a first name may be the sentence's first word, as in "Recently, Lee and Kim".
            tries = (_fitting(names[first:], bool(marker["others"]), same_year) for first in range(len(names)))
            places += next(filter(None, tries), [])
        if places:
            yield Marker(*marker.span(), tuple(places))


def _by_year_alone(
    text: str, entries: Sequence[Entry], by_year: dict[str, list[int]], found: list[Marker]
) -> Iterator[Marker]:
    """As in "Chen showed that flashes slow down (2021a)"."""
    for year in re.finditer(rf"\(({YEAR}[a-z]?)(?:[,:] ?(?:pp?\.? ?)?[\d–-]+)?\)", text):
        if not _overlaps(found, *year.span()):
            names = {folded(name) for name in re.findall(_NAME, text[: year.start()])}
            dated = (n for n in by_year.get(year[1][:4], []) if entries[n].year in (year[1], year[1][:4]))
            if places := tuple(n for n in dated if names.intersection(entries[n].folded_surnames[:1])):
                yield Marker(*year.span(), places)


def _same(name: str, surname: str) -> bool:
    """A citation may give only the last word of a surname."""
    last_word = folded(surname.rpartition(" ")[2])
    return bool(last_word) and max(fuzz.ratio(name, last_word), fuzz.ratio(name, folded(surname))) >= 85


def _fitting(names: list[str], has_others: bool, entries: dict[int, Entry]) -> list[int]:
    """Of the first author's entries, those whose other authors fit best."""

    def is_own(entry: Entry) -> bool:
        first_word = folded(re.split(r"\W", entry.text)[0])  # by which an organisation may be cited
        is_first = names[0] == first_word or (entry.surnames and _same(names[0], entry.surnames[0]))
        return bool(is_first) and all(fuzz.partial_ratio(name, entry.squeezed_text) >= 80 for name in names[1:])

    def fit(entry: Entry) -> bool:
        return len(entry.surnames) > 2 or "" in entry.surnames if has_others else len(entry.surnames) == len(names)

    own = {place: fit(entry) for place, entry in entries.items() if is_own(entry)}
    return [place for place, fits in own.items() if fits == max(own.values())]
