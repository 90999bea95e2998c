"""A table that can be shown or saved in any form, and in which users' text stays text."""

import csv
import html
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from linklens.errors import LinklensError
from linklens.files import write_atomically

if TYPE_CHECKING:
    import pandas as pd

_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "³": r"$^3$",
    "−": "$-$",
    "\n": " ",
}
_TITLES = {
    "link_f1": "Link F1",
    "conll_f1": "CoNLL F1",
    "muc_f1": "MUC F1",
    "b3_f1": "B³ F1",
    "ceafe_f1": "CEAFe F1",
    "f1": "F1",
    "mrr": "MRR",
    "spearman_weighted": "Weighted Spearman",
    "low": "95% low",
    "high": "95% high",
}
_SIGNED = ("difference", "change", "excess")


def title_of(column: str) -> str:
    return _TITLES.get(column) or column[:1].upper() + column[1:].replace("_", " ")


def number(value: float) -> float | None:
    """JSON has no NaN."""
    return None if math.isnan(value) else float(value)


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

    def to_latex(self) -> str:
        def line(cells: Sequence[str]) -> str:
            return (
                " & ".join("".join(_LATEX.get(character, character) for character in cell) for cell in cells) + r" \\"
            )

        alignment = "".join("r" if self.is_numeric(column) else "l" for column in self.columns)
        head = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", line([*map(title_of, self.columns)]), r"\midrule"]
        comment = ["% " + " ".join(self.source.split()), r"% Needs \usepackage{booktabs}."]
        return "\n".join([*comment, *head, *map(line, self.cells()), r"\bottomrule", r"\end{tabular}", ""])

    def to_html(self) -> str:
        classes = [' class="number"' if self.is_numeric(column) else "" for column in self.columns]

        def line(tag: str, cells: Sequence[str]) -> str:
            pairs = zip(classes, cells, strict=True)
            return "<tr>" + "".join(f"<{tag}{kind}>{html.escape(cell)}</{tag}>" for kind, cell in pairs) + "</tr>"

        body = "".join(line("td", cells) for cells in self.cells())
        return f"<table><thead>{line('th', [*map(title_of, self.columns)])}</thead><tbody>{body}</tbody></table>"

    def save(self, path: Path) -> None:
        writers = {".csv": self.to_csv, ".tex": self.to_latex}
        if path.suffix.lower() not in writers:
            raise LinklensError(f"{path}: a table is saved as .csv or .tex.")
        write_atomically(path, writers[path.suffix.lower()]().encode())


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value) else value
