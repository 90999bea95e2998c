"""Commands that need no model."""

from typing import Annotated

from typer import Argument, Option, Typer

from linklens.cli.options import takes_request
from linklens.cli.output import Json, Output, show
from linklens.coreference.key_and_response import score_files
from linklens.corpora.load import LABELS, load_corpus
from linklens.corpora.prepare import count_anaphors
from linklens.errors import log
from linklens.reports.heads import baseline_report
from linklens.reports.table import Table
from linklens.studies.heads.scanning import CORPUS_HELP, PassageRequest
from linklens.studies.resolving.finding import MentionsRequest
from linklens.studies.texts import FetchRequest
from linklens.version import __version__

app = Typer()
NoEffect = Annotated[bool, Option("--force", help="Changes nothing: this command keeps no result.")]


@app.command()
@takes_request
def fetch(request: FetchRequest, as_json: Json = False, force: NoEffect = False) -> None:
    """Download public corpora. Every file is checked by SHA-256 each time, and fetched if missing or altered."""
    files = {name: [str(path) for path in paths] for name, paths in request.perform().items()}
    show(files, *(f"{name}: {len(paths)} files are in place." for name, paths in files.items()), as_json=as_json)


@app.command()
def inspect(corpus: Annotated[str, Argument(help=CORPUS_HELP)], as_json: Json = False) -> None:
    """Show a corpus as it is read: not filtered, not cut. With --json, its text and every warning too."""
    loaded = load_corpus(corpus)
    passages = [{"id": p.id, "text": p.text, "mentions": [m._asdict() for m in p.mentions]} for p in loaded.passages]
    rows = [
        {
            "id": passage.id,
            "words": len(passage.text.split()),
            "mentions": len(passage.mentions),
            "entities": len(set(passage.entities.tolist())),
            "anaphors": count_anaphors([passage]),
        }
        for passage in loaded.passages
    ]
    value = {"passages": passages, "labels": loaded.labels, "warnings": loaded.warnings}
    show(value, Table(rows), f"{len(rows)} passages; {LABELS[loaded.labels]}.", as_json=as_json)


@app.command()
@takes_request
def baselines(request: PassageRequest, as_json: Json = False, output: Output = None, force: NoEffect = False) -> None:
    """Score the rules (English only), nearest and random baselines. They are always computed afresh."""
    loaded = load_corpus(request.corpus)
    selection = request.select(loaded)
    for note in selection.notes:
        log.warning(note)
    report = baseline_report(selection.passages)
    report.update(labels=LABELS[loaded.labels], dropped=selection.dropped)
    summary = (
        f"{report['passages']} passages ({len(selection.dropped)} dropped), {report['anaphors']:,} anaphors; "
        f"{report['labels']}. The rules baseline is English only."
    )
    rows = [{"baseline": name} | scores for name, scores in report["baselines"].items()]
    show(
        report,
        Table(rows, f"{request.corpus}: {summary} Linklens {__version__}"),
        summary,
        as_json=as_json,
        output=output,
    )


@app.command()
def score(key: str, response: str, as_json: Json = False, output: Output = None) -> None:
    """Score one file of clusters against another. The figures are the CoNLL reference scorer's."""
    scores = score_files(key, response)
    rows = [{"metric": label} | scores[name] for name, label in (("muc", "MUC"), ("b3", "B³"), ("ceafe", "CEAFe"))]
    rows.append({"metric": "CoNLL", "precision": None, "recall": None, "f1": scores["conll_f1"]})
    show(scores, Table(rows, f"{response} against {key}; Linklens {__version__}"), as_json=as_json, output=output)


@app.command()
@takes_request
def mentions(request: MentionsRequest, as_json: Json = False) -> None:
    """Find the people, places and vehicles that a plain English text mentions."""
    rows = [vars(proposal) for proposal in request.perform()]
    show(rows, Table(rows), as_json=as_json)
