"""A table as the pages show it. Where its columns do not fit, each row becomes a card, so that no number is cut."""

import html

from linklens.figures.terms import meaning_in
from linklens.reports.table import Table, title_of

_ROWS_WITHOUT_SCROLLING = 24
_PIXELS_A_CHARACTER = 7
_PIXELS_BETWEEN = 14
_LONGEST_WORD = 22  # a longer one may be broken
# markup.css makes cards of a table that is narrower than this many of its frame's em.
_EMS = 20


def _least_width(titles: list[str], cells: list[list[str]]) -> int:
    """In pixels, with every line broken where it can be."""
    longest_words = (
        max((len(word) for text in column for word in text.split()), default=0)
        for column in zip(titles, *cells, strict=True)
    )
    return sum(min(length, _LONGEST_WORD) * _PIXELS_A_CHARACTER + _PIXELS_BETWEEN for length in longest_words)


def as_html(table: Table) -> str:
    titles = [title_of(column) for column in table.columns]
    cells = table.cells()
    kinds = ["number" if table.is_numeric(column) else "words" for column in table.columns]
    head = "".join(
        f'<th class="{kind}" title="{html.escape(meaning_in(title))}">{html.escape(title)}</th>'
        for kind, title in zip(kinds, titles, strict=True)
    )
    opening = [
        f'<td class="{kind}" data-column="{html.escape(title)}">' for kind, title in zip(kinds, titles, strict=True)
    ]
    rows = (" ".join(f"{tag}{html.escape(cell)}</td>" for tag, cell in zip(opening, row, strict=True)) for row in cells)
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    scrolls = " long" * (len(cells) > _ROWS_WITHOUT_SCROLLING)
    return (
        f'<div class="ll-table{scrolls}" style="font-size: {_least_width(titles, cells) / _EMS}px">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
