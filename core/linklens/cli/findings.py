"""Commands that go past the heatmap: combine, ablate and compare. Each scans first, unless the run is stored."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from linklens.cli.options import takes_request
from linklens.cli.output import Json, Output, show
from linklens.coreference.measures import counted_measures
from linklens.figures.charts import as_page
from linklens.figures.comparison import across_corpora, side_by_side
from linklens.files import write_atomically
from linklens.reports import ablation, combination, comparison
from linklens.studies.causal.ablation import AblateRequest
from linklens.studies.heads.combination import CombineRequest
from linklens.studies.heads.comparison import CompareRequest

app = Typer()
MeasureName = Annotated[str, Option(help=", ".join(counted_measures()))]
_PAIRS_SHOWN = 10


@app.command()
@takes_request
def combine(
    request: CombineRequest,
    measure: MeasureName = "conll_f1",
    baseline: Annotated[str, Option(help=f"Differences are from: {', '.join(combination.COMPARED_WITH)}.")] = "rules",
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Score several heads as one system."""
    combination.check_comparison(measure, baseline)
    run, found = request.perform()
    table = combination.combination_table(run, found, measure, baseline)
    described = [
        combination.combination_report(run, one, row, measure, baseline)
        for one, row in zip(found, table.rows, strict=True)
    ]
    if len(found) == 1 and found[0].is_unaided:
        table = combination.resolver_table(run, found[0], measure)
    largest = [one for one in found if one.meta.top == found[-1].meta.top]
    pairs = combination.shared_error_table(run, found[-1])
    errors = (combination.shared_error_finding(pairs), pairs.only(first=_PAIRS_SHOWN)) if pairs.rows else ()
    value = described if request.tries_every_method else described[0]
    finding = combination.combination_finding(run, largest, measure)
    show(value, finding, table, *errors, table.source, as_json=as_json, output=output)


@app.command()
@takes_request
def ablate(request: AblateRequest, as_json: Json = False, output: Output = None) -> None:
    """Switch heads off (by default the top five), beside random heads of the same layers."""
    run, found = request.perform()
    table = ablation.ablation_table(run, found)
    blocks = (ablation.ablation_finding(found), table, table.source)
    show(ablation.ablation_report(run, found), *blocks, as_json=as_json, output=output)


@app.command()
@takes_request
def compare(
    request: CompareRequest,
    measure: MeasureName = "conll_f1",
    chart: Annotated[Path | None, Option(help="Also save the figure, as a page that works offline.")] = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Compare models or checkpoints on the same passages, or one model's heads on two corpora."""
    comparison.check_measure(measure)
    run, others = request.perform()
    runs = [run, *others]
    if chart:
        if request.other_corpus:
            figure = across_corpora(run, others[0], measure)
        else:
            comparison.require_comparable(runs)
            figure = side_by_side(runs, measure)
        write_atomically(chart, as_page(figure).encode())
    if request.other_corpus:
        found = comparison.agreement(run, others[0], measure)
        leaders = comparison.leader_table(run, others[0], measure)
        show(found | {"leaders": leaders.rows}, found["finding"], leaders, as_json=as_json, output=output)
        return
    table = comparison.comparison_table(runs, measure)
    show(table.rows, comparison.comparison_finding(runs, measure), table, as_json=as_json, output=output)
