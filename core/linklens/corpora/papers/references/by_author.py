"""A reference list with no numbers: where each entry starts, and where the list ends."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from linklens.corpora.papers.headings import ends_a_reference_list
from linklens.corpora.papers.lines import Line
from linklens.corpora.papers.references.entry import YEAR, folded
from linklens.corpora.papers.references.found import Found
from linklens.corpora.papers.references.printed import FIELD_END, is_dated, is_names, joined, starts_with_initials

_LABEL = re.compile(r"\[([^\[\]]{1,60})\]\s*")
_VENUE = re.compile(r"(?:In|Proc\w*|Technical|Ph\.? ?D|Master|University|Association|Journal|Springer)\b")
_SAME_AUTHORS = re.compile(r"[—–_-]{2,}|—")
# As in "Lee and Kim (2020) showed", which is a sentence, or "Lee et al. (2020) 14", which is a row of a table.
_CITES = re.compile(rf"[^\d.]{{2,60}}(?:al\.)?,? \(?{YEAR}[a-z]?\)?,? [a-z\d]")
_BARE_INITIALS = re.compile(r"[A-Z][^\W\d]+,? [A-Z]{1,3}\b")
_SURNAME_FIRST = re.compile(rf"[^\W\da-z][\w'’-]+, [^\W\da-z][^\d.]+\. \(?{YEAR}[a-z]?[).]")  # as in Chicago's style
_LONGEST_INTERRUPTION = 150  # lines of a figure or a table within the list
_LONGEST_PREAMBLE = 4
_LOOKED_AT = 60  # lines, to tell how the list is laid out
_TRIED_STARTS = 30


def list_after(lines: Sequence[Line], heading: int) -> Found | None:
    found = _list_from(lines, heading + 1, is_headed=True)
    return found if found.entries else None


def list_with_no_heading(lines: Sequence[Line]) -> Found | None:
    """It must be in alphabetical order, and with initials or surnames first, since nothing else vouches for it."""
    openings = (line.text[:300] for line in lines)
    starts = [n for n, one in enumerate(openings) if n > 1 and (starts_with_initials(one) or _SURNAME_FIRST.match(one))]
    dense = [first for first, third in zip(starts, starts[2:], strict=False) if third - first <= 12]
    for start in dense[:_TRIED_STARTS]:
        found = _list_from(lines, start, is_headed=False)
        names = [folded("".join(entry.surnames[:1])) for entry in found.entries]
        if len(names) >= 3 and sum(a <= b for a, b in pairwise(names)) >= 0.85 * (len(names) - 1):
            return found
    return None


def _list_from(lines: Sequence[Line], start: int, *, is_headed: bool) -> Found:
    found = Found(is_headed)
    passed_over = 0
    for places in _pieces(lines, start):
        text = joined([lines[n].text for n in places])
        label = _LABEL.match(text)
        text = text[label.end() :] if label else text
        is_set_alike = not found.places or lines[places[0]].is_set_like(lines[found.places[0][0]])
        is_sure = _is_surely_an_entry(text) or bool(label and is_dated(text))
        if is_set_alike and (is_sure or (not passed_over and _may_be_an_entry(text))):
            found.add(places, text, label[1] if label else "")
            found.worth += is_sure
            passed_over = 0
        elif (passed_over := passed_over + len(places)) > (
            _LONGEST_INTERRUPTION if found.entries else _LONGEST_PREAMBLE
        ):
            break
    return found if found.worth else Found(is_headed)


def _is_surely_an_entry(text: str) -> bool:
    opening = FIELD_END.split(text[:300], maxsplit=1)[0]
    has_full_names = " " in opening.strip() and is_names(opening) and not re.search(r"\d", opening)
    has_people = (
        starts_with_initials(text[:300])
        or _BARE_INITIALS.match(text)
        or _SAME_AUTHORS.match(text)
        or (has_full_names and text.count(".") > 1)
    )
    return bool(has_people and is_dated(text) and len(text.split()) > 4 and not _is_a_sentence(text))


def _may_be_an_entry(text: str) -> bool:
    """One by an organisation, or with no date. It counts only straight after the heading or another entry."""
    opening = re.match(r"[^.(]{2,90}[.(]", text)
    is_caption = re.match(r"(?i)(?:fig|figure|table)\b|received|accepted|©|copyright", text)
    has_a_name = opening and (is_names(opening[0]) or re.match(rf" ?\(?{YEAR}[a-z]?[).]", text[opening.end() :]))
    is_work = starts_with_initials(text[:300]) or (has_a_name and is_dated(text))
    return bool(is_work and not is_caption and len(text.split()) > 3 and not _is_a_sentence(text))


def _is_a_sentence(text: str) -> bool:
    return bool(_CITES.match(text)) and not starts_with_initials(text[:300])


def _pieces(lines: Sequence[Line], start: int) -> Iterator[list[int]]:
    """The places of the lines of each entry, or of whatever else stands there, up to the next section."""
    starts_anew = _way_of_starting(lines, start)
    piece: list[int] = []
    for place in range(start, len(lines)):
        line = lines[place]
        if not line.text:
            continue
        if ends_a_reference_list(lines, place):
            break
        is_other_type = piece and not line.is_set_like(lines[piece[0]]) and len(line.text) > 3 and not _is_address(line)
        if piece and (is_other_type or starts_anew(piece, place)):
            yield piece
            piece = []
        piece.append(place)
    if piece:
        yield piece


def _is_address(line: Line) -> bool:
    """These are often in a typewriter's face, of another size."""
    return "/" in line.text and line.text.count(" ") < 4


def _way_of_starting(lines: Sequence[Line], start: int) -> Callable[[list[int], int], bool]:
    sample = [n for n in range(start, min(start + _LOOKED_AT, len(lines))) if lines[n].text]
    sample = sample[: next((k for k, n in enumerate(sample) if ends_a_reference_list(lines, n)), None)]
    if sample and _LABEL.match(lines[sample[0]].text):
        return lambda piece, place: bool(_LABEL.match(lines[place].text)) or _is_apart(lines, place)
    indented = [n for n in sample if _is_indented(lines, n)]
    if len(indented) >= max(1, len(sample) / 6):
        after_a_stop = {n for n in sample if lines[n - 1].text.endswith(".") or n == sample[0]}
        if len(after_a_stop.intersection(indented)) > 0.75 * len(indented):  # first lines are, and not the others
            return lambda piece, place: _is_indented(lines, place) or _is_apart(lines, place)
        return lambda piece, place: _starts_at_the_margin(lines, piece, place)
    return lambda piece, place: _is_apart(lines, place) or _reads_as_a_start(lines, piece, place)


def _is_indented(lines: Sequence[Line], place: int) -> bool:
    line = lines[place]
    around = (one for one in lines[max(0, place - 12) : place + 13] if one.page == line.page and one.is_set_like(line))
    return bool(line.page) and any(0.45 * line.size < line.left - one.left < 4.5 * line.size for one in around)


def _starts_at_the_margin(lines: Sequence[Line], piece: list[int], place: int) -> bool:
    text = lines[place].text
    if _is_indented(lines, place):  # or its column is askew, as on a scanned page
        return _is_apart(lines, place) and _reads_as_a_start(lines, piece, place)
    return not (text[0].isdigit() or (text[0].islower() and not is_names(text.split(",")[0][:20].rsplit(" ", 1)[0])))


def _is_apart(lines: Sequence[Line], place: int) -> bool:
    """By a blank line, or on a page by more space than the lines around it have."""
    if not lines[place].page:
        return not lines[place - 1].text
    around = lines[max(0, place - 8) : place + 8]
    drops = [drop for above, line in pairwise(around) if (drop := line.drop_from(above)) and drop > 0.8 * line.size]
    own = lines[place].drop_from(lines[place - 1])
    return bool(own and drops and own > 1.25 * min(drops))


def _reads_as_a_start(lines: Sequence[Line], piece: list[int], place: int) -> bool:
    """The entry so far has its year and title, and this line starts with people."""
    before = " ".join(lines[n].text for n in piece[-20:])
    line = lines[place].text
    has_a_title = len([one for one in FIELD_END.split(before) if len(one) > 3]) > 1 or not is_names(before)
    is_broken_off = re.search(r"(?:[-,:&]|\b(?:[Ii]n|and|of|[A-Z]\.))$", before)
    if not (has_a_title and is_dated(before)) or is_broken_off:
        return False
    if starts_with_initials(line[:300]) or _SAME_AUTHORS.match(line):
        return True
    is_people = re.search(rf"\b[A-Z]\.|, [A-Z]| and |^\D+{YEAR}", line) and not _VENUE.match(line)
    ends_cleanly = re.search(r"[.)]$", before) or re.match(rf"[^\d]+\. \(?{YEAR}", line)
    return bool(is_people and ends_cleanly and is_names(FIELD_END.split(line)[0][:40].rsplit(" ", 1)[0]))
