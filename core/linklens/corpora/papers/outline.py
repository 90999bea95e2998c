"""A paper's lines sorted into paragraphs under their headings."""

from collections.abc import Sequence
from typing import NamedTuple

from linklens.corpora.papers.headings import LIST_ITEM, Headings
from linklens.corpora.papers.lines import Line
from linklens.corpora.papers.references.finding import AFTER_THE_LIST


class Paragraph(NamedTuple):
    section: str
    lines: list[Line]


def outline(lines: Sequence[Line], *, marks_all_headings: bool) -> tuple[list[Paragraph], list[Line]]:
    """The paragraphs, and the headings, which are in none of them."""
    paragraphs = [Paragraph("", [])]
    headings = []
    guessing = Headings()
    before = Line("")
    for place, line in enumerate(lines):
        section = paragraphs[-1].section
        guessing.is_after_references |= line is AFTER_THE_LIST
        title = line.text if line.is_heading else None
        if title is None and not marks_all_headings and not line.cites:
            title = guessing.title_of(lines, place, before)
        if title is not None:
            headings.append(line)
            paragraphs.append(Paragraph(title, [line] if line.cites else []))
        elif not line.text or (LIST_ITEM.match(line.text) and (before.ends_a_sentence or LIST_ITEM.match(before.text))):
            paragraphs.append(Paragraph(section, [line] if line.text else []))
        else:
            paragraphs[-1].lines.append(line)
        before = line if line.text or not before.page else before
    return [paragraph for paragraph in paragraphs if paragraph.lines], headings
