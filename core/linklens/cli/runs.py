"""Commands on stored runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from linklens import settings
from linklens.cli.guard import Writes
from linklens.cli.options import takes_request
from linklens.cli.output import Json, show
from linklens.files import replacing
from linklens.outputs import RUN
from linklens.reports.runs import run_table
from linklens.store import archive
from linklens.store.archive import OtherHeads
from linklens.store.deleting import delete_run
from linklens.store.runs import get_run, list_runs
from linklens.studies.heads.leaders import heads_to_export, heads_to_ship
from linklens.studies.heads.linking import FillRequest
from linklens.studies.heads.slicing import can_add_slices, with_every_slice

app = Typer(help="List, delete, export and import stored runs.", no_args_is_help=True)
RunId = Annotated[str, Argument(metavar="RUN", help="A run's id, or the start of it.")]
Top = Annotated[
    int | None,
    Option(min=0, help="Keep runners-up only for the best N heads and for combinations. Default: all that are stored."),
]
Others = Annotated[
    OtherHeads,
    Option("--other-heads", help="The other heads keep their links with coarse or rounded weights, or nothing."),
]


@app.command("list")
def list_(as_json: Json = False) -> None:
    """List your runs and the shipped ones."""
    table = run_table(list_runs())
    show(table.rows, table, as_json=as_json)


@app.command()
def delete(run: RunId) -> None:
    """Delete one of your runs, and the links that no other run uses."""
    delete_run(get_run(run))


@app.command()
def export(
    run: RunId,
    file: Annotated[Path, Argument(help="A .zip file."), Writes(RUN)],
    top: Top = None,
    others: Others = OtherHeads.COARSE,
) -> None:
    """Write a run to one file, to open on another machine."""
    found = get_run(run)
    with replacing(file) as target:
        archive.export_run(found, target, heads_to_export(found, top), others)


@app.command("import")
def import_(files: list[Path], as_json: Json = False) -> None:
    """Add exported runs to yours."""
    table = run_table([archive.import_run(file, str(file)) for file in files])
    show(table.rows, table, as_json=as_json)


@app.command()
@takes_request
def fill(request: FillRequest) -> None:
    """Compute the links that a run came without.

    A shipped or imported run may lack some heads' links, or their runners-up.
    """
    request.perform()


@app.command(hidden=True)
def ship(
    run: RunId,
    top: Top = None,
    others: Others = OtherHeads.COARSE,
    to: Annotated[Path | None, Option(), Writes(None, lambda _: [])] = None,
    results_only: Annotated[bool, Option("--results-only", help="Leave the shipped links as they are.")] = False,
) -> None:
    """Write a compact copy of a run into the project's cache/."""
    found = get_run(run)
    found = with_every_slice(found) if can_add_slices(found) else found
    archive.ship_run(found, to or settings.shipped_dir(), heads_to_ship(found, top), others, results_only)
