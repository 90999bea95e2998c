"""The command on the cache as a whole."""

from typing import Annotated

from typer import Option, Typer

from linklens import settings
from linklens.cli.output import Json, show
from linklens.reports import inventory as reports
from linklens.store.inventory import free_spare, take_inventory

app = Typer()


@app.command()
def cache(
    free: Annotated[bool, Option("--free", help="Delete the spare files.")] = False,
    stopped: Annotated[bool, Option("--stopped", help="Count what stopped jobs would resume from as spare.")] = False,
    as_json: Json = False,
) -> None:
    """Show what your stored results take up, and free what nothing needs."""
    holdings = (free_spare if free else take_inventory)(stopped_too=stopped)
    value = {"folder": str(settings.cache_dir()), "freed": free, "holdings": reports.inventory_rows(holdings)}
    advice = [] if free else [f"{reports.WHAT_IS_SPARE} `linklens cache --free` deletes them."]
    if any(one.stopped for one in holdings):
        advice.append("Add --stopped to free what is kept for stopped jobs too.")
    finding = f"{settings.cache_dir()}: {reports.inventory_finding(holdings, freed=free)}"
    remaining = take_inventory() if free else holdings
    show(value, finding, reports.inventory_table(remaining), *advice, as_json=as_json)
