"""Commands on text that has no labels."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from linklens.cli.guard import Writes
from linklens.cli.options import takes_request
from linklens.cli.output import Json, Output, show
from linklens.errors import collecting_warnings
from linklens.figures import cast_view
from linklens.outputs import RESOLUTION
from linklens.reports import resolving as reports
from linklens.reports.table import Table
from linklens.studies.resolving.measuring import MeasureResolveRequest
from linklens.studies.resolving.scoring import ScoreChainRequest
from linklens.studies.resolving.text import ResolveRequest
from linklens.version import __version__

app = Typer()
_SHOWN_ENTITIES = 30


@app.command()
@takes_request
def resolve(
    request: ResolveRequest,
    as_json: Json = False,
    output: Annotated[
        list[Path] | None,
        Option(help="Save a corpus (.jsonl, .conll), the mentions (.csv, .tex) or a page (.html). Repeatable."),
        Writes(RESOLUTION),
    ] = None,
) -> None:
    """Group the mentions of a text into named entities, with a confidence for each mention."""
    with collecting_warnings() as warnings:
        resolved = request.perform()
    for path in output or ():
        cast_view.save(resolved, path)
    entities = reports.entity_table(resolved)
    rest = len(entities.rows) - _SHOWN_ENTITIES
    more = [f"And {rest:,} more, which --output saves."] * (rest > 0)
    blocks: list[str | Table] = [
        reports.finding(resolved),
        entities.only(first=_SHOWN_ENTITIES),
        *more,
        resolved.source,
    ]
    show(reports.report(resolved) | {"warnings": warnings}, *blocks, as_json=as_json)


@app.command(hidden=True)
@takes_request
def measure_resolve(request: MeasureResolveRequest, as_json: Json = False, output: Output = None) -> None:
    """Score the proposed mentions, and `resolve` from plain text, against a run's labels."""
    run, rows = request.perform()
    table = Table(rows, run.caption + (f"; resolved in {request.scan.dtype}" if request.scan.dtype else ""))
    show(rows, table, table.source, as_json=as_json, output=output)


@app.command(hidden=True)
@takes_request
def score_resolver(request: ScoreChainRequest, as_json: Json = False, output: Output = None) -> None:
    """Score a shipped resolver from plain text on its held-out books, and what each part adds."""
    table = Table(request.perform(), f"{request.model} on LitBank's held-out books; Linklens {__version__}")
    show(table.rows, table, table.source, as_json=as_json, output=output)
