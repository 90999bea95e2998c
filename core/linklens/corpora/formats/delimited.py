"""Tables of text with a header row, separated by tabs or commas."""

import csv
import io
from collections.abc import Collection, Iterator
from typing import Any

from linklens.errors import LinklensError

SPACE_BEFORE_QUOTE = "A quotation mark after a space does not enclose a cell. Remove the spaces after the commas."


def _reader(text: str) -> Any:
    """A spreadsheet quotes some cells when it saves; the published files never start a cell with a quotation mark."""
    header = text.lstrip().partition("\n")[0]
    return csv.reader(io.StringIO(text), delimiter=max("\t,;", key=header.count), strict=True)


def column_names(text: str) -> list[str]:
    """The first line's cells, in lower case."""
    try:
        header: list[str] = next(_reader(text.lstrip()[:2000].partition("\n")[0]), [])
    except csv.Error:
        return []
    return [cell.strip().lower() for cell in header]


def has_columns(text: str, columns: Collection[str]) -> bool:
    return set(columns) <= set(column_names(text))


def is_quoted_after_a_space(cell: str) -> bool:
    return cell.startswith(" ") and cell.lstrip().startswith('"')


def rows(text: str, name: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row by its header's names in lower case, with its line."""
    reader = _reader(text)
    header: list[str] = []
    try:
        for cells in reader:
            if not "".join(cells).strip():
                continue
            if not header:
                header = [cell.strip().lower() for cell in cells]
            elif len(cells) < len(header) or "".join(cells[len(header) :]).strip():
                count = f"{len(cells)} columns, where the header has {len(header)}."
                advice = f" {SPACE_BEFORE_QUOTE}" * any(map(is_quoted_after_a_space, cells))
                raise LinklensError(f"{name}, line {reader.line_num}: {count}{advice}")
            else:
                yield reader.line_num, dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise LinklensError(
            f"{name}, line {reader.line_num}: a cell's quotation marks do not pair ({error})."
        ) from error
