"""Which entries of its reference list each sentence of a manuscript cites."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz

from linklens.citations.bibliography import YEAR, Entry, folded

_NAME = r"(?:(?:[Vv]an|von|de|der|den|di|la|le) ){0,2}[^\W\d_a-z][^\W\d]{0,30}(?:['’-][^\W\d]{2,30}){0,2}"
_AUTHOR_AND_YEAR = re.compile(
    rf"\b(?P<names>{_NAME}(?:(?:, {_NAME}){{0,6}},? (?:and|&) {_NAME})?)"
    r"(?P<others>,? ?et\.? ?al ?\.?| and (?:colleagues|others))?(?:['’]s?)?,? ?[(\[]? ?"
    rf"(?P<years>{YEAR}[a-z]?(?: ?[,;] ?(?:{YEAR}[a-z]?|[a-f])\b)*)\b"
)
_NUMBERS = r"\d{1,3}(?: ?(?:[,;]|[-–—]{1,2}|,? and) ?\d{1,3})*"
# In the order in which they are tried: a manuscript has one style.
_NUMBERED = (
    re.compile(rf"\[ ?({_NUMBERS}) ?(?:[,:] ?(?:pp?\.|[A-Za-z§])[^\[\]]{{0,30}})?\]"),
    re.compile(rf"(?:(?<=[^\W\d]{{2}}[.,;)])|(?<=[a-z]{{3}}))({_NUMBERS.replace(' ?', '')})(?=[\s.,;]|$)"),
    re.compile(rf"(?<![Ee]q\. )(?<!quation )\(({_NUMBERS})\)"),
)


def cited_entries(sentences: Sequence[str], entries: Sequence[Entry]) -> list[set[Entry]]:
    by_number = {int(entry.label): entry for entry in entries if entry.label.isdecimal() and len(entry.label) < 5}
    by_label = {_key(entry.label): entry for entry in entries if entry.label and not entry.label.isdecimal()}
    by_year: dict[str, list[Entry]] = {}
    for entry in entries:
        by_year.setdefault(entry.year[:4], []).append(entry)
    named = [{*_by_author(text, by_year), *_by_label(text, by_label)} for text in sentences]
    by_style = [[set(_by_number(text, style, by_number)) for text in sentences] for style in _NUMBERED]
    # Raised and parenthesised numbers mean many things, so they count only where nothing else cites the list.
    if any(by_style[0]) or any(named):
        numbered = by_style[0]
    else:
        numbered = max(by_style[1:], key=lambda found: len(set().union(*found)))
    return [first | second for first, second in zip(named, numbered, strict=True)]


def _key(label: str) -> str:
    return re.sub(r"\W", "", label).casefold()


def _by_label(text: str, by_label: dict[str, Entry]) -> Iterator[Entry]:
    for inside in re.findall(r"\[([^\[\]]{1,200})\]", text):
        yield from (by_label[key] for key in map(_key, [inside, *re.split("[,;]", inside)]) if key in by_label)


def _by_number(text: str, style: re.Pattern[str], by_number: dict[int, Entry]) -> Iterator[Entry]:
    for listed in style.findall(re.sub(r"(?<=\d)\] ?[-–—]{1,2} ?\[(?=\d)", "-", text)):
        ranges = re.findall(r"(\d+)(?: ?[-–—]+ ?(\d+))?", listed)
        numbers = [number for first, last in ranges for number in range(int(first), int(last or first) + 1)]
        if numbers and min(numbers) > 0 and max(numbers) <= max(by_number, default=0):  # unlike the interval [0, 1]
            yield from (by_number[number] for number in numbers if number in by_number)


def _by_author(text: str, by_year: dict[str, list[Entry]]) -> Iterator[Entry]:
    for marker in _AUTHOR_AND_YEAR.finditer(text):
        names = [folded(name.split()[-1]) for name in re.split(r",? (?:and|&) |, ", marker["names"])]
        year = ""
        for given in re.findall(r"\w+", marker["years"]):
            year = given if len(given) > 1 else year[:4] + given
            same_year = [
                one for one in by_year.get(year[:4], ()) if one.year == year or 4 in map(len, (year, one.year))
            ]
            # What looks like a first name may be the sentence's first word, as in "Recently, Lee and Kim".
            for first in range(max(1, len(names) - 1)):
                if fitting := _fitting(names[first:], bool(marker["others"]), same_year):
                    yield from fitting
                    break


def _same(name: str, surname: str) -> bool:
    return bool(surname) and fuzz.ratio(name, surname) >= 85


def _fitting(names: list[str], has_others: bool, entries: list[Entry]) -> list[Entry]:
    """Of the first author's entries, those whose other authors fit best."""

    def fit(entry: Entry) -> int:
        return len(entry.surnames) > 2 if has_others else len(entry.surnames) == len(names)

    own = [entry for entry in entries if entry.surnames and _same(names[0], entry.surnames[0])]
    own = [entry for entry in own if all(fuzz.partial_ratio(name, folded(entry.text)) >= 80 for name in names[1:])]
    return [entry for entry in own if fit(entry) == max(map(fit, own))]
