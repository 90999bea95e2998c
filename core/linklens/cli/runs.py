"""Commands on stored runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from linklens import settings
from linklens.cli.common import Device, Json, show
from linklens.coreference.links import Head, parse_heads
from linklens.corpora.load import load_corpus
from linklens.reports.comparison import run_table
from linklens.store import archive
from linklens.store.files import replacing
from linklens.store.runs import Run, delete_run, get_run, list_runs
from linklens.studies.combine import stored_combinations
from linklens.studies.scan import ensure_links

app = Typer(help="List, delete, export and import stored runs.", no_args_is_help=True)
RunId = Annotated[str, Argument(metavar="RUN", help="A run's id, or the start of it.")]
Top = Annotated[int | None, Option(min=0, help="Only the links of the best N heads. Default: all that are stored.")]


def _best_heads(run: Run, top: int | None) -> list[Head] | None:
    """With the heads that the stored combinations of five use, so that those can be drawn too."""
    if top is None:
        return None
    used = [head for one in stored_combinations(run) if one.top == 5 for fold in one.fold_heads for head in fold]
    return sorted({*run.ranked_heads[:top], *(used if top >= 5 else [])})


@app.command("list")
def list_(as_json: Json = False) -> None:
    """List your runs and the shipped ones."""
    table = run_table(list_runs())
    show(table.rows, table, as_json=as_json)


@app.command()
def delete(run: RunId) -> None:
    """Delete one of your runs, and the links that no other run uses."""
    delete_run(get_run(run))


@app.command()
def export(run: RunId, file: Path, top: Top = None) -> None:
    """Write a run to one file, to open on another machine."""
    found = get_run(run)
    with replacing(file) as target:
        archive.export_run(found, target, _best_heads(found, top))


@app.command("import")
def import_(files: list[Path], as_json: Json = False) -> None:
    """Add exported runs to yours."""
    table = run_table([archive.import_run(file, str(file)) for file in files])
    show(table.rows, table, as_json=as_json)


@app.command()
def fill(
    run: RunId,
    heads: Annotated[str | None, Option(help="Skip passages that have these heads' links. Default: all heads.")] = None,
    passage: Annotated[str | None, Option(help="Only this passage.")] = None,
    text: Annotated[Path | None, Option(help="A corpus file to link with this run's model instead.")] = None,
    device: Device = None,
) -> None:
    """Compute the links that a shipped or imported run came without."""
    found = get_run(run)
    passages = list(load_corpus(text).passages) if text else found.passages(download=True)
    if passage and not text:
        passages = [passages[found.passage_index(passage)]]
    ensure_links(found, passages, parse_heads(heads, found.shape) if heads else found.heads, device)


@app.command()
def ship(run: RunId, top: Top = None, to: Path | None = None) -> None:
    """For maintainers: write a compact copy of a run into the project's cache/."""
    found = get_run(run)
    archive.ship_run(found, to or settings.shipped_dir(), _best_heads(found, top))
