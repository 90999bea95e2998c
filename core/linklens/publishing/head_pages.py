"""A run's heatmaps, the page of its passages, and its gaps between conditions."""

import json
from collections.abc import Iterator
from itertools import combinations

from markupsafe import Markup

from linklens.coreference.kinds import KINDS_OF_HEAD
from linklens.coreference.measures import USUAL_MEASURE
from linklens.figures import folds
from linklens.figures.heads import by_layer, by_slice, gap_heatmap, heatmap, kind_heatmap
from linklens.publishing.page import Page, file_of, short_key
from linklens.publishing.sheet import Sheet, menu
from linklens.reports import questions
from linklens.reports.conditions import MAX_GROUPS, GroupView, group_view, values_by_field
from linklens.reports.group_answer import ON_WINOBIAS, group_answer
from linklens.reports.head_answer import head_answer, how_to_read
from linklens.reports.head_view import HeadView, head_view, usual_baseline_on
from linklens.reports.heads import slice_table
from linklens.reports.kinds import HOW_MEASURED, kinds_finding
from linklens.reports.language import why_not_offered
from linklens.reports.passages import ORDERS, on_every_head
from linklens.reports.table import title_of
from linklens.store.runs import Run
from linklens.studies.heads.kinds import stored_kinds
from linklens.studies.texts import conditions_of

_MEASURES = (USUAL_MEASURE, "link_f1")
_MOST_GROUPS_PAIRED = 3
_MOST_CONDITIONS = 8


def arrows_file(run: Run) -> str:
    return file_of("passage", run)


def _heads_file(run: Run, slice_name: str = "all", measure: str = USUAL_MEASURE) -> str:
    return file_of("heads", run, slice_name * (slice_name != "all"), measure * (measure != USUAL_MEASURE))


def heatmap_pages(run: Run) -> Iterator[Page]:
    views = {name: head_view(run, USUAL_MEASURE, usual_baseline_on(run, name), name) for name in run.filled_slices}
    slices = {_heads_file(run, name): f"{run.slice_title(name)} ({view.anaphors:,})" for name, view in views.items()}
    measures = {_heads_file(run, measure=name): title_of(name) for name in _MEASURES}
    for measure in _MEASURES:
        file = _heads_file(run, measure=measure)
        menus = menu("Anaphors", slices, _heads_file(run)) + menu("Measure", measures, file)
        yield Page(file, questions.HEADS, _heatmap(head_view(run, measure, views["all"].baseline), menus), run)
    for name in (name for name in run.filled_slices if name != "all"):
        file = _heads_file(run, name)
        yield Page(file, questions.HEADS, _heatmap(views[name], menu("Anaphors", slices, file)), run)


def _heatmap(view: HeadView, menus: Markup) -> Markup:
    run = view.run
    sheet = Sheet(arrows_file(run), view.slice)
    files = {name: _heads_file(run, name) for name in run.filled_slices if name != "all"}
    sheet.add(Markup('<div hidden data-slice="{}" data-files="{}"></div>').format(view.slice, json.dumps(files)))
    sheet.answer(head_answer(view))
    with sheet.part("beside"):
        sheet.heatmap(heatmap(view, [view.best], height=470), "heatmap", run, view.best)
        with sheet.part("stack"):
            with sheet.part("row"):
                sheet.add(menus)
            sheet.note(f"{how_to_read(view)} {why_not_offered(run.language)}")
            sheet.table(view.leader_table())
            sheet.arrow_links({view.best: f"See the links of {view.best.label}"}, primary=True)
    sheet.facts(run)
    with sheet.fold(folds.TITLE):
        sheet.blocks(folds.of_heads(view, view.best))
    with sheet.fold("By layer"):
        sheet.chart(by_layer(view), "by-layer")
    if (view.slice, view.measure) == ("all", USUAL_MEASURE):
        _details(sheet, view)
    return sheet.html


def _details(sheet: Sheet, view: HeadView) -> None:
    run = view.run
    if (table := slice_table(run, view.best, run.usual_baseline)).rows:
        with sheet.fold(f"{view.best.label} by slice"), sheet.part("beside"):
            sheet.chart(by_slice(table, run.usual_baseline), "by-slice")
            sheet.table(table)
    if kinds := stored_kinds(run):
        with sheet.fold("Kinds of head, on random tokens"):
            sheet.note(f"{HOW_MEASURED} {kinds_finding(run, kinds)}")
            with sheet.part("panels"):
                for kind in KINDS_OF_HEAD:
                    sheet.chart(kind_heatmap(run, kinds, kind, [view.best]), kind, has_heads=True)


def passage_page(run: Run) -> Page:
    """assets/passage_page.js fills it in."""
    sheet = Sheet()
    orders = Markup().join(Markup('<option value="{}">{}</option>').format(*one) for one in ORDERS.items())
    form = """<div id="answer" aria-live="polite"><noscript>The passages need JavaScript.</noscript></div>
<form class="lists" data-run="{}">
<label>Head <select name="head"></select></label>
<label><span id="found">Passage</span> <select name="passage"></select></label>
<label>Search the passages <input name="search" type="search" placeholder="Words or an id" autocomplete="off"></label>
<label>Sort by <select name="order">{}</select></label>
</form>
<div id="remarks" class="row"></div>
<div id="arrows"></div>"""
    sheet.add(Markup(form).format(short_key(run), orders))
    sheet.facts(run)
    if 0 < (mapped := len(run.passages_holding(run.heads))) < len(run.ids):
        sheet.note(on_every_head(mapped))
    sheet.add(Markup('<section id="examples" hidden><h2></h2><p class="ll-note"></p><div></div></section>'))
    return Page(arrows_file(run), questions.PASSAGE, sheet.html, run)


def condition_pages(run: Run) -> Iterator[Page]:
    known = values_by_field(conditions_of(run)) if run.has_conditions else {}
    fields = [name for name, values in known.items() if 1 < len(values) <= MAX_GROUPS][:_MOST_CONDITIONS]
    views = {}
    for field in fields:
        values = known[field]
        are_few = 2 < len(values) <= _MOST_GROUPS_PAIRED and not any("," in value for value in values)
        for where in [(f"{field}={a},{b}",) for a, b in combinations(values, 2)] if are_few else [()]:
            views[file_of("gap", run, field, *where)] = group_view(run, field, where)
    labels = {file: view.field + f": {' minus '.join(view.names)}" * bool(view.gaps) for file, view in views.items()}
    for file, view in views.items():
        yield Page(file, questions.CONDITIONS, _gaps(view, menu("Split by", labels, file)), run)


def _gaps(view: GroupView, menus: Markup) -> Markup:
    run = view.run
    head = (view.leaders or view.ranked_heads)[0]
    sheet = Sheet(arrows_file(run))
    sheet.answer(group_answer(view, head))
    with sheet.part("beside"):
        sheet.heatmap(gap_heatmap(view, [head], height=400), "gaps", run, head)
        with sheet.part("stack"):
            sheet.add(menus)
            if view.gaps:
                sheet.note(f"Each cell is a head. Red does better on {view.names[0]}, and blue on {view.names[1]}.")
            groups = view.table([head])
            sheet.table(groups.only(*groups.columns[: 1 + len(view.names)]))
            if run.corpus.startswith("winobias"):
                sheet.note(ON_WINOBIAS)
    sheet.facts(run)
    with sheet.fold(folds.TITLE):
        sheet.blocks(folds.of_groups(view, head))
    return sheet.html
