"""Commands on citation links."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from linklens import settings
from linklens.citations.catalogue import RANKERS
from linklens.citations.encoder import DEFAULT_ENCODER
from linklens.cli.common import Force, Json, Output, show
from linklens.corpora.papers import read_citances, read_paper
from linklens.reports.citations import curve_table, located_table
from linklens.reports.table import Table
from linklens.store.rankings import save_result
from linklens.studies import citations as study
from linklens.studies import locate as locating

app = Typer()


@app.command()
def citations(
    sets: Annotated[str | None, Option(help="tac2014, dsa2016, srd2016. Default: all.")] = None,
    rankers: Annotated[str | None, Option(help=f"{', '.join(RANKERS)}. Default: all.")] = None,
    run: Annotated[list[Path] | None, Option(help="Your own scores as a TREC run file. Repeatable.")] = None,
    encoder: Annotated[str, Option(help="The sentence encoder of embedding and fusion.")] = DEFAULT_ENCODER,
    ship: Annotated[bool, Option("--ship", help="For maintainers: copy the results into cache/.")] = False,
    force: Force = False,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Score rankers on CL-SciSumm: MRR against the width of the extended target span."""
    results = study.evaluate(sets, rankers, run_files=run or (), encoder=encoder, force=force)
    if ship:
        for result in (result for found in results.values() for result in found.values()):
            save_result(result, settings.shipped_dir())
    table = curve_table(study.with_pooled(results) if len(results) > 1 else results)
    show(study.report(results), table, table.source, as_json=as_json, output=output)


@app.command()
def locate(
    paper: Annotated[Path, Argument(help="Plain text, a PDF with a text layer, or CL-SciSumm XML.")],
    citances: Annotated[Path, Option(help="A text file with one citing sentence on each line.")],
    top: int = 3,
    ranker: Annotated[str, Option(help="fusion is best; fusion-lexical is faster and needs no download.")] = "fusion",
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Find the sentences of a paper that citing sentences mean."""
    queries = read_citances(citances)
    found, ranker = locating.locate(read_paper(paper), queries, top=top, ranker=ranker)
    parts = [
        part
        for query, picks in zip(queries, found, strict=True)
        for part in (query, Table(picks).only("sid", "score", "text"))
    ]
    show(found, *parts, as_json=as_json, output=output, saved=located_table(paper.name, ranker, queries, found))


@app.command()
def citation_task(folder: Path) -> None:
    """Write the citances, sentences and targets to a folder, under the ids that a TREC run file uses."""
    study.export_task(folder)


@app.command()
def train_fusion(output: Path = locating.WEIGHTS_FILE, as_json: Json = False) -> None:
    """For maintainers: train the weights that `locate` uses, and measure what each part adds."""
    parts = locating.train_shipped(output)
    show(parts, Table([{"fusion": name, "±0": mrr[0], "±5": mrr[-1]} for name, mrr in parts.items()]), as_json=as_json)
