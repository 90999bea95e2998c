"""A page for each set of heads that has been combined."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from linklens.coreference.measures import USUAL_MEASURE
from linklens.figures import folds
from linklens.figures.combination import combination_bars, combination_curve, error_overlap
from linklens.publishing.head_pages import arrows_file
from linklens.publishing.page import Page, file_of
from linklens.publishing.sheet import Sheet, menu
from linklens.reports import combination as reports
from linklens.reports import questions
from linklens.reports.methods.heads import of_combinations
from linklens.store.attachments import Combination
from linklens.store.runs import Run
from linklens.studies.heads.combination import CombineRequest, stored_combinations


class Family(NamedTuple):
    shown: list[Combination]  # of the same heads, in each way. Their arrows are published.
    every_size: list[Combination]


def families(run: Run) -> list[Family]:
    """Those of the best so many heads go together. The usual number of them is shown, or else the largest."""
    found: defaultdict[object, list[Combination]] = defaultdict(list)
    for one in sorted(stored_combinations(run), key=_usual_first):
        found[one.meta.source, one.meta.ranked_by if one.meta.top else frozenset(one.meta.heads)].append(one)

    def family(members: list[Combination]) -> Family:
        told = [one for one in members if not one.is_unaided]
        top = max((one.meta.top for one in told or members), key=lambda top: (top == CombineRequest.top, top or 0))
        return Family([one for one in members if one.meta.top == top or one.is_unaided], told)

    return list(map(family, found.values()))


def _usual_first(one: Combination) -> tuple[bool, bool, bool]:
    return bool(one.meta.source), one.meta.top is None, one.meta.ranked_by != USUAL_MEASURE


def combination_pages(run: Run, found: Sequence[Family]) -> Iterator[Page]:
    by_file = {file_of("combined", run, one.shown[0].meta.key[:8]): one for one in found}
    labels = {file: one.shown[0].which for file, one in by_file.items()}
    for file, family in by_file.items():
        yield Page(file, questions.COMBINATION, _combined(run, family, menu("Heads", labels, file)), run)


def _combined(run: Run, family: Family, menus: Markup) -> Markup:
    told = [one for one in family.shown if not one.is_unaided]
    resolvers = [one for one in family.shown if one.is_unaided]
    has_curve = len({one.meta.top for one in family.every_size}) > 1
    sheet = Sheet(arrows_file(run))
    sheet.answer(reports.combination_answer(run, told) if told else reports.resolver_finding(run, resolvers[0]))
    with sheet.part("beside"):
        if told:
            figure = combination_curve(run, family.every_size) if has_curve else combination_bars(run, told)
            sheet.chart(figure, "combinations")
        with sheet.part("stack"):
            sheet.add(menus)
            if told:
                sheet.table(reports.combination_table(run, told).only("method", "link_f1", "conll_f1"))
            names = reports.METHOD_NAMES
            sheet.arrow_links(
                {one.meta.key: f"Arrows: {names.get(one.meta.method, one.meta.method)}" for one in family.shown}
            )
    sheet.facts(run)
    if told:
        with sheet.fold(folds.TITLE):
            sheet.finding(reports.combination_finding(run, told))
            sheet.blocks(folds.of_combinations(run, family.every_size, USUAL_MEASURE, run.usual_baseline))
        with sheet.fold(questions.SHARED_ERRORS):
            sheet.finding(reports.shared_error_finding(reports.shared_error_table(run, told[0])))
            sheet.chart(error_overlap(run, told[0]), "shared-errors")
    if resolvers:
        with sheet.fold(questions.RESOLVER):
            for resolver in resolvers:
                _resolver(sheet, run, resolver)
    return sheet.html


def _resolver(sheet: Sheet, run: Run, resolver: Combination) -> None:
    sheet.finding(reports.resolver_finding(run, resolver))
    sheet.note(f"{reports.WHAT_THE_RESOLVER_IS} {reports.how_chosen(run, resolver)}")
    sheet.table(reports.behind_the_resolver(reports.resolver_table(run, resolver)))
    sheet.methods(of_combinations(run, [resolver]))
