"""Taking the reference list out of a paper's lines. Only what reads as an entry goes, so no heading can hide text."""

from collections.abc import Sequence
from dataclasses import replace

from linklens.corpora.papers.headings import REFERENCES
from linklens.corpora.papers.left_out import LeftOut, left_out_lines
from linklens.corpora.papers.lines import Line
from linklens.corpora.papers.reading import Reading
from linklens.corpora.papers.references.by_author import list_after, list_with_no_heading
from linklens.corpora.papers.references.entry import Entry, squeezed
from linklens.corpora.papers.references.found import Found
from linklens.corpora.papers.references.numbered import numbered_lists

_MOST_HEADINGS = 50
AFTER_THE_LIST = Line("", is_heading=True)  # what follows belongs to no earlier section


def take_reference_list(reading: Reading) -> None:
    lines = reading.lines
    headings = [n for n, line in enumerate(lines) if REFERENCES.fullmatch(line.text)][-_MOST_HEADINGS:]
    if not (lists := _lists(lines, headings)):
        return
    main, *others = lists
    # A supplement's entries by author and year are cited like any others, but its numbers would start again.
    joining = [one for one in others if not _is_numbered(main) and not _is_numbered(one)]
    for found in (main, *joining):
        known = {entry.squeezed_text for entry in reading.entries}
        reading.entries += [entry for entry in found.entries if entry.squeezed_text not in known]
        for entry, places in zip(found.entries, found.places, strict=True):
            printed = f"[{entry.label}] {entry.text}" if entry.label else entry.text
            reading.left_out.append(LeftOut("reference", printed, lines[places[0]].page))
    for found in (one for one in others if one not in joining):
        reading.left_out += left_out_lines("line of another reference list", [lines[n] for n in sorted(found.taken)])
        reading.warnings.append(
            f"there is another reference list, of {len(found.entries):,} entries. Only the longest is used, so "
            "check each part apart."
        )
    if missing := _missing_numbers(main):
        reading.warnings.append(
            f"its reference list has no entry that could be read for number {', '.join(missing[:10])}."
        )
    taken = set().union(*(found.taken for found in lists))
    over_lists = [n for n in headings if taken.intersection(range(n + 1, n + 6))]
    reading.left_out += left_out_lines("heading", [lines[n] for n in over_lists])
    taken.update(over_lists)
    reading.lines = [
        AFTER_THE_LIST if n in taken else line for n, line in enumerate(lines) if n not in taken or n - 1 not in taken
    ]


def with_records(printed: Sequence[Entry], records: Sequence[Entry]) -> list[Entry]:
    """A reference manager's records, by which the text cites, each joined to its printed entry if it has one."""
    entries = list(printed)
    for record in records:
        fitting = (n for n, entry in enumerate(entries) if not entry.key and _is_printed_as(record, entry))
        place = min(fitting, key=lambda n: len(entries[n].text), default=None)
        if place is None:
            entries.append(record)
        else:
            entries[place] = replace(record, text=entries[place].text, label=entries[place].label)
    return entries


def _is_printed_as(record: Entry, entry: Entry) -> bool:
    has_the_author = "".join(record.folded_surnames[:1]) in entry.squeezed_text
    has_the_title = not entry.title or squeezed(record.title)[:60] in entry.squeezed_text
    return has_the_author and has_the_title and record.year in entry.text


def _is_numbered(found: Found) -> bool:
    return found.entries[0].label.isdecimal()


def _missing_numbers(found: Found) -> list[str]:
    numbers = {int(entry.label) for entry in found.entries if entry.label.isdecimal() and len(entry.label) < 5}
    is_counted = len(numbers) == len(found.entries) and max(numbers) < 2 * len(numbers) + 3
    return [str(number) for number in range(1, max(numbers)) if number not in numbers] if is_counted else []


def _lists(lines: Sequence[Line], headings: list[int]) -> list[Found]:
    """The main one first. Any other has a heading, and comes after it."""
    candidates = list(numbered_lists(lines, headings))
    numbered = {place for found in candidates if found.is_headed for place in found.taken}
    plain = (list_after(lines, n) for n in headings if not numbered.intersection(range(n + 1, n + 4)))
    candidates += filter(None, plain)
    if not candidates and (found := list_with_no_heading(lines)):
        return [found]
    chosen: list[Found] = []
    for found in sorted(candidates, key=lambda found: -(found.worth + 1) * (1 + 2 * found.is_headed)):
        is_own = not any(found.taken & one.taken for one in chosen)
        if not chosen or (
            is_own and found.is_headed and (_is_numbered(found) or min(found.taken) > min(chosen[0].taken))
        ):
            chosen.append(found)
    return chosen
