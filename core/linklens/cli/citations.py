"""Commands of the citation experiment."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Typer

from linklens.citations.task import POOLED, require_no_other_task, task_files, write_task
from linklens.cli.figures import WHICH, Caption, Chart, Columns
from linklens.cli.guard import Writes
from linklens.cli.methods import MethodsFiles, save_methods
from linklens.cli.options import takes_request
from linklens.cli.output import Json, Output, Ship, show
from linklens.figures.citations import curves, leaders_by_topic
from linklens.figures.printing import save_chart
from linklens.reports.citations import curve_table, gain_from_attention, mrr_report, rankers_in, with_full_names
from linklens.reports.methods.citations import of_rankers
from linklens.store.citations import RankingShelf
from linklens.studies.citations.data import read_topics
from linklens.studies.citations.experiment import CitationsRequest, with_pooled

app = Typer()


@app.command()
@takes_request
def citations(
    request: CitationsRequest,
    ship: Ship = False,
    chart: Chart = None,
    which: Annotated[Literal["curves", "topics"], WHICH] = "curves",
    columns: Columns = 2,
    caption: Caption = True,
    methods: MethodsFiles = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Score rankers on CL-SciSumm or a set of your own: MRR against the width of the extended target span."""
    results = request.perform().results
    if ship:
        for ranking in (ranking for found in results.values() for ranking in found.values()):
            RankingShelf().ship(ranking)
    pooled = with_pooled(results)
    shown = pooled if len(results) > 1 else results
    if methods:
        save_methods(of_rankers(results), methods)
    if chart and which == "topics":
        save_chart(leaders_by_topic(pooled[POOLED], 0), chart, columns, caption=caption)
    elif chart:
        save_chart(curves(shown, rankers_in(shown), columns=2 * columns), chart, columns, caption=caption)
    table = curve_table(shown)
    gains = gain_from_attention(pooled[POOLED], 0)
    show(mrr_report(results), with_full_names(table), *gains, table.source, as_json=as_json, output=output, saved=table)


@app.command()
def citation_task(folder: Annotated[Path, Argument(), Writes(None, task_files)]) -> None:
    """Write the citances, sentences and targets to a folder, under the ids that a TREC run file uses."""
    topics = read_topics()
    require_no_other_task(topics, folder)
    write_task(topics, folder)
