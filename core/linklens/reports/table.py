"""A table that can be shown or saved in any form, and in which users' text stays text."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabulate import tabulate

from linklens.coreference.measures import MEASURES
from linklens.files import write_atomically
from linklens.outputs import TABLE
from linklens.reports import latex

if TYPE_CHECKING:
    import pandas as pd

_TITLES = {
    "f1": "F1",
    "mrr": "MRR",
    "low": "95% low",
    "high": "95% high",
    "gap_low": "95% low",
    "gap_high": "95% high",
    "gap_is_clear": "Clear",
}
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_SIGNED = ("difference", "change", "excess", "gap", "gap_low", "gap_high", "effect")


def one_line(text: str) -> str:
    """A line break or a terminal's control code becomes a space."""
    return _CONTROLS.sub(" ", text)


def title_of(column: str) -> str:
    if column in MEASURES:
        return MEASURES[column].title
    return _TITLES.get(column) or column[:1].upper() + column[1:].replace("_", " ")


def in_sentence(measure: str) -> str:
    return title_of(measure).replace("Link", "link").replace("Weighted", "weighted")


def _cell_text(value: object, signed: bool) -> str:
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:+.3f}" if signed else f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


@dataclass(frozen=True)
class Table:
    rows: Sequence[dict[str, Any]]
    source: str = ""  # where the numbers came from; every export carries it

    @property
    def columns(self) -> list[str]:
        return list(self.rows[0]) if self.rows else []

    def only(self, *columns: str, first: int | None = None) -> "Table":
        rows = [{name: row[name] for name in columns or row if name in row} for row in self.rows[:first]]
        return Table(rows, self.source)

    def is_numeric(self, column: str) -> bool:
        return not any(isinstance(row[column], str) for row in self.rows)

    def cells(self) -> list[list[str]]:
        signed = {column for column in self.columns if column.endswith(_SIGNED)}
        signed |= {"low", "high"} if signed else set()
        return [[_cell_text(value, column in signed) for column, value in row.items()] for row in self.rows]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(list(self.rows))
        frame.attrs["source"] = self.source
        return frame

    def to_csv(self) -> str:
        """The source is a last column, since CSV has no comments."""
        buffer = io.StringIO()
        writer = csv.writer(buffer)
        writer.writerow(map(_inert, [*self.columns, "source"]))
        writer.writerows(map(_inert, [*row.values(), self.source]) for row in self.rows)
        return buffer.getvalue()

    def _render(self, form: str) -> str:
        cells = [list(map(one_line, row)) for row in self.cells()]
        alignment = ["right" if self.is_numeric(column) else "left" for column in self.columns]
        return tabulate(cells, [*map(title_of, self.columns)], form, colalign=alignment, disable_numparse=True)

    def to_text(self) -> str:
        return self._render("simple")

    def to_latex(self) -> str:
        body = latex.finished(self._render("latex_booktabs"))
        comments = [f"% {one_line(self.source)}", r"% Needs \usepackage{booktabs}."]
        return "\n".join([*comments, *latex.definitions_for(body), body, ""])

    def save(self, path: Path) -> None:
        TABLE.check(path)
        writers = {".csv": self.to_csv, ".tex": self.to_latex}
        write_atomically(path, writers[path.suffix.lower()]().encode())


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value) else value
