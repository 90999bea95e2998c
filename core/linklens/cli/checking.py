"""The command that checks a manuscript."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from linklens.citations.match import NOTHING_MATCHES, WHAT_A_MATCH_IS
from linklens.cli.guard import Writes
from linklens.cli.options import takes_request
from linklens.cli.output import Json, show
from linklens.outputs import CHECK
from linklens.reports import checking as reports
from linklens.reports.table import Table
from linklens.studies.citations.checking import CheckRequest

app = Typer()


@app.command()
@takes_request
def check(
    request: CheckRequest,
    as_json: Json = False,
    output: Annotated[
        list[Path] | None, Option(help="Also save it as .csv, or as .html for co-authors. Repeatable."), Writes(CHECK)
    ] = None,
) -> None:
    """Find where a manuscript cites each of these papers, and what in the paper it may mean. Weakest match first."""
    checked = request.perform()
    for path in output or ():
        reports.save(checked, path)
    blocks: list[str | Table] = [reports.finding(checked)]
    for one in checked.citations:
        about = f"{one.paper}, cited{f' on page {one.page}' if one.page else ''} with match {one.match or 0:.2f}:"
        passages = Table([vars(passage) for passage in one.passages]).only("page", "score", "text")
        verdict = NOTHING_MATCHES if reports.is_weak(one) else passages
        blocks += [f"{about}\n{one.citance}", verdict] if one.citance else [f"{one.paper}: {one.note}"]
    show([asdict(one) for one in checked.citations], *blocks, WHAT_A_MATCH_IS, as_json=as_json)
