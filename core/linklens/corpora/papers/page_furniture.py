"""From pages to one flow of lines: running heads go, and footnotes and figures wait for the sentence to end."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from rapidfuzz import fuzz, process

from linklens.corpora.papers import raised
from linklens.corpora.papers.left_out import left_out_lines
from linklens.corpora.papers.line_numbers import without_line_numbers
from linklens.corpora.papers.lines import Line
from linklens.corpora.papers.reading import Reading

_EDGE_LINES = 2
_NEARBY_PAGES = 4
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page )?\d[\d\W]{0,5}(?: of \d+)?\W*")
_IMPRINT = re.compile(
    r"(?i)^Proceedings of|\bpages \d+ ?[–-] ?\d+|©|\bc ?\S? ?(?:19|20)\d\d Association|^arXiv:|^Copyright|^@ ?\d{4} "
    r"|^(?:Published|Under review) as a|^Preprint\b"
)
_OWN_ID = re.compile(
    r"(?i)(?:doi:? ?|https?://(?:dx\.)?doi\.org/)+10\.|arXiv:\S+v\d+ +\[|(?:received|accepted|\(dated):? "
)
_CAPTION = re.compile(r"(?i)(?:figure|fig\.|table|algorithm) ?(?:\d+|[IVX]+)(?:[:.]|$| \|)")
_ENTRY = re.compile(r"\[\d+\] ")
_SMALL, _LARGE = 0.93, 1.15  # of the body's size


def in_reading_order(pages: Sequence[list[Line]], *, moves_figures: bool) -> Reading:
    """A figure within a sentence would be taken for a part of its claim. Moving it does not help a ranker."""
    pages, left_out = without_line_numbers(pages)
    furniture = _running_heads(pages)
    left_out += left_out_lines("page header or footer", furniture)
    apart = set(furniture)
    return Reading(
        _flow([[line for line in lines if line not in apart] for lines in pages], moves_figures),
        imprint=" ".join(line.text for lines in pages[:1] for line in lines if line in apart or _is_own_id(line)),
        left_out=left_out,
    )


def _is_own_id(line: Line) -> bool:
    """Unlike that of a work which a footnote cites."""
    return bool(_OWN_ID.match(line.text))


def _flow(pages: Sequence[list[Line]], moves_figures: bool) -> list[Line]:
    prose = [line for lines in pages for line in lines if line.is_prose]
    if not prose:
        return [line for lines in pages for line in lines]
    size = median(line.size for line in prose)
    width = median(line.right - line.left for line in prose)
    flow: list[Line] = []
    waiting: list[Line] = []
    for column in (column for lines in pages for column in _columns(lines, width)):
        end = len(column) - _footnote_lines(column, size)
        is_midway = flow and flow[-1].is_prose and not flow[-1].ends_a_sentence
        start = _figure_lines(column[:end], size, width) if is_midway and moves_figures else 0
        waiting += [*column[:start], Line("")] if start else []
        for line in column[start:end]:
            if waiting and (not flow or flow[-1].ends_a_sentence):
                flow += [Line(""), *waiting]
                waiting = []
            flow.append(line._replace(stands_out=line.size > _LARGE * size))
        waiting += [*column[end:], Line("")] if column[end:] else []
    return [*flow, Line(""), *waiting]


def _running_heads(pages: Sequence[list[Line]]) -> list[Line]:
    """A line at the head or foot of a page that, but for its numbers, stands at that height on a nearby page too."""

    def words(line: Line) -> str:
        return re.sub(r"[\d\s]+", "", line.text)

    by_height = [sorted(lines, key=lambda line: line.baseline) for lines in pages]
    edges = [{*lines[:_EDGE_LINES], *lines[-_EDGE_LINES:]} for lines in by_height]
    within = Counter(words(line) for lines in by_height for line in lines[_EDGE_LINES:-_EDGE_LINES])
    found = []
    for number, lines in enumerate(pages):
        nearby = edges[max(0, number - _NEARBY_PAGES) : number] + edges[number + 1 : number + 1 + _NEARBY_PAGES]
        furniture = {line for line in edges[number] if _PAGE_NUMBER.fullmatch(line.text)}
        if number == 0:  # where an imprint may stand beneath the number
            furniture |= {line for line in by_height[0][:4] if line.text.isdecimal()}
        for line in edges[number] - furniture:
            level = [words(one) for others in nearby for one in others if abs(one.baseline - line.baseline) < line.size]
            repeats_anywhere = within[words(line)] > len(pages)
            is_text = _CAPTION.match(line.text) or _ENTRY.match(line.text) or repeats_anywhere
            if not is_text and process.extractOne(words(line), level, scorer=fuzz.ratio, score_cutoff=88):
                furniture.add(line)
        if number == 0:
            furniture |= {line for line in [*by_height[0][:3], *lines[:2], *lines[-2:]] if _IMPRINT.search(line.text)}
        found += [line for line in lines if line in furniture]
    return found


def _columns(lines: list[Line], width: float) -> Iterator[list[Line]]:
    """A new one starts where the text jumps up the page and across it."""
    starts = [
        n
        for n, (above, below) in enumerate(pairwise(lines), start=1)
        if below.baseline > above.baseline + 8 * above.size and below.left > above.left + width / 2
    ]
    return (lines[start:end] for start, end in pairwise([0, *starts, len(lines)]) if start < end)


def _figure_lines(column: list[Line], size: float, width: float) -> int:
    """How many at its head are a figure or a table with its caption, which the text goes round."""

    def is_text(line: Line) -> bool:
        return line.is_prose and abs(line.size - size) < 0.05 * size and line.right - line.left > 0.8 * width

    has_a_caption = False
    for n, line in enumerate(column):
        drop = line.drop_from(column[n - 1]) if n else None
        if _CAPTION.match(line.text):
            has_a_caption = True
        elif is_text(line) and not (has_a_caption and drop and drop < 1.6 * size):
            return n if has_a_caption else 0
    return len(column) if has_a_caption else 0


def _footnote_lines(column: list[Line], size: float) -> int:
    """How many at its foot are small print, from a footnote's mark on, under a wider gap than lines usually have."""
    pitch = Counter(round(above.baseline - below.baseline) for above, below in pairwise(column)).most_common(1)
    count = 0
    for n in range(len(column) - 1, max(0, len(column) - 20), -1):
        rest = [line.size for line in column[n:] if len(line.text) > 3]
        is_apart = column[n - 1].baseline - column[n].baseline > 1.2 * pitch[0][0]
        is_marked = re.match(r"\d{1,2}(?![\d.)])|[*∗†‡]", raised.lowered(column[n].text))
        if rest and max(rest[0], median(rest)) < _SMALL * size and is_apart and is_marked:
            count = len(column) - n
    return count
