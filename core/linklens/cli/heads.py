"""Commands on a model's heads. Each scans first, unless the run is stored."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option, Typer

from linklens.cli.figures import WHICH, Caption, Chart, Columns
from linklens.cli.methods import MethodsFiles, save_methods
from linklens.cli.options import Slice, takes_request
from linklens.cli.output import Json, Output, show
from linklens.coreference.baselines import BASELINES
from linklens.coreference.kinds import KINDS_OF_HEAD
from linklens.coreference.measures import MEASURES
from linklens.corpora.load import BUILT_IN
from linklens.corpora.prepare import describe_dropped
from linklens.errors import LinklensError, log
from linklens.figures.heads import by_layer, gap_heatmap, heatmap, kind_heatmap, profile_chart
from linklens.figures.printing import save_chart
from linklens.reports import heads as reports
from linklens.reports.conditions import GroupView, group_view
from linklens.reports.examples import find_examples
from linklens.reports.head_view import check_view, head_view, interval_note
from linklens.reports.kinds import kinds_finding, kinds_table
from linklens.reports.language import language_note, language_warning, on_slices
from linklens.reports.links import link_records, link_table, warn_if_coarse
from linklens.reports.methods.heads import of_groups, of_heads, of_kinds
from linklens.reports.table import Table
from linklens.store.runs import Run
from linklens.studies.heads.estimate import EstimateRequest
from linklens.studies.heads.kinds_request import KindsRequest
from linklens.studies.heads.scanning import ScanRequest
from linklens.studies.heads.systems import HeadRequest, SystemRequest, ensure_stored
from linklens.studies.texts import passages_of

app = Typer()


@app.command()
@takes_request
def heads(
    request: ScanRequest,
    slice_name: Slice = "all",
    measure: Annotated[str, Option(help=f"What to rank by: {', '.join(MEASURES)}.")] = "conll_f1",
    baseline: Annotated[
        str, Option(help=f"What to test against: {', '.join(BASELINES)}. Outside English, rules is same-string.")
    ] = "rules",
    by: Annotated[str | None, Option(help="A condition, such as gender: score each of its groups.")] = None,
    where: Annotated[list[str] | None, Option(help="With --by, only FIELD=VALUE or FIELD=A,B. Repeatable.")] = None,
    chart: Chart = None,
    which: Annotated[Literal["heatmap", "layers"], WHICH] = "heatmap",
    columns: Columns = 2,
    caption: Caption = True,
    methods: MethodsFiles = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Score every attention head as a coreference system."""
    check_view(measure, baseline, slice_name)
    if where and by is None:
        raise LinklensError("--where narrows the groups of --by, so it needs --by.")
    if by is not None and which != "heatmap":
        raise LinklensError("The only chart of --by is the heatmap of its gap.")
    run = request.perform()
    view = head_view(run, measure, baseline, slice_name)
    if warning := language_warning(run):
        log.warning(warning)
    report = reports.run_report(view.run) | {"ranking": view.report()}
    if slice_name != "all":
        report["slice"] = {"name": slice_name, "anaphors": view.anaphors, "heads": view.table.rows}
    if by is not None:
        groups = group_view(run, by, tuple(where or ()), slice_name)
        _show_groups(groups, report, as_json, output)
        if methods:
            save_methods(of_groups(groups), methods)
        if chart:
            save_chart(gap_heatmap(groups), chart, columns, caption=caption)
        return
    blocks: list[str | Table] = []
    if not as_json:
        blocks = [view.finding(), view.table.only(first=10), view.baseline_table(), view.table.source]
        blocks += _about_corpus(run)
    saved = reports.all_heads_table(run) if slice_name == "all" else view.table
    show(report, *blocks, *describe_dropped(run.meta.dropped), as_json=as_json, output=output, saved=saved)
    if methods:
        save_methods(of_heads(view), methods)
    if chart:
        save_chart(heatmap(view) if which == "heatmap" else by_layer(view), chart, columns, caption=caption)


def _about_corpus(run: Run) -> list[str]:
    own = run.meta.corpus.own_slices
    language = [language_note(run.language)] * (run.corpus not in BUILT_IN or not run.language.is_english)
    return language + [f"The corpus's own slices, for --slice: {', '.join(own)}."] * bool(own)


def _show_groups(view: GroupView, report: dict[str, Any], as_json: bool, output: Path | None) -> None:
    for head, row in zip(view.run.heads, report["heads"], strict=True):
        row |= {"groups": view.of(head)} | view.columns_of(head)
    widest = view.table().only(first=12)
    leaders: list[str | Table] = ["The heads that lead on novels:", view.table(view.leaders)]
    blocks: list[str | Table] = [view.finding(), widest, *(leaders if view.leaders else []), widest.source]
    show(
        report | {"by": view.report()}, *blocks, as_json=as_json, output=output, saved=view.table(baselines=["random"])
    )


@app.command()
@takes_request
def kinds(
    request: KindsRequest,
    chart: Chart = None,
    which: Annotated[Literal["duplicate_token", "induction", "previous_token"], WHICH] = "duplicate_token",
    columns: Columns = 2,
    caption: Caption = True,
    methods: MethodsFiles = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Give every head its duplicate-token, induction and previous-token scores."""
    run, found = request.perform()
    table = kinds_table(run, found)
    highest = Table(sorted(table.rows, key=lambda row: -max(row[kind] for kind in KINDS_OF_HEAD))[:15])
    value = {"heads": table.rows, "source": table.source}
    show(value, kinds_finding(run, found), highest, table.source, as_json=as_json, output=output, saved=table)
    if methods:
        save_methods(of_kinds(run, found), methods)
    if chart:
        save_chart(kind_heatmap(run, found, which), chart, columns, caption=caption)


@app.command()
@takes_request
def links(request: SystemRequest, as_json: Json = False, output: Output = None) -> None:
    """List a head's or a combination's link for every anaphor."""
    run, chosen = request.perform()
    passages = passages_of(run, download=True)
    ensure_stored(run, chosen, passages, request.scan.device)
    warn_if_coarse(run, passages, chosen)
    if as_json and not output:
        show(list(link_records(run, passages, chosen)), as_json=True)
        return
    table = link_table(run, passages, chosen)
    readable = table.only("passage", "anaphor_start", "anaphor", "antecedent", "weight", "correct")
    records = list(link_records(run, passages, chosen)) if as_json else None
    show(records, readable, table.source, as_json=as_json, output=output, saved=table)


@app.command()
@takes_request
def examples(
    request: HeadRequest,
    top: Annotated[int, Option(min=1, help="How many of each kind.")] = 10,
    slice_name: Slice = "all",
    as_json: Json = False,
    output: Output = None,
) -> None:
    """List a head's most confident errors, its longest right links, and its right links where the rules fail."""
    run, chosen = request.perform()
    table = find_examples(run, passages_of(run, download=True), chosen, top, slice_name).table()
    readable = table.only("kind", "passage", "weight", "words_back", "antecedent", "context")
    show(table.rows, readable, table.source, as_json=as_json, output=output, saved=table)


@app.command()
@takes_request
def profile(
    request: HeadRequest,
    slice_name: Slice = "all",
    chart: Chart = None,
    which: Annotated[Literal["slices", "weights"], WHICH] = "slices",
    columns: Columns = 2,
    caption: Caption = True,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Describe one head: its score by slice, its habits, and its accuracy by link weight."""
    check_view(slice_name=slice_name)
    run, chosen = request.perform()
    tables = reports.profile(run, chosen, slice_name)
    value: dict[str, object] = {"head": str(chosen)} | {name: table.rows for name, table in tables.items()}
    value["notes"] = [note := language_warning(run) or on_slices(run.language)]
    show(
        value,
        reports.habit_finding(run, chosen, slice_name),
        *tables.values(),
        f"{interval_note(tables['slices'].rows)} {note}",
        run.caption,
        as_json=as_json,
        output=output,
    )
    if chart:
        save_chart(profile_chart(head_view(run, slice_name=slice_name), chosen, which), chart, columns, caption=caption)


@app.command()
@takes_request
def estimate(request: EstimateRequest, as_json: Json = False) -> None:
    """Say how much time, memory and disk a scan would take here."""
    found = request.perform()
    show(vars(found), found.summary, *found.notes, as_json=as_json)
