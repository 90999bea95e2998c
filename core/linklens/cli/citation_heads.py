"""The command that scores heads as citation rankers."""

from typing import Annotated, Literal

from typer import Typer

from linklens.cli.figures import WHICH, Caption, Chart, Columns
from linklens.cli.methods import MethodsFiles, save_methods
from linklens.cli.options import takes_request
from linklens.cli.output import Json, Output, Ship, show
from linklens.figures.citation_heads import mrr_against_links, mrr_heatmap
from linklens.figures.printing import save_chart
from linklens.reports import citation_heads as reports
from linklens.reports.methods.citations import of_citation_heads
from linklens.reports.table import Table
from linklens.store.citation_heads import CitationHeadsShelf
from linklens.studies.citation_heads.scoring import CitationHeadsRequest
from linklens.studies.heads.leaders import require_run_on_novels, run_on_novels

app = Typer()


@app.command()
@takes_request
def citation_heads(
    request: CitationHeadsRequest,
    chart: Chart = None,
    which: Annotated[Literal["heatmap", "links"], WHICH] = "heatmap",
    columns: Columns = 2,
    caption: Caption = True,
    methods: MethodsFiles = None,
    ship: Ship = False,
    as_json: Json = False,
    output: Output = None,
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
    if methods:
        save_methods(of_citation_heads(result), methods)
    if chart and which == "links":
        save_chart(
            mrr_against_links(result, require_run_on_novels(result.meta.model.ref), 0), chart, columns, caption=caption
        )
    elif chart:
        save_chart(mrr_heatmap(result, 0), chart, columns, caption=caption)
