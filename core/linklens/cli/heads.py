"""Commands on a model's heads. Each scans first, unless the run is stored."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from linklens.cli.common import Json, Output, show, with_scan_options
from linklens.coreference.links import Head, parse_head, parse_heads
from linklens.coreference.slices import SLICES
from linklens.errors import LinklensError
from linklens.reports import combinations, comparison
from linklens.reports import heads as reports
from linklens.reports.links import clusters_as_conll, link_records, link_table
from linklens.store.files import write_atomically
from linklens.store.runs import Run
from linklens.studies import ablate as ablating
from linklens.studies import combine as combining
from linklens.studies.scan import ScanRequest, ensure_links, scan
from linklens.ui import arrows

app = Typer()
OneHead = Annotated[str | None, Option("--head", help="LAYER.HEAD, as in 18.3. Default: the best.")]
Heads = Annotated[str | None, Option("--heads", help="As in 18.3,17.6. Default: the top ones by CoNLL F1.")]
Slice = Annotated[str, Option("--slice", help=", ".join(SLICES))]


def _scan_for_head(request: ScanRequest, head: str | None) -> tuple[Run, Head]:
    if head is not None:
        parse_head(head)  # a typing error should not wait for an hour's scan
    run = scan(request)
    return run, run.ranked_heads[0] if head is None else parse_head(head, run.shape)


@app.command()
@with_scan_options
def heads(request: ScanRequest, slice_name: Slice = "all", as_json: Json = False, output: Output = None) -> None:
    """Score every attention head as a coreference system."""
    run = scan(request)
    view = reports.head_view(run, slice_name=slice_name)
    report = reports.run_report(run)
    if slice_name != "all":
        report["slice"] = {"name": slice_name, "anaphors": view.anaphors, "heads": view.table.rows}
    parts = () if as_json else (view.finding(), view.table.only(first=10), view.baseline_table(), run.caption)
    saved = reports.all_heads_table(run) if slice_name == "all" else view.table
    show(report, *parts, as_json=as_json, output=output, saved=saved)


@app.command()
@with_scan_options
def links(request: ScanRequest, head: OneHead = None, as_json: Json = False, output: Output = None) -> None:
    """List one head's link for every anaphor."""
    run, chosen = _scan_for_head(request, head)
    passages = run.passages(download=True)
    ensure_links(run, passages, [chosen], request.device)
    if as_json and not output:
        show(list(link_records(run, passages, chosen)), as_json=True)
        return
    table = link_table(run, passages, chosen)
    readable = table.only("passage", "anaphor_start", "anaphor", "antecedent", "weight", "correct")
    records = list(link_records(run, passages, chosen)) if as_json else None
    show(records, readable, table.source, as_json=as_json, output=output, saved=table)


@app.command()
@with_scan_options
def profile(
    request: ScanRequest, head: OneHead = None, slice_name: Slice = "all", as_json: Json = False, output: Output = None
) -> None:
    """Describe one head: its score by slice, its habits, and its accuracy by link weight."""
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
def combine(
    request: ScanRequest,
    method: Annotated[str, Option(help="oracle (sees the answer), max, learned, or all three.")] = "learned",
    top: int = 5,
    named: Heads = None,
    curve: Annotated[bool, Option("--curve", help="Every method, from 1 head up to --top.")] = False,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Score several heads as one system."""
    if method != "all":
        combining.check_method(method)
    parse_heads(named or "")
    run = scan(request)
    chosen = parse_heads(named or "", run.shape)
    sizes = combining.curve_sizes(top) if curve and not chosen else [top]
    methods = combining.possible_methods(run, named=bool(chosen)) if curve or method == "all" else [method]
    found = [
        combining.combine(run, one, top=size, heads=chosen, force=request.force, device=request.device)
        for size in sizes
        for one in methods
    ]
    value = [one.report(run) for one in found] if curve or method == "all" else found[0].report(run)
    finding = combinations.combination_finding(run, [one for one in found if one.top == found[-1].top])
    table = combinations.combination_table(run, found)
    show(value, finding, table, table.source, as_json=as_json, output=output)


@app.command()
@with_scan_options
def ablate(
    request: ScanRequest,
    named: Heads = None,
    mode: Annotated[str, Option(help="Replace a head's output by its mean, or by zero.")] = "mean",
    draws: Annotated[int, Option(help="Sets of random heads to compare with.")] = 5,
    sample: Annotated[int | None, Option(help="Only N passages, evenly spaced.")] = None,
    max_tokens: Annotated[int | None, Option(help="Only the opening of each passage.")] = None,
    seed: int = 0,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Switch heads off (by default the top five), beside random heads of the same layers."""
    parse_heads(named or "")
    run = scan(request)
    chosen = run.ranked_heads[:5] if named is None else parse_heads(named, run.shape)
    found = ablating.ablate(
        run,
        chosen,
        mode=mode,
        draws=draws,
        sample=sample,
        max_tokens=max_tokens,
        seed=seed,
        force=request.force,
        device=request.device,
    )
    table = combinations.ablation_table(run, found)
    show(found.report() | {"source": run.caption}, found.finding(), table, table.source, as_json=as_json, output=output)


@app.command()
@with_scan_options
def compare(
    request: ScanRequest,
    other_models: Annotated[
        list[str] | None, Option("--with", help="Another model, or MODEL@REVISION. Repeatable.")
    ] = None,
    other_corpus: Annotated[str | None, Option("--with-corpus", help="Do the same heads lead on this corpus?")] = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Compare models on the same passages, or one model's heads on two corpora."""
    if bool(other_models) == bool(other_corpus):
        raise LinklensError("Give either --with MODEL or --with-corpus CORPUS.")
    runs = [scan(request)]
    if other_corpus:
        runs.append(scan(replace(request, model=runs[0].model.name, corpus=other_corpus, run=None)))
        found = comparison.agreement(runs[0], runs[1])
        show(found, found["finding"], comparison.leader_table(runs[0], runs[1]), as_json=as_json, output=output)
        return
    for other in other_models or []:
        model, _, revision = (other, "", "") if Path(other).is_dir() else other.partition("@")
        runs.append(scan(replace(request, model=model, corpus=runs[0].corpus, revision=revision or None, run=None)))
    table = comparison.comparison_table(runs)
    show(table.rows, comparison.comparison_finding(runs), table, as_json=as_json, output=output)


@app.command()
@with_scan_options
def export(
    request: ScanRequest,
    output: Annotated[Path, Option(help="A .conll file (the key goes beside it) or an .html file.")],
    head: OneHead = None,
    passage: Annotated[str | None, Option(help="The passage for .html. Default: the first.")] = None,
) -> None:
    """Save a head's clusters for the reference scorer, or one passage as a page that works offline."""
    kind = output.suffix.lower()
    if kind not in (".conll", ".html"):
        raise LinklensError(f"{output}: the name must end in .conll or .html.")
    run, chosen = _scan_for_head(request, head)
    passages = run.passages(download=True)
    passages = [passages[run.passage_index(passage)]] if passage or kind == ".html" else passages
    ensure_links(run, passages, [chosen], request.device)
    if kind == ".html":
        files = {output: arrows.standalone_html(arrows.head_view_data(run, passages[0], chosen))}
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
