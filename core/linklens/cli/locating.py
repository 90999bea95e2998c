"""The command that finds the sentences that citances mean."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from linklens.citations.match import WHAT_A_MATCH_IS
from linklens.cli.options import takes_request
from linklens.cli.output import Json, Output, show
from linklens.corpora.papers.paper import read_citances
from linklens.reports.locating import located_table, match_note, pick_rows
from linklens.reports.manuscript.wording import left_out
from linklens.reports.table import Table
from linklens.studies.citations.locating import LocateRequest

app = Typer()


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
    picks = list(map(pick_rows, located.picks))
    blocks: list[str | Table] = []
    columns = ["sid", *(["page"] if located.sentences[0].page else []), "text"]
    for citance, found, rows in zip(located.citances, located.picks, picks, strict=True):
        blocks += [f"{citance}\n{match_note(found)}", Table(rows).only(*columns)]
    if located.left_out:
        blocks.append(f"Left out of the paper's sentences: {left_out(located.left_out)}. `linklens read` shows them.")
    show(picks, *blocks, WHAT_A_MATCH_IS, as_json=as_json, output=output, saved=located_table(located))
