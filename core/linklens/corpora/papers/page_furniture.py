"""From pages to one flow of lines: running heads go, and footnotes wait for the sentence to end."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from rapidfuzz import fuzz, process

from linklens.corpora.papers.lines import Line

_EDGE_LINES = 2
_NEARBY_PAGES = 4
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page )?\d[\d\W]{0,5}(?: of \d+)?\W*")
_IMPRINT = re.compile(
    r"(?i)^Proceedings of|\bpages \d+ ?[–-] ?\d+|©|\bc ?\S? ?(?:19|20)\d\d Association|^arXiv:|^Copyright|^@ ?\d{4} "
    r"|^(?:Published|Under review) as a|^Preprint\b"
)
_CAPTION = re.compile(r"(?i)(?:figure|fig\.|table|algorithm) ?\d+(?:[:.]|$)")
_SMALL, _LARGE = 0.93, 1.15  # of the body's size


def in_reading_order(pages: Sequence[list[Line]]) -> list[Line]:
    pages = _without_running_heads([_without_line_numbers(lines) for lines in pages])
    prose = [line for lines in pages for line in lines if line.is_prose]
    if not prose:
        return [line for lines in pages for line in lines]
    size = median(line.size for line in prose)
    width = median(line.right - line.left for line in prose)
    flow: list[Line] = []
    waiting: list[Line] = []
    for column in (column for lines in pages for column in _columns(lines, width)):
        end = len(column) - _footnote_lines(column, size)
        for line in column[:end]:
            if waiting and (not flow or flow[-1].ends_a_sentence):
                flow = [*flow, Line(""), *waiting]
                waiting = []
            flow.append(line._replace(stands_out=line.size > _LARGE * size))
        waiting += [*column[end:], Line("")] if column[end:] else []
    return [*flow, Line(""), *waiting]


def _without_line_numbers(lines: list[Line]) -> list[Line]:
    """A manuscript under review counts its lines in the margin."""
    for pattern in (re.compile(r"^(\d{1,4})(?: |$)"), re.compile(r" (\d{1,4})$")):
        numbers = [int(found[1]) for line in lines if (found := pattern.search(line.text))]
        if sum(second == first + 1 for first, second in pairwise(numbers)) > max(9, len(lines) / 4):
            lines = [line._replace(text=text) for line in lines if (text := pattern.sub("", line.text))]
    return lines


def _without_running_heads(pages: Sequence[list[Line]]) -> list[list[Line]]:
    """A line at the head or foot of a page that, but for its numbers, stands at that height on a nearby page too."""

    def words(line: Line) -> str:
        return re.sub(r"[\d\s]+", "", line.text)

    by_height = [sorted(lines, key=lambda line: line.baseline) for lines in pages]
    edges = [{*lines[:_EDGE_LINES], *lines[-_EDGE_LINES:]} for lines in by_height]
    within = Counter(words(line) for lines in by_height for line in lines[_EDGE_LINES:-_EDGE_LINES])
    kept = []
    for number, lines in enumerate(pages):
        nearby = edges[max(0, number - _NEARBY_PAGES) : number] + edges[number + 1 : number + 1 + _NEARBY_PAGES]
        furniture = {line for line in edges[number] if _PAGE_NUMBER.fullmatch(line.text)}
        for line in edges[number] - furniture:
            level = [words(one) for others in nearby for one in others if abs(one.baseline - line.baseline) < line.size]
            is_text = _CAPTION.match(line.text) or within[words(line)] > len(pages)  # which repeats itself anywhere
            if not is_text and process.extractOne(words(line), level, scorer=fuzz.ratio, score_cutoff=88):
                furniture.add(line)
        if number == 0:
            furniture |= {line for line in [*by_height[0][:3], *lines[:2], *lines[-2:]] if _IMPRINT.search(line.text)}
        kept.append([line for line in lines if line not in furniture])
    return kept


def _columns(lines: list[Line], width: float) -> Iterator[list[Line]]:
    """A new one starts where the text jumps up the page and across it."""
    starts = [
        n
        for n, (above, below) in enumerate(pairwise(lines), start=1)
        if below.baseline > above.baseline + 8 * above.size and below.left > above.left + width / 2
    ]
    return (lines[start:end] for start, end in pairwise([0, *starts, len(lines)]) if start < end)


def _footnote_lines(column: list[Line], size: float) -> int:
    """How many at its foot are small print, from a footnote's mark on, under a wider gap than lines usually have."""
    pitch = Counter(round(above.baseline - below.baseline) for above, below in pairwise(column)).most_common(1)
    count = 0
    for n in range(len(column) - 1, max(0, len(column) - 20), -1):
        rest = [line.size for line in column[n:] if len(line.text) > 3]
        is_apart = column[n - 1].baseline - column[n].baseline > 1.2 * pitch[0][0]
        is_marked = re.match(r"\d{1,2}(?![\d.)])|[*∗†‡]", column[n].text)
        if rest and max(rest[0], median(rest)) < _SMALL * size and is_apart and is_marked:
            count = len(column) - n
    return count
