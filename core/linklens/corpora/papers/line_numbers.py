"""A manuscript under review counts its lines in the margin: every one, or every fifth."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from linklens.corpora.papers.left_out import LeftOut
from linklens.corpora.papers.lines import Line

_BEFORE = re.compile(r"^(\d{1,4})(?: |$)")
_AFTER = re.compile(r" (\d{1,4})$")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_FEWEST = 10
_NEIGHBOURS = 3  # on each side, among which a line's number must have the one before it or after it

Place = tuple[int, int]  # a page, and a line on it


def without_line_numbers(pages: Sequence[list[Line]]) -> tuple[list[list[Line]], list[LeftOut]]:
    kept = [list(lines) for lines in pages]
    left_out = []
    for pattern in (_BEFORE, _AFTER):
        for page, row in _counted(kept, pattern):
            line = kept[page][row]
            left_out.append(LeftOut("line number", pattern.findall(line.text)[0], line.page))
            left = line.second_word if pattern is _BEFORE else line.left
            kept[page][row] = line._replace(text=pattern.sub("", line.text), left=left)
        kept = [[line for line in lines if line.text] for lines in kept]
    return kept, left_out


def _counted(pages: list[list[Line]], pattern: re.Pattern[str]) -> list[Place]:
    """The whole paper decides, since a short page has too few lines to tell."""
    numbers = {
        (page, row): int(found[1])
        for page, lines in enumerate(pages)
        for row, line in enumerate(lines)
        if (found := pattern.search(line.text))
    }
    total = sum(map(len, pages))
    each = _in_steps(numbers, 1)
    # A list of references may be numbered in the same way, but nearly all its lines have a year.
    undated = [(page, row) for page, row in each if not _YEAR.search(pattern.sub("", pages[page][row].text))]
    if len(each) >= _FEWEST and len(undated) > max(total / 6, len(each) / 2):
        return each
    by_page = Counter(page for page, _ in undated)
    full_pages = {page for page, count in by_page.items() if count > max(_FEWEST, len(pages[page]) / 2)}
    if full_pages:
        return [place for place in each if place[0] in full_pages]
    if pattern is _AFTER:
        return []
    margins = [median(line.left - 0.8 * line.size for line in lines) if lines else 0 for lines in pages]
    in_margin = {(page, row): n for (page, row), n in numbers.items() if pages[page][row].left < margins[page]}
    fifths = _in_steps({place: n for place, n in in_margin.items() if n % 5 == 0}, 5)
    return fifths if len(fifths) > max(2, total / 12) else []


def _in_steps(numbers: dict[Place, int], step: int) -> list[Place]:
    values = list(numbers.values())
    if not any(second == first + step for first, second in pairwise(values)):
        return []
    return [
        place
        for n, (place, value) in enumerate(numbers.items())
        if value - step in values[max(0, n - _NEIGHBOURS) : n] or value + step in values[n + 1 : n + 1 + _NEIGHBOURS]
    ]
