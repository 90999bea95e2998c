"""How the commands print and save their results."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from linklens.cli.guard import Writes
from linklens.outputs import TABLE
from linklens.reports.table import Table

Json = Annotated[bool, Option("--json", help="Print one JSON value instead of a table.")]
Output = Annotated[Path | None, Option(help="Also save the table, as .csv or .tex."), Writes(TABLE)]
Ship = Annotated[bool, Option("--ship", help="Copy the results into the project's cache/.", hidden=True)]


def show(
    value: object, *blocks: str | Table, as_json: bool, output: Path | None = None, saved: Table | None = None
) -> None:
    """`value` as JSON, or `blocks` for reading. `output` gets `saved`, or else the first table."""
    if output:
        (saved or next(block for block in blocks if isinstance(block, Table))).save(output)
    if as_json:
        print(json.dumps(value, allow_nan=False))
        return
    text = "\n\n".join(block if isinstance(block, str) else block.to_text() for block in blocks)
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))
