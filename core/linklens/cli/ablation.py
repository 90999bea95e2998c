"""The command that switches heads off."""

from typing import Annotated, Literal

from typer import Typer

from linklens.cli.figures import WHICH, Caption, Chart, Columns
from linklens.cli.methods import MethodsFiles, save_methods
from linklens.cli.options import takes_request
from linklens.cli.output import Json, Output, show
from linklens.figures.ablation import ablation_effects
from linklens.figures.printing import save_chart
from linklens.reports import ablation as reports
from linklens.reports.methods.causal import of_ablation
from linklens.studies.causal.ablation import AblateRequest

app = Typer()


@app.command()
@takes_request
def ablate(
    request: AblateRequest,
    chart: Chart = None,
    which: Annotated[Literal["loss", "link_f1"], WHICH] = "loss",
    columns: Columns = 2,
    caption: Caption = True,
    methods: MethodsFiles = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Switch heads off (by default the top five), beside random heads of the same layers."""
    run, found = request.perform()
    table = reports.ablation_table(run, found)
    blocks = (reports.ablation_finding(found), table, table.source)
    show(reports.ablation_report(run, found), *blocks, as_json=as_json, output=output)
    if methods:
        save_methods(of_ablation(run, found), methods)
    if chart:
        save_chart(ablation_effects(run, found, which), chart, columns, caption=caption)
