"""Commands on a model's heads. Each scans first, unless the run is stored."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from linklens.cli.common import Heads, Json, Output, scan_for_heads, show, with_scan_options
from linklens.coreference.baselines import BASELINES
from linklens.coreference.links import Head, parse_head
from linklens.coreference.slices import SLICES
from linklens.errors import LinklensError
from linklens.figures import arrows
from linklens.files import write_atomically
from linklens.reports import heads as reports
from linklens.reports.examples import find_examples
from linklens.reports.links import clusters_as_conll, link_records, link_table, warn_if_coarse
from linklens.store.runs import Run, get_run
from linklens.studies.combine import check_method, combine
from linklens.studies.scan import ScanRequest, scan
from linklens.studies.systems import Rival, System, ensure_rival, ensure_stored

app = Typer()
OneHead = Annotated[str | None, Option("--head", help="LAYER.HEAD, as in 18.3. Default: the best.")]
Method = Annotated[str | None, Option(help="In place of one head, a combination: oracle, max or learned.")]
Top = Annotated[int, Option(help="How many of the best heads --method combines.")]
Slice = Annotated[str, Option("--slice", help=", ".join(SLICES))]


def _scan_for_head(request: ScanRequest, head: str | None) -> tuple[Run, Head]:
    if head is not None:
        parse_head(head)  # a typing error should not wait for an hour's scan
    run = scan(request)
    return run, run.ranked_heads[0] if head is None else parse_head(head, run.shape)


def _scan_for_system(
    request: ScanRequest, head: str | None, method: str | None, top: int, named: str | None
) -> tuple[Run, System]:
    if method is None:
        if named is not None:
            raise LinklensError("--heads names the heads of a combination, so it needs --method. For one, use --head.")
        return _scan_for_head(request, head)
    if head is not None:
        raise LinklensError("Give either --head, or --method with --top or --heads.")
    check_method(method)
    run, chosen = scan_for_heads(request, named)
    return run, combine(run, method, top=top, heads=chosen, force=request.force, device=request.device)


@app.command()
@with_scan_options
def heads(
    request: ScanRequest,
    slice_name: Slice = "all",
    measure: Annotated[str, Option(help=f"What to rank by: {', '.join(reports.MEASURES)}.")] = "conll_f1",
    baseline: Annotated[str, Option(help=f"What to test against: {', '.join(BASELINES)}.")] = "rules",
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Score every attention head as a coreference system."""
    reports.check_view(measure, baseline, slice_name)
    run = scan(request)
    view = reports.head_view(run, measure, baseline, slice_name)
    report = reports.run_report(run) | {"ranking": view.report()}
    if slice_name != "all":
        report["slice"] = {"name": slice_name, "anaphors": view.anaphors, "heads": view.table.rows}
    parts = () if as_json else (view.finding(), view.table.only(first=10), view.baseline_table(), run.caption)
    saved = reports.all_heads_table(run) if slice_name == "all" else view.table
    show(report, *parts, as_json=as_json, output=output, saved=saved)


@app.command()
@with_scan_options
def links(
    request: ScanRequest,
    head: OneHead = None,
    method: Method = None,
    top: Top = 5,
    named: Heads = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """List a head's or a combination's link for every anaphor."""
    run, chosen = _scan_for_system(request, head, method, top, named)
    passages = run.passages(download=True)
    ensure_stored(run, chosen, passages, request.device)
    warn_if_coarse(run, passages, chosen)
    if as_json and not output:
        show(list(link_records(run, passages, chosen)), as_json=True)
        return
    table = link_table(run, passages, chosen)
    readable = table.only("passage", "anaphor_start", "anaphor", "antecedent", "weight", "correct")
    records = list(link_records(run, passages, chosen)) if as_json else None
    show(records, readable, table.source, as_json=as_json, output=output, saved=table)


@app.command()
@with_scan_options
def examples(
    request: ScanRequest,
    head: OneHead = None,
    top: Annotated[int, Option(min=1, help="How many of each kind.")] = 10,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """List a head's most confident errors, its longest right links, and its right links where the rules fail."""
    run, chosen = _scan_for_head(request, head)
    table = find_examples(run, run.passages(download=True), chosen, top).table()
    readable = table.only("kind", "passage", "weight", "words_back", "antecedent", "context")
    show(table.rows, readable, table.source, as_json=as_json, output=output, saved=table)


@app.command()
@with_scan_options
def profile(
    request: ScanRequest, head: OneHead = None, slice_name: Slice = "all", as_json: Json = False, output: Output = None
) -> None:
    """Describe one head: its score by slice, its habits, and its accuracy by link weight."""
    reports.check_view(slice_name=slice_name)
    run, chosen = _scan_for_head(request, head)
    tables = reports.profile(run, chosen, slice_name)
    value = {"head": str(chosen)} | {name: table.rows for name, table in tables.items()}
    show(
        value,
        reports.habit_finding(run, chosen, slice_name),
        *tables.values(),
        run.caption,
        as_json=as_json,
        output=output,
    )


@app.command()
@with_scan_options
def export(
    request: ScanRequest,
    output: Annotated[Path, Option(help="A .conll file (the key goes beside it) or an .html file.")],
    head: OneHead = None,
    passage: Annotated[str | None, Option(help="The passage for .html. Default: the first.")] = None,
    method: Method = None,
    top: Top = 5,
    named: Heads = None,
    versus: Annotated[str | None, Option(help="For .html: a second head, with the disagreements marked.")] = None,
    versus_run: Annotated[str | None, Option(help="The id of the run that the second head belongs to.")] = None,
) -> None:
    """Save clusters for the reference scorer, or one passage's arrows as a page that works offline."""
    kind = output.suffix.lower()
    if kind not in (".conll", ".html"):
        raise LinklensError(f"{output}: the name must end in .conll or .html.")
    if kind == ".conll" and (versus or versus_run):
        raise LinklensError(f"{output}: a second head is drawn on a page, so the name must end in .html.")
    if versus:
        parse_head(versus)
    other = get_run(versus_run) if versus_run else None
    run, chosen = _scan_for_system(request, head, method, top, named)
    passages = run.passages(download=True)
    passages = [passages[run.passage_index(passage)]] if passage or kind == ".html" else passages
    rival: Rival | None = None
    if versus or other:
        other = other or run
        rival = other, parse_head(versus, other.shape) if versus else other.ranked_heads[0]
        ensure_rival(rival, passages[0], request.device)
    ensure_stored(run, chosen, passages, request.device)
    if kind == ".html":
        files = {output: arrows.standalone_html(arrows.head_view_data(run, passages[0], chosen, rival))}
    else:
        key = output.with_suffix(".key.conll")
        files = {output: clusters_as_conll(run, passages, chosen), key: clusters_as_conll(run, passages, None)}
    for path, text in files.items():
        write_atomically(path, text.encode())
        print(path)


@app.command()
@with_scan_options
def estimate(request: ScanRequest, as_json: Json = False) -> None:
    """Say how much time, memory and disk a scan would take here."""
    from linklens.studies.estimate import estimate as estimate_scan

    found = estimate_scan(request)
    show(found, found["summary"], *found["notes"], as_json=as_json)
