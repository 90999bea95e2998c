"""The command that asks whether a model uses its heads."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from linklens.cli.guard import Writes
from linklens.cli.options import takes_request
from linklens.cli.output import Json, Output, Ship, show
from linklens.figures.charts import as_page
from linklens.figures.patching import effect_against_links, effect_heatmap
from linklens.files import write_atomically
from linklens.outputs import CHART
from linklens.reports import patching as reports
from linklens.reports.table import Table
from linklens.store.patching import PatchedSetShelf, PatchMapShelf
from linklens.studies.causal.patching import EXACT_HEADS, PatchRequest
from linklens.studies.heads.leaders import run_on_novels

app = Typer()


@app.command()
@takes_request
def patch(
    request: PatchRequest,
    chart: Annotated[
        Path | None, Option(help="Also save effect against link F1, or else the heatmap, as .html."), Writes(CHART)
    ] = None,
    ship: Ship = False,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Measure how much of a model's change of mind between two prompts each head carries."""
    whole, chosen = request.perform()
    if ship:
        PatchMapShelf().ship(whole)
    if ship and chosen:
        PatchedSetShelf(whole.meta.key).ship(chosen)
    novels = run_on_novels(whole.meta.model.ref)
    table = reports.head_table(whole, novels)
    blocks: list[str | Table] = [*reports.findings(whole, chosen), *reports.notes(whole)]
    if whole.does_the_task:
        blocks += [reports.agreement_finding(whole, novels)] if novels else []
        blocks += [reports.set_table(whole, chosen)] if chosen else []
        blocks += [table.only(first=EXACT_HEADS), reports.WHAT_IS_AN_EFFECT]
    show(reports.patch_report(whole, chosen), *blocks, table.source, as_json=as_json, output=output, saved=table)
    if chart:
        figure = effect_against_links(whole, novels) if novels else effect_heatmap(whole)
        write_atomically(chart, as_page(figure).encode())
