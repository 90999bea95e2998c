"""Commands on citation links."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from linklens.citations.match import MATCH_FILE, NOTHING_MATCHES, WHAT_A_MATCH_IS
from linklens.citations.task import POOLED, write_task
from linklens.cli.options import takes_request
from linklens.cli.output import Json, Output, Ship, show
from linklens.corpora.papers.paper import read_citances
from linklens.reports import checking
from linklens.reports import citation_heads as head_reports
from linklens.reports.citations import curve_table, gain_from_attention, mrr_report
from linklens.reports.locating import located_table, match_note
from linklens.reports.table import Table
from linklens.store.citation_heads import CitationHeadsShelf
from linklens.store.citations import RankingShelf
from linklens.studies.citation_heads.scoring import CitationHeadsRequest
from linklens.studies.citations.checking import CheckRequest
from linklens.studies.citations.data import read_topics
from linklens.studies.citations.experiment import CitationsRequest, with_pooled
from linklens.studies.citations.locating import LocateRequest
from linklens.studies.citations.ready_rankers import ATTENTION_FILE, WEIGHTS_FILE
from linklens.studies.citations.train_fusion import train_attention, train_shipped
from linklens.studies.citations.train_match import train_match
from linklens.studies.heads.leaders import run_on_novels

app = Typer()


@app.command()
@takes_request
def citations(
    request: CitationsRequest,
    ship: Ship = False,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Score rankers on CL-SciSumm or a set of your own: MRR against the width of the extended target span."""
    results = request.perform().results
    if ship:
        for ranking in (ranking for found in results.values() for ranking in found.values()):
            RankingShelf().ship(ranking)
    pooled = with_pooled(results)
    table = curve_table(pooled if len(results) > 1 else results)
    gains = gain_from_attention(pooled[POOLED], 0)
    show(mrr_report(results), table, *gains, table.source, as_json=as_json, output=output)


@app.command()
@takes_request
def citation_heads(
    request: CitationHeadsRequest, ship: Ship = False, as_json: Json = False, output: Output = None
) -> None:
    """Score every head of a decoder as a ranker of the sentences that a citance means."""
    result = request.perform()
    if ship:
        CitationHeadsShelf().ship(result)
    table = head_reports.table(result)
    novels = run_on_novels(result.meta.model.ref)
    findings = [
        head_reports.finding(result, 0),
        *([head_reports.agreement_finding(result, novels, 0)] if novels else []),
    ]
    blocks: list[str | Table] = [*findings, table.only(first=10), table.source]
    show(head_reports.report(result), *blocks, as_json=as_json, output=output, saved=table)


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
    columns = ["sid", *(["page"] if located.sentences[0].page else []), "score", "text"]
    for citance, found, rows in zip(located.citances, located.picks, picks, strict=True):
        blocks += [f"{citance}\n{match_note(found)}", Table(rows).only(*columns)]
    show(picks, *blocks, WHAT_A_MATCH_IS, as_json=as_json, output=output, saved=located_table(located))


@app.command()
@takes_request
def check(
    request: CheckRequest,
    as_json: Json = False,
    output: Annotated[
        list[Path] | None, Option(help="Also save it as .csv, or as .html for co-authors. Repeatable.")
    ] = None,
) -> None:
    """Find where a manuscript cites each of these papers, and what in the paper it may mean. Weakest match first."""
    for path in output or ():
        checking.check_suffix(path)
    checked = request.perform()
    for path in output or ():
        checking.save(checked, path)
    blocks: list[str | Table] = [checking.finding(checked)]
    for one in checked.citations:
        about = f"{one.paper}, cited{f' on page {one.page}' if one.page else ''} with match {one.match or 0:.2f}:"
        passages = Table([vars(passage) for passage in one.passages]).only("page", "score", "text")
        verdict = NOTHING_MATCHES if checking.is_weak(one) else passages
        blocks += [f"{about}\n{one.citance}", verdict] if one.citance else [f"{one.paper}: {one.note}"]
    show([asdict(one) for one in checked.citations], *blocks, WHAT_A_MATCH_IS, as_json=as_json)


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


@app.command("train-attention")
def train_attention_(output: Path = ATTENTION_FILE) -> None:
    """For maintainers: choose the heads, and train the weights, that `locate` uses with a language model."""
    train_attention(output)


@app.command("train-match")
def train_match_(output: Path = MATCH_FILE, as_json: Json = False) -> None:
    """For maintainers: train the weights of the match, and measure them on topics that were left out."""
    held_out = train_match(output)
    show(held_out, Table([{"match from": name} | measures for name, measures in held_out.items()]), as_json=as_json)
