"""A numbered reference list, found by its numbers, whether or not it has a heading."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from linklens.corpora.papers import raised
from linklens.corpora.papers.headings import ends_a_reference_list
from linklens.corpora.papers.lines import Line
from linklens.corpora.papers.references.found import Found
from linklens.corpora.papers.references.printed import is_dated, is_names, joined, starts_with_initials

_STYLES = (
    re.compile(r"\[ ?(\d{1,4}) ?\]\.?\s*"),
    re.compile(r"(\d{1,4})\.(?:\s+|$|(?=[^\W\d]))"),
    re.compile(r"\(?(\d{1,4})\)\s*"),
    re.compile(r"(\d{1,3})(?:\s+|$|(?=[A-ZÀ-ÞĀ-ſ]))"),
)
_NEAR = 14  # lines, within which the next number is believed whatever follows it
_MOST_SKIPPED = 2


@dataclass(frozen=True)
class _Item:
    place: int
    page: int | None
    number: int
    label_length: int
    is_dated: bool
    starts_with_people: bool

    @property
    def is_entry(self) -> bool:
        return self.is_dated and self.starts_with_people


def numbered_lists(lines: Sequence[Line], headings: Collection[int]) -> Iterator[Found]:
    """Every chain of numbers from 1 that reads as references. They may overlap."""
    after_heading = {place + step for place in headings for step in (1, 2, 3)}
    for style in _STYLES:
        items = _items(lines, style)
        following = _following(items)
        worth: dict[_Item | None, float] = {None: 0}
        for item in sorted(items, key=lambda item: -item.number):
            worth[item] = worth[following[item]] + item.is_entry + 0.5 * item.is_dated - 0.6
        firsts = [item for item in items if item.place in after_heading and item.number <= 1 + _MOST_SKIPPED]
        firsts += sorted((item for item in items if item.number == 1), key=lambda item: (-worth[item], -item.place))[:3]
        for first in dict.fromkeys(firsts):
            chain = [first]
            while later := following[chain[-1]]:
                chain.append(later)
            is_headed = first.place in after_heading
            if _reads_as_references(chain, is_headed, is_bracketed=style is _STYLES[0]):
                yield _found(lines, chain, is_headed, worth[first])


def _items(lines: Sequence[Line], style: re.Pattern[str]) -> list[_Item]:
    labels = {n: label for n, line in enumerate(lines) if (label := style.match(raised.lowered(line.text[:12])))}
    items = []
    for place, label in labels.items():
        texts = [lines[place].text[label.end() :]]
        for n in range(place + 1, min(place + _NEAR, len(lines))):
            if (n in labels and int(labels[n][1]) == int(label[1]) + 1) or (any(texts) and not lines[n].text):
                break
            texts.append(lines[n].text)
        text = joined(texts)[:1500]
        has_people = starts_with_initials(text[:300]) or _starts_with_full_names(text)
        items.append(_Item(place, lines[place].page, int(label[1]), label.end(), is_dated(text), has_people))
    return items


def _starts_with_full_names(text: str) -> bool:
    opening = re.match(r"[^\d,.:(]{5,60}(?=[,.(])", text)
    return bool(opening and " " in opening[0] and is_names(opening[0]))


def _following(items: list[_Item]) -> dict[_Item, _Item | None]:
    by_number: defaultdict[int, list[_Item]] = defaultdict(list)
    for item in items:
        by_number[item.number].append(item)

    def next_of(item: _Item) -> _Item | None:
        near: list[_Item] = []
        far: list[_Item] = []
        for number in range(item.number + 1, item.number + 2 + _MOST_SKIPPED):
            same = by_number.get(number, [])
            start = bisect_right(same, item.place, key=lambda one: one.place)
            later = same[start : start + 5]
            close = [one for one in later if one.place <= item.place + _NEAR]
            near += sorted(close, key=lambda one: not one.is_entry)
            earlier = [
                one for one in same[max(0, start - 1) : start] if one.page and one.page == item.page
            ]  # a column early
            far += [one for one in (*later, *earlier) if one.is_entry]
        exact = [one for one in (*near, *far) if one.number == item.number + 1]
        return next(iter(exact + [one for one in near if one.is_dated]), None)

    return {item: next_of(item) for item in items}


def _reads_as_references(chain: list[_Item], is_headed: bool, *, is_bracketed: bool) -> bool:
    if is_headed:
        return 3 * sum(item.is_dated or item.starts_with_people for item in chain) > len(chain)
    # Footnotes are numbered too, but lie scattered over the pages.
    is_compact = len(chain) == 1 or median(abs(b.place - a.place) for a, b in pairwise(chain)) <= _NEAR
    entries = sum(item.is_entry for item in chain)
    return chain[0].number == 1 and is_compact and entries >= max(1 if is_bracketed else 2, 0.5 * len(chain))


def _found(lines: Sequence[Line], chain: list[_Item], is_headed: bool, worth: float) -> Found:
    starts = sorted(item.place for item in chain)
    ends = dict(zip(starts, [*starts[1:], len(lines)], strict=True))
    close = [range(start, end) for start, end in pairwise(starts) if end - start <= _NEAR]
    drops = [drop for span in close for n in span if (drop := lines[n + 1].drop_from(lines[n]))]
    found = Found(is_headed, worth)
    for item in chain:
        places = _own_lines(lines, item.place, ends[item.place], median(drops) if drops else None)
        texts = [lines[item.place].text[item.label_length :], *(lines[n].text for n in places[1:])]
        found.add(places, joined(texts), str(item.number))
    return found


def _own_lines(lines: Sequence[Line], start: int, end: int, pitch: float | None) -> list[int]:
    """A figure or a section may stand between two entries, and anything may follow the last."""
    between = [n for n in range(start, min(end, start + 2 * _NEAR + 1)) if lines[n].text]
    is_plain = all(lines[n].is_set_like(lines[start]) and not ends_a_reference_list(lines, n) for n in between[1:])
    if end < len(lines) and end - start <= _NEAR and is_plain:
        return between
    own = [start]
    while own[-1] + 1 < end and _goes_on(lines, start, own[-1] + 1, pitch):
        own.append(own[-1] + 1)
    rest = end
    while end < len(lines) and rest - 1 > own[-1] and _hangs_above(lines[rest - 1], lines[end]):
        rest -= 1
    return [*own, *range(rest, end)]


def _goes_on(lines: Sequence[Line], start: int, place: int, pitch: float | None) -> bool:
    first, above, line = lines[start], lines[place - 1], lines[place]
    if not line.text or ends_a_reference_list(lines, place) or place - start > 4 * _NEAR:
        return False
    if above is first and len(first.text) < 7:  # the label stands alone
        return True
    so_far = " ".join(one.text for one in lines[start:place])
    is_whole = is_dated(so_far) and re.search(r"[.)\]\d]$", so_far)
    reads_on = not is_whole or bool(re.match(r"[a-z\d(]|URL|DOI|PMID|Available", line.text))
    if not line.page:
        return reads_on
    drop = line.drop_from(above)
    if not line.is_set_like(first) or (drop and drop > 1.4 * (pitch or 1.5 * line.size)):
        return False
    return reads_on or bool(drop and line.left > first.left + 0.4 * line.size)


def _hangs_above(line: Line, next_entry: Line) -> bool:
    indent = line.left - next_entry.left
    return bool(line.page) and line.is_set_like(next_entry) and 0.4 * line.size < indent < 4 * line.size
