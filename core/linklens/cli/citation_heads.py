"""The command that scores heads as citation rankers."""

from typer import Typer

from linklens.cli.options import takes_request
from linklens.cli.output import Json, Output, Ship, show
from linklens.reports import citation_heads as reports
from linklens.reports.table import Table
from linklens.store.citation_heads import CitationHeadsShelf
from linklens.studies.citation_heads.scoring import CitationHeadsRequest
from linklens.studies.heads.leaders import run_on_novels

app = Typer()


@app.command()
@takes_request
def citation_heads(
    request: CitationHeadsRequest, ship: Ship = False, as_json: Json = False, output: Output = None
) -> None:
    """Score every head of a decoder as a ranker of the sentences that a citance means."""
    result = request.perform()
    if ship:
        CitationHeadsShelf().ship(result)
    table = reports.table(result)
    novels = run_on_novels(result.meta.model.ref)
    findings = [
        reports.finding(result, 0),
        *([reports.agreement_finding(result, novels, 0)] if novels else []),
    ]
    blocks: list[str | Table] = [*findings, table.only(first=10), table.source]
    show(reports.report(result), *blocks, as_json=as_json, output=output, saved=table)
