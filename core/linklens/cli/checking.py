"""The commands that check a manuscript, and that show how a paper is read."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from linklens.cli.guard import Writes
from linklens.cli.options import takes_request
from linklens.cli.output import Json, show
from linklens.corpora.papers.front_matter import names_in
from linklens.corpora.papers.load import read_paper
from linklens.corpora.public.scisumm import SETS, load_topics
from linklens.errors import log
from linklens.outputs import CHECK, check_apart
from linklens.reports.manuscript import page, tables, terminal, wording
from linklens.reports.table import Table, one_line
from linklens.studies.citations.manuscript.checked import Checked
from linklens.studies.citations.manuscript.checking import CheckRequest, ReferencesRequest
from linklens.studies.citations.manuscript.measuring import measure_flags

app = Typer()
Outputs = Annotated[
    list[Path] | None, Option(help="Also save it as .csv, or as .html for co-authors. Repeatable."), Writes(CHECK)
]


def _performed(request: ReferencesRequest, outputs: list[Path] | None, as_json: bool) -> Checked:
    checked = request.perform()
    if as_json and checked.unlisted:
        log.warning(wording.unlisted(checked))
    check_apart(outputs or [], request.sources(checked.sources))  # only now is it known which files it includes
    for path in outputs or ():
        page.save(checked, path)
    return checked


@app.command()
@takes_request
def check(request: CheckRequest, as_json: Json = False, output: Outputs = None) -> None:
    """Set each citation of a manuscript beside the passage that it may mean. Flagged ones come first."""
    checked = _performed(request, output, as_json)
    if as_json and any(entry.state != "checked" for entry in checked.entries):
        log.warning(f"{wording.how_many(checked)} `linklens references` lists the others.")
    blocks = [wording.finding(checked), *terminal.citations(checked), *terminal.references(checked)]
    show(list(map(tables.citation_json, checked.citations)), *blocks, wording.WHAT_IS_KNOWN, as_json=as_json)


@app.command()
@takes_request
def references(request: ReferencesRequest, as_json: Json = False, output: Outputs = None) -> None:
    """List a manuscript's references: how often each is cited, and which of these papers it is."""
    checked = _performed(request, output, as_json)
    for file in (one for one in checked.unused_files if as_json and one.is_readable and not one.is_a_copy):
        log.warning(f"{file.name}: {file.note} It reads {wording.as_read(file)}.")
    show(tables.references(checked).rows, wording.finding(checked), *terminal.references(checked), as_json=as_json)


@app.command()
def read(
    paper: Annotated[Path, Argument(help="A paper or a manuscript, in any format that `check` takes.")],
    sentences: Annotated[bool, Option("--sentences", help="Print the sentences too.")] = False,
    as_json: Json = False,
) -> None:
    """Show a paper as it is read: its title and authors, and all that is left out of its sentences."""
    found = read_paper(paper)
    left_out = tables.left_out(found.left_out, paper.name)
    rows = [one._asdict() for one in found.sentences]
    about = [
        f"Title: {found.title or 'none found'}",
        f"Authors: {names_in(found.authors) or 'none found'}",
        f"Sentences: {len(rows):,}. Left out of them: {wording.left_out(found.left_out)}.",
    ]
    blocks: list[str | Table] = ["\n".join(map(one_line, about))]
    blocks += ["\n".join(one_line(f"{one.sid}  {one.text}") for one in found.sentences)] * sentences
    blocks += [terminal.left_out(left_out)] * bool(found.left_out)
    whole = {"title": found.title, "authors": names_in(found.authors), "sentences": rows, "left_out": left_out.rows}
    show(whole, *blocks, as_json=as_json)


@app.command("measure-flags", hidden=True)
def measure(as_json: Json = False) -> None:
    """Count the citances of CL-SciSumm's human-labelled sets whose numbers or quotations their paper lacks."""
    counts = measure_flags([topic for topic in load_topics()[0] if topic.set in SETS])
    show(counts, Table([{"citances": what, "count": count} for what, count in counts.items()]), as_json=as_json)
