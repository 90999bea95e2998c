"""The command that sets runs side by side."""

from typer import Typer

from linklens.cli.figures import Caption, Chart, Columns
from linklens.cli.methods import MethodsFiles, save_methods
from linklens.cli.options import MeasureName, Slice, takes_request
from linklens.cli.output import Json, Output, show
from linklens.figures.comparison import across_corpora, side_by_side
from linklens.figures.printing import save_chart
from linklens.reports import comparison as reports
from linklens.reports.agreement import Agreement
from linklens.reports.head_view import check_view
from linklens.reports.methods.heads import of_comparison
from linklens.studies.heads.comparison import CompareRequest

app = Typer()


@app.command()
@takes_request
def compare(
    request: CompareRequest,
    measure: MeasureName = "conll_f1",
    slice_name: Slice = "all",
    chart: Chart = None,
    columns: Columns = 2,
    caption: Caption = True,
    methods: MethodsFiles = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Compare models or checkpoints on the same passages, or one model's heads on two corpora."""
    reports.check_measure(measure)
    check_view(slice_name=slice_name)
    run, others = request.perform()
    runs = [run, *others]
    if not request.other_corpus:
        reports.require_comparable(runs)
    if methods:
        save_methods(of_comparison(runs, measure, slice_name), methods)
    if chart:
        if request.other_corpus:
            figure = across_corpora(Agreement.of(run, others[0], measure, slice_name))
        else:
            figure = side_by_side(runs, measure, slice_name)
        save_chart(figure, chart, columns, caption=caption)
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
