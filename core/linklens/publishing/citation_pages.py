"""The citation curves, with a page for each set and each group of rankers."""

from collections.abc import Iterator, Mapping

from markupsafe import Markup

from linklens.citations.catalogue import CHANCE
from linklens.citations.task import POOLED
from linklens.corpora.public.credits import CREDITS
from linklens.figures import folds
from linklens.figures.citation_colours import colours_of
from linklens.figures.citations import curves
from linklens.publishing.page import Page, file_of
from linklens.publishing.sheet import Sheet, menu
from linklens.reports import citations as reports
from linklens.reports import questions
from linklens.reports.citation_answers import best_ranker
from linklens.reports.methods.citations import of_rankers
from linklens.studies.citations.experiment import Results
from linklens.studies.citations.stored import stored

# On a researcher's site, "the paper" would be theirs.
_GROUPS = reports.GROUPS | {"paper": "Nomoto's"}


def citation_pages() -> Iterator[Page]:
    results = stored(None).results
    colours = colours_of(one for found in results.values() for one in found.values())
    sets = reports.set_labels(results)
    for set_name in sets:
        for group in _GROUPS:
            file = file_of("citations", None, set_name, group)
            of_groups = {file_of("citations", None, set_name, one): title for one, title in _GROUPS.items()}
            of_sets = {file_of("citations", None, one, group): title for one, title in sets.items()}
            menus = menu("Rankers", of_groups, file) + menu("Set", of_sets, file)
            body = _curves(results, set_name, group, colours, menus)
            yield Page(file, questions.CITATIONS, body, None, [CREDITS["scisumm"]])


def _curves(results: Results, set_name: str, group: str, colours: Mapping[str, str], menus: Markup) -> Markup:
    """The best ranker, chance and the user's own are always drawn."""
    every = results[set_name]
    best = reports.best_first(every, 0)[0]
    always = [best, CHANCE, *(name for name, one in every.items() if one.meta.file)]
    drawn = reports.of_rankers(results, [*reports.members_of(group, every), *always])
    found = drawn[set_name]
    table = reports.with_full_names(reports.width_table(found, 0))
    sheet = Sheet()
    sheet.answer(best_ranker(every, 0, on=set_name * (set_name != POOLED)))
    with sheet.part("beside"):
        sheet.chart(curves({set_name: found}, list(found), intervals=False, chosen=best, colours=colours), "xts-curves")
        with sheet.part("stack"):
            with sheet.part("row"):
                sheet.add(menus)
            sheet.note("At XTS ±0. Point at a curve for its MRR at another width.")
            sheet.table(table.only("ranker", "mrr", "low", "high"))
    with sheet.fold(questions.HIT_RATES):
        sheet.table(table.only("ranker", "hit@1", "hit@3", "hit@10", "seeds"))
        sheet.blocks(folds.of_rankers(every, 0))
        sheet.table(reports.with_full_names(reports.curve_table({set_name: found})))
        sheet.methods(of_rankers(drawn, set_name))
    with sheet.fold(questions.RANKERS):
        for ranking in every.values():
            sheet.note(reports.description(ranking))
    return sheet.html
