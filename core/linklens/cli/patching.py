"""The commands that ask whether a model uses its heads, and along which paths."""

from typing import Annotated, Literal

import plotly.graph_objects as go
from typer import Typer

from linklens.cli.figures import WHICH, Caption, Chart, Columns
from linklens.cli.methods import MethodsFiles, save_methods
from linklens.cli.options import takes_request
from linklens.cli.output import Json, Output, Ship, show
from linklens.errors import LinklensError
from linklens.figures.circuit import circuit_picture
from linklens.figures.patching import effect_against_links, effect_heatmap, preferences
from linklens.figures.printing import save_chart
from linklens.reports.methods.causal import of_patching, of_paths
from linklens.reports.patching import cutting, heads, summary, task
from linklens.reports.patching import paths as path_reports
from linklens.reports.patching.circuit import CircuitView
from linklens.reports.table import Table
from linklens.store.patching import PathsShelf
from linklens.store.runs import Run
from linklens.studies.causal.patching import EXACT_HEADS, Patched, PatchRequest
from linklens.studies.causal.paths import LISTED_PATHS, PathsRequest, sides
from linklens.studies.heads.leaders import require_run_on_novels, run_on_novels

app = Typer()
_LISTED_PAIRS = 40
Blocks = list[str | Table]


@app.command()
@takes_request
def patch(
    request: PatchRequest,
    chart: Chart = None,
    which: Annotated[Literal["circuit", "links", "heatmap", "pairs"] | None, WHICH] = None,
    columns: Columns = 2,
    caption: Caption = True,
    methods: MethodsFiles = None,
    ship: Ship = False,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Measure how much of a model's change of mind between two prompts each head carries, and at which word."""
    patched = request.perform()
    whole = patched.whole
    if ship:
        patched.ship()
    novels = run_on_novels(whole.meta.model.ref)
    table = heads.head_table(whole, novels)
    blocks: Blocks = [*summary.findings(patched), *task.notes(whole)]
    if summary.needs_more_pairs(patched):
        blocks += _each_pair(whole)
    if whole.does_the_task:
        blocks += [*_effects(patched, novels), table.only(first=EXACT_HEADS), heads.WHAT_IS_AN_EFFECT]
    show(summary.patch_report(patched, novels), *blocks, table.source, as_json=as_json, output=output, saved=table)
    if methods:
        save_methods(of_patching(patched), methods)
    if chart:
        usual = "circuit" if patched.circuit else "links" if novels else "heatmap"
        save_chart(_chart(patched, novels, which or usual), chart, columns, caption=caption)


def _chart(patched: Patched, novels: Run | None, which: str) -> go.Figure:
    whole = patched.whole
    if which == "links":
        return effect_against_links(whole, require_run_on_novels(whole.meta.model.ref))
    if which != "circuit":
        return effect_heatmap(whole) if which == "heatmap" else preferences(whole)
    if patched.circuit is None:
        raise LinklensError(
            "No circuit was followed. Add --circuit." if whole.does_the_task else task.task_finding(whole)
        )
    together = patched.chosen.meta.heads if patched.chosen else ()
    return circuit_picture(CircuitView(whole, patched.circuit, novels, patched.cut), together=together)


def _each_pair(found: task.OnPairs) -> Blocks:
    left_out = len(found.own) - _LISTED_PAIRS
    more = [f"--json lists the other {left_out:,}."] if left_out > 0 else []
    advice = (
        f"There are too few to tell. {task.next_step(found)}" if not task.is_too_few(found) else task.next_step(found)
    )
    return [task.gap_table(found).only(first=_LISTED_PAIRS), *more, advice]


def _effects(patched: Patched, novels: Run | None) -> Blocks:
    whole, chosen, cut, circuit = patched
    lacks = heads.what_it_lacks(whole)
    blocks: Blocks = [f"{lacks} --circuit or --force adds that." if lacks else heads.where_finding(whole, novels)]
    if novels:
        blocks.append(heads.agreement_finding(whole, novels))
    if chosen:
        blocks += ["Patched together:", heads.set_table(whole, chosen)]
    if cut:
        blocks += ["With the link cut:", cutting.cut_table(whole, cut), cutting.WHAT_IS_A_CUT]
    if circuit:
        view = CircuitView(whole, circuit, novels)
        blocks += [view.finding(), view.node_table()]
        blocks += [view.path_table().only(first=LISTED_PATHS)] if circuit.paths else []
    return blocks


@app.command()
@takes_request
def paths(
    request: PathsRequest,
    methods: MethodsFiles = None,
    ship: Ship = False,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """List the earlier heads that feed one head's query, key or value, and the later heads that read it."""
    found = request.perform()
    if ship:
        PathsShelf().ship(found)
    blocks: Blocks = [*path_reports.paths_findings(found)]
    if task.is_too_few(found):
        blocks += _each_pair(found)
    if found.does_the_task:
        for side in (side for side, places in sides(found).items() if places):
            listed = path_reports.side_table(found, side).only(first=LISTED_PATHS)
            blocks += [f"{path_reports.side_title(found, side)}:", listed]
        blocks.append(path_reports.WHAT_IS_A_PATH)
    table = path_reports.both_sides_table(found)
    show(path_reports.paths_report(found), *blocks, table.source, as_json=as_json, output=output, saved=table)
    if methods:
        save_methods(of_paths(found), methods)
