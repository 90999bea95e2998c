"""Commands that need no model."""

from typing import Annotated

from typer import Argument, Option, Typer

from linklens.cli.options import takes_request
from linklens.cli.output import Json, Output, show
from linklens.coreference.key_and_response import score_files
from linklens.coreference.own_slices import own_slices
from linklens.corpora.load import LABELS, load_corpus
from linklens.corpora.prepare import count_anaphors, count_words
from linklens.errors import log
from linklens.reports.heads import baseline_report, mention_records
from linklens.reports.language import language_note
from linklens.reports.table import Table
from linklens.studies.heads.scanning import CORPUS_HELP, LANGUAGE_HELP, PassageRequest
from linklens.studies.resolving.finding import MentionsRequest
from linklens.studies.texts import FetchRequest
from linklens.version import __version__
from linklens.warning import warn_once_each

app = Typer()
NoEffect = Annotated[bool, Option("--force", help="Changes nothing: this command keeps no result.")]


@app.command()
@takes_request
def fetch(request: FetchRequest, as_json: Json = False, force: NoEffect = False) -> None:
    """Download public corpora. Every file is checked by SHA-256 each time, and fetched if missing or altered."""
    files = {name: [str(path) for path in paths] for name, paths in request.perform().items()}
    show(files, *(f"{name}: {len(paths)} files are in place." for name, paths in files.items()), as_json=as_json)


@app.command()
def inspect(
    corpus: Annotated[str, Argument(help=CORPUS_HELP)],
    language: Annotated[str | None, Option(help=LANGUAGE_HELP)] = None,
    as_json: Json = False,
) -> None:
    """Show a corpus as it is read: not filtered, not cut. With --json, its text and every warning too."""
    loaded = load_corpus(corpus, language=language)
    warn_once_each(loaded.notes)
    passages = [
        {"id": one.id, "text": one.text, "words": count_words(one), "mentions": mention_records(one)}
        for one in loaded.passages
    ]
    rows = [
        {
            "id": passage.id,
            "words": count_words(passage),
            "mentions": len(passage.mentions),
            "entities": len(set(passage.entities.tolist())),
            "anaphors": count_anaphors([passage]),
        }
        for passage in loaded.passages
    ]
    own, on_labels = own_slices(loaded.passages)
    value = {"passages": passages, "labels": loaded.labels, "warnings": [*loaded.warnings, *loaded.notes]}
    value |= {"language": loaded.language.code, "own_slices": own}
    about = [f"{len(rows)} passages; {LABELS[loaded.labels]}. {language_note(loaded.language)}"]
    about += [f"Its own slices, for --slice: {', '.join(own)}."] * bool(own)
    show(value, Table(rows), *about, *on_labels, as_json=as_json)


@app.command()
@takes_request
def baselines(request: PassageRequest, as_json: Json = False, output: Output = None, force: NoEffect = False) -> None:
    """Score the rules (English only), nearest, random and same-string baselines. They are always computed afresh."""
    loaded = request.load()
    selection = request.select(loaded)
    for note in selection.notes:
        log.warning(note)
    report = baseline_report(selection.passages)
    report.update(labels=LABELS[loaded.labels], dropped=selection.dropped, language=loaded.language.code)
    summary = (
        f"{report['passages']} passages ({len(selection.dropped)} dropped), {report['anaphors']:,} anaphors; "
        f"{report['labels']}. In {loaded.language.name}; the rules baseline is English only."
    )
    rows = [{"baseline": name} | scores for name, scores in report["baselines"].items()]
    rows = [row for row in rows if loaded.language.is_english or row["baseline"] != "rules"]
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
