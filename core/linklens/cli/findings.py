"""Commands that go past the heatmap: combine, ablate and compare. Each scans first, unless the run is stored."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from linklens.cli.common import Heads, Json, Output, scan_for_heads, show, with_scan_options
from linklens.coreference.metrics import F1_MEASURES
from linklens.errors import LinklensError
from linklens.reports import combinations, comparison
from linklens.studies import ablate as ablating
from linklens.studies import combine as combining
from linklens.studies.scan import ScanRequest, scan

app = Typer()
Measure = Annotated[str, Option(help=", ".join(F1_MEASURES))]
_PAIRS_SHOWN = 10


@app.command()
@with_scan_options
def combine(
    request: ScanRequest,
    method: Annotated[str, Option(help="oracle (sees the answer), max, learned, or all three.")] = "learned",
    top: int = 5,
    named: Heads = None,
    curve: Annotated[bool, Option("--curve", help="Every method, from 1 head up to --top.")] = False,
    measure: Measure = "conll_f1",
    baseline: Annotated[str, Option(help=f"Differences are from: {', '.join(combinations.COMPARED_WITH)}.")] = "rules",
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Score several heads as one system."""
    if method != "all":
        combining.check_method(method)
    combinations.check_comparison(measure, baseline)
    run, chosen = scan_for_heads(request, named)
    sizes = combining.curve_sizes(top) if curve and not chosen else [top]
    methods = combining.possible_methods(run, named=bool(chosen)) if curve or method == "all" else [method]
    found = [
        combining.combine(run, one, top=size, heads=chosen, force=request.force, device=request.device)
        for size in sizes
        for one in methods
    ]
    table = combinations.combination_table(run, found, measure, baseline)
    described = [
        combinations.combination_report(run, one, row, measure, baseline)
        for one, row in zip(found, table.rows, strict=True)
    ]
    pairs = combinations.shared_error_table(run, found[-1])
    errors = (combinations.shared_error_finding(pairs), pairs.only(first=_PAIRS_SHOWN)) if pairs.rows else ()
    show(
        described if curve or method == "all" else described[0],
        combinations.combination_finding(run, [one for one in found if one.top == found[-1].top], measure),
        table,
        *errors,
        table.source,
        as_json=as_json,
        output=output,
    )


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
    run, chosen = scan_for_heads(request, named)
    found = ablating.ablate(
        run,
        run.ranked_heads[:5] if named is None else chosen,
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
    measure: Measure = "conll_f1",
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Compare models on the same passages, or one model's heads on two corpora."""
    if bool(other_models) == bool(other_corpus):
        raise LinklensError("Give either --with MODEL or --with-corpus CORPUS.")
    comparison.check_measure(measure)
    run = scan(request)
    if other_corpus:
        revision = None if run.model.is_folder else run.model.revision
        other = scan(replace(request, model=run.model.name, revision=revision, corpus=other_corpus, run=None))
        found, leaders = comparison.agreement(run, other, measure), comparison.leader_table(run, other, measure)
        show(found | {"leaders": leaders.rows}, found["finding"], leaders, as_json=as_json, output=output)
        return
    # With --run, only the stored run knows which passages the others must read.
    options = {"limit": run.options["limit"], "use_filter": run.options["filter"], "shard": run.options["shard"]}
    same_passages, runs = replace(request, corpus=run.corpus, run=None, **options), [run]
    for name in other_models or []:
        model, _, pinned = (name, "", "") if Path(name).is_dir() else name.partition("@")
        runs.append(scan(replace(same_passages, model=model, revision=pinned or None)))
    table = comparison.comparison_table(runs, measure)
    show(table.rows, comparison.comparison_finding(runs, measure), table, as_json=as_json, output=output)
