"""Commands on citation links."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from linklens import settings
from linklens.citations.task import write_task
from linklens.cli.options import takes_request
from linklens.cli.output import Json, Output, Ship, show
from linklens.corpora.papers import read_citances
from linklens.reports.citations import curve_table, located_table, mrr_report
from linklens.reports.table import Table
from linklens.store.rankings import save_ranking
from linklens.studies.citations import CitationsRequest, read_topics, with_pooled
from linklens.studies.locate import WEIGHTS_FILE, LocateRequest
from linklens.studies.train_fusion import train_shipped

app = Typer()


@app.command()
@takes_request
def citations(
    request: CitationsRequest,
    ship: Ship = False,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Score rankers on CL-SciSumm: MRR against the width of the extended target span."""
    results = request.perform().results
    if ship:
        for ranking in (ranking for found in results.values() for ranking in found.values()):
            save_ranking(ranking, settings.shipped_dir())
    table = curve_table(with_pooled(results) if len(results) > 1 else results)
    show(mrr_report(results), table, table.source, as_json=as_json, output=output)


@app.command()
@takes_request
def locate(
    request: LocateRequest,
    citances: Annotated[Path, Option(help="A text file with one citing sentence on each line.")],
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Find the sentences of a paper that citing sentences mean."""
    located = replace(request, citances=tuple(read_citances(citances))).perform()
    picks = [[vars(pick) for pick in picks] for picks in located.picks]
    blocks: list[str | Table] = []
    for citance, rows in zip(located.citances, picks, strict=True):
        blocks += [citance, Table(rows).only("sid", "score", "text")]
    show(picks, *blocks, as_json=as_json, output=output, saved=located_table(located))


@app.command()
def citation_task(folder: Path) -> None:
    """Write the citances, sentences and targets to a folder, under the ids that a TREC run file uses."""
    write_task(read_topics(), folder)


@app.command()
def train_fusion(output: Path = WEIGHTS_FILE, as_json: Json = False) -> None:
    """For maintainers: train the weights that `locate` uses, and measure what each part adds."""
    held_out = train_shipped(output)
    rows = [{"fusion": name, "±0": mrr[0], "±5": mrr[-1]} for name, mrr in held_out.items()]
    show(held_out, Table(rows), as_json=as_json)
