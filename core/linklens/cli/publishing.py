"""The command that writes a study as a site."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from linklens.cli.guard import Writes
from linklens.cli.options import takes_request
from linklens.cli.output import Json, show
from linklens.errors import collecting_warnings
from linklens.publishing.folder import checked_folder
from linklens.publishing.site import Site
from linklens.studies.heads.scanning import ScanRequest

app = Typer()


@app.command()
@takes_request
def publish(
    request: ScanRequest,
    output: Annotated[
        Path, Option(help="A new or empty folder, or an earlier site to replace."), Writes(None, lambda _: [])
    ],
    run: Annotated[
        list[str] | None,
        Option(help="The id of a stored run, in place of the model and corpus. Repeat it for several."),
    ] = None,
    citations: Annotated[bool, Option("--citations", help="Add the citation curves.")] = False,
    credit: Annotated[str | None, Option(help="The makers and the licence of your own corpus.")] = None,
    own_pairs: Annotated[bool, Option("--own-pairs", help="Add patching on your own prompts.")] = False,
    as_json: Json = False,
) -> None:
    """Write a site that opens from disk or any static host, with an address for every head."""
    checked_folder(output)  # before a scan that may take hours
    runs = [replace(request, run=key).perform() for key in run] if run else [request.perform()]
    with collecting_warnings() as warnings:
        site = Site(runs, citations, own_pairs, credit).publish(output)
    value = {"index": str(site.start), "runs": [one.key for one in runs], "files": len(site.files), "bytes": site.size}
    show(value | {"warnings": warnings}, site.summary, as_json=as_json)
