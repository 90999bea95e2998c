"""The command that sets runs side by side."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from linklens.cli.guard import Writes
from linklens.cli.options import MeasureName, Slice, takes_request
from linklens.cli.output import Json, Output, show
from linklens.figures.charts import as_page
from linklens.figures.comparison import across_corpora, side_by_side
from linklens.files import write_atomically
from linklens.outputs import CHART
from linklens.reports import comparison as reports
from linklens.reports.agreement import Agreement
from linklens.reports.head_view import check_view
from linklens.studies.heads.comparison import CompareRequest

app = Typer()


@app.command()
@takes_request
def compare(
    request: CompareRequest,
    measure: MeasureName = "conll_f1",
    slice_name: Slice = "all",
    chart: Annotated[
        Path | None, Option(help="Also save the figure, as an .html page that works offline."), Writes(CHART)
    ] = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Compare models or checkpoints on the same passages, or one model's heads on two corpora."""
    reports.check_measure(measure)
    check_view(slice_name=slice_name)
    run, others = request.perform()
    runs = [run, *others]
    if chart:
        if request.other_corpus:
            figure = across_corpora(Agreement.of(run, others[0], measure, slice_name))
        else:
            reports.require_comparable(runs)
            figure = side_by_side(runs, measure, slice_name)
        write_atomically(chart, as_page(figure).encode())
    if request.other_corpus:
        both = Agreement.of(run, others[0], measure, slice_name)
        leaders = both.table()
        show(
            both.report() | {"leaders": leaders.rows},
            both.answer(),
            both.finding(),
            leaders,
            as_json=as_json,
            output=output,
        )
        return
    table = reports.comparison_table(runs, measure, slice_name)
    show(table.rows, reports.comparison_finding(runs, measure, slice_name), table, as_json=as_json, output=output)
