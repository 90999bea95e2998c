"""Whether the model uses its heads: a page for each stored ablation, and for each set of heads that was patched."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from linklens.corpora.prompt_pairs import BUILT_IN_PAIRS
from linklens.figures import folds
from linklens.figures.ablation import ablation_effects
from linklens.figures.circuit import circuit_picture
from linklens.figures.patching import effect_against_links, effect_heatmap, preferences
from linklens.head import Head, list_heads
from linklens.keys import digest
from linklens.models import short_name
from linklens.publishing.head_pages import arrows_file
from linklens.publishing.page import Page, file_of
from linklens.publishing.sheet import Sheet, menu
from linklens.reports import plain, questions
from linklens.reports.ablation import WHAT_IS_AN_ABLATION, ablation_answer, ablation_title
from linklens.reports.methods.causal import of_patching, of_paths
from linklens.reports.patching import heads as reports
from linklens.reports.patching import paths as path_reports
from linklens.reports.patching import summary, task
from linklens.reports.patching.circuit import CircuitView
from linklens.store.attachments import AblationShelf
from linklens.store.patching import CutShelf, HeadPaths, PatchedSetShelf, PatchMap, paths_beside
from linklens.store.runs import Run
from linklens.studies.causal.circuit import stored_circuit
from linklens.studies.causal.patching import PLACES, Patched, current_maps
from linklens.studies.causal.paths import sides
from linklens.studies.heads.leaders import leaders_on_novels, linking_run

_HEIGHT = 400
_LEADERS = 5


def ablation_pages(run: Run) -> Iterator[Page]:
    """That of the best heads comes first, and then that on the most passages."""
    stored = sorted(
        AblationShelf(run).all(),
        key=lambda one: (set(one.meta.heads) == set(run.ranked_heads[:_LEADERS]), len(one.meta.passages)),
        reverse=True,
    )
    by_file = {file_of("ablation", run, one.meta.key[:8]): one for one in stored}
    labels = {file: ablation_title(one) for file, one in by_file.items()}
    for file, ablation in by_file.items():
        sheet = Sheet(arrows_file(run))
        sheet.answer(ablation_answer(run, ablation))
        with sheet.part("beside"):
            sheet.chart(ablation_effects(run, ablation), "ablation-loss")
            with sheet.part("stack"):
                sheet.add(menu("Switched off", labels, file))
                sheet.note(WHAT_IS_AN_ABLATION)
                _links_of(sheet, ablation.meta.heads)
        sheet.facts(run)
        with sheet.fold(folds.TITLE):
            sheet.blocks(folds.of_ablation(run, ablation))
        yield Page(file, questions.ABLATION, sheet.html, run)


def _links_of(sheet: Sheet, heads: Sequence[Head]) -> None:
    sheet.note("See a head's links:")
    sheet.arrow_links({head: head.label for head in heads})


def is_on_own_pairs(whole: PatchMap) -> bool:
    return whole.meta.pairs not in BUILT_IN_PAIRS


def patch_maps(run: Run, *, own_pairs: bool) -> list[PatchMap]:
    """Those on the built-in pairs first. Of a user's file only the newest version: words may have been taken out."""
    of_model = [one for one in current_maps() if one.meta.model.ref == run.model]
    order = {name: place for place, name in enumerate(BUILT_IN_PAIRS)}
    own = sorted(filter(is_on_own_pairs, of_model), key=lambda one: one.meta.provenance.created)
    newest = {short_name(one.meta.pairs): one.meta.pairs_key for one in own}
    wanted = [one for one in of_model if not is_on_own_pairs(one)]
    wanted += [one for one in own if own_pairs and one.meta.pairs_key == newest[short_name(one.meta.pairs)]]
    return sorted(wanted, key=lambda one: (order.get(one.meta.pairs, len(order)), -len(one.own)))


def _with_each_set(whole: PatchMap, usual: Sequence[Head]) -> list[Patched]:
    key = whole.meta.key
    sets = sorted(PatchedSetShelf(key).all(), key=lambda one: set(one.meta.heads) != set(usual))
    cuts = CutShelf(key).all()
    circuit = stored_circuit(whole)
    found = []
    for chosen in sets:
        own = [cut for cut in cuts if (cut.meta.heads, cut.meta.controls) == (chosen.meta.heads, chosen.meta.controls)]
        found += [Patched(whole, chosen, cut, circuit) for cut in own] or [Patched(whole, chosen, None, circuit)]
    return found or [Patched(whole, circuit=circuit)]


def _key(patched: Patched) -> str:
    return digest([part.meta.key for part in (patched.whole, patched.chosen, patched.cut) if part])[:8]


def _label(patched: Patched, usual: Sequence[Head]) -> str:
    meta = patched.whole.meta
    heads = patched.chosen.meta.heads if patched.chosen else usual
    details = [
        plain.counted(len(patched.whole.own), "pair"),
        PLACES[meta.at].lower() * (meta.at != "onward"),
        meta.dtype * (meta.dtype != "float32"),
        list_heads(heads) * (set(heads) != set(usual)),
    ]
    return f"{BUILT_IN_PAIRS.get(meta.pairs, short_name(meta.pairs))} ({', '.join(filter(None, details))})"


def patching_pages(run: Run, maps: Sequence[PatchMap]) -> Iterator[Page]:
    usual = leaders_on_novels(run.model) or run.ranked_heads[:_LEADERS]
    results = [patched for whole in maps for patched in _with_each_set(whole, usual)]
    by_file = {file_of("patching", run, _key(patched)): patched for patched in results}
    labels = {file: _label(patched, usual) for file, patched in by_file.items()}
    for file, patched in by_file.items():
        body = _patching(run, patched, usual, menu("Pairs of prompts", labels, file))
        yield Page(file, questions.PATCHING, body, run, of_patching(patched).credits)


def _patching(run: Run, patched: Patched, usual: Sequence[Head], menus: Markup) -> Markup:
    whole = patched.whole
    together = patched.chosen.meta.heads if patched.chosen else usual
    sheet = Sheet(arrows_file(run))
    sheet.answer(summary.answer(patched, plain.heads(together, usual)))
    sheet.add(menus)
    if patched.chosen:
        sheet.note(f"Patched together: {list_heads(together) or 'no head'}.")
    if notes := task.notes(whole):
        sheet.note(" ".join(notes))
    if whole.does_the_task:
        _effects(sheet, run, patched, together if patched.chosen else [])
    else:
        sheet.blocks(folds.example_pair(whole))
        sheet.chart(preferences(whole, height=300), "preferences")
    for found in (one for one in paths_beside(whole) if one.does_the_task):
        _paths(sheet, found)
    with sheet.fold(folds.TITLE):
        sheet.note(reports.WHAT_IS_A_PATCH)
        sheet.blocks(folds.of_patching(run, patched))
    return sheet.html


def _effects(sheet: Sheet, run: Run, patched: Patched, together: Sequence[Head]) -> None:
    whole = patched.whole
    head = reports.strongest(whole)
    against_links = effect_against_links(whole, run, together=together, selected=head, height=_HEIGHT)
    if patched.circuit:
        view = CircuitView(whole, patched.circuit, linking_run(run), patched.cut)
        attending = f" {view.attention_finding(head)}" if head in view.nodes else ""
        sheet.note(reports.head_finding(whole, head) + attending)
        sheet.chart(circuit_picture(view, together=together, selected=head, height=_HEIGHT), "circuit", has_heads=True)
        _links_of(sheet, list(view.nodes))
    else:
        sheet.note(reports.head_finding(whole, head))
        sheet.chart(against_links, "effect-against-links", has_heads=True)
    with sheet.fold("Every head's effect"), sheet.part("panels"):
        sheet.heatmap(effect_heatmap(whole, [head], together=together, height=_HEIGHT), "effects", run, head)
        if patched.circuit:
            sheet.chart(against_links, "effect-against-links", has_heads=True)


def _paths(sheet: Sheet, found: HeadPaths) -> None:
    with sheet.fold(questions.PATHS.format(head=found.meta.head.label)):
        sheet.finding(" ".join(path_reports.side_findings(found)))
        for side in sides(found):
            sheet.blocks(folds.of_side(found, side))
        sheet.note(path_reports.WHAT_IS_A_PATH)
        sheet.methods(of_paths(found))
