"""The command that scores several heads as one system."""

from typing import Annotated, Literal

from typer import Option, Typer

from linklens.cli.figures import WHICH, Caption, Chart, Columns
from linklens.cli.methods import MethodsFiles, save_methods
from linklens.cli.options import MeasureName, takes_request
from linklens.cli.output import Json, Output, show
from linklens.figures.combination import combination_chart
from linklens.figures.printing import save_chart
from linklens.reports import combination as reports
from linklens.reports.methods.heads import of_combinations
from linklens.studies.heads.combination import CombineRequest

app = Typer()
_PAIRS_SHOWN = 10


@app.command()
@takes_request
def combine(
    request: CombineRequest,
    measure: MeasureName = "conll_f1",
    baseline: Annotated[str, Option(help=f"Differences are from: {', '.join(reports.COMPARED_WITH)}.")] = "rules",
    chart: Chart = None,
    which: Annotated[Literal["scores", "errors"], WHICH] = "scores",
    columns: Columns = 2,
    caption: Caption = True,
    methods: MethodsFiles = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Score several heads as one system."""
    reports.check_comparison(measure, baseline)
    run, found = request.perform()
    table = reports.combination_table(run, found, measure, baseline)
    described = [
        reports.combination_report(run, one, row, measure, baseline) for one, row in zip(found, table.rows, strict=True)
    ]
    printed = table
    if len(found) == 1 and found[0].is_unaided:
        table = reports.resolver_table(run, found[0], measure)
        printed = reports.behind_the_resolver(table)
    saved = printed if output and output.suffix.lower() == ".tex" else table
    largest = [one for one in found if one.meta.top == found[-1].meta.top]
    pairs = reports.shared_error_table(run, found[-1])
    errors = (reports.shared_error_finding(pairs), pairs.only(first=_PAIRS_SHOWN)) if pairs.rows else ()
    value = described if request.tries_every_method else described[0]
    finding = reports.combination_finding(run, largest, measure)
    show(value, finding, printed, *errors, printed.source, as_json=as_json, output=output, saved=saved)
    if methods:
        save_methods(of_combinations(run, found, measure, baseline), methods)
    if chart:
        save_chart(combination_chart(run, found, which, measure), chart, columns, caption=caption)
