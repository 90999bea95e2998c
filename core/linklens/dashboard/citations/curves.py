"""The page's first view: MRR against XTS width, beside the table of the width that was clicked."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import streamlit as st

from linklens.citations import printed
from linklens.citations.catalogue import CHANCE, THE_PAPERS_MODELS, full_name
from linklens.citations.task import POOLED
from linklens.dashboard import address, callbacks, widgets
from linklens.dashboard.citations import choices, standings
from linklens.dashboard.payloads import CurvePointerData
from linklens.figures import folds, tables
from linklens.figures.citations import curves
from linklens.reports import citations as reports
from linklens.reports import questions
from linklens.reports.methods.citations import of_rankers
from linklens.store.citations import Ranking
from linklens.studies.citations.experiment import Results

_CHART = "xts-curves"
_POINTER = "unseen-curve-pointer"
_HOW_TO_CLICK = "Click a curve for what it is, or an XTS width for each MRR there."
_LISTED = "listed"
_SIDE_BY_SIDE = ","  # no set has a comma in its name


@dataclass(frozen=True)
class Shown:
    set: str  # that of the answer and the table
    width: int
    rankers: list[str]
    chosen: str | None
    is_side_by_side: bool
    intervals: bool
    paper: bool


def take_click() -> None:
    """Before anything reads the address. A second click on a curve lets go of it."""
    clicked = st.session_state.get(_POINTER, {}).get("clicked")
    if not clicked:
        return
    changes = {name: str(clicked[name]) for name in ("ranker", "width") if clicked.get(name) is not None}
    if address.get("stacked") and clicked.get("set") not in (None, address.get("set") or POOLED):
        changes |= {"set": str(clicked["set"])}
    now = {"width": "0"} | address.whole()
    if changes.items() <= now.items():
        address.put(**dict.fromkeys(changes.keys() & {"ranker"}))
    else:
        address.put(**changes)


def _choose_rankers(every: Mapping[str, Ranking], usual: str) -> list[str]:
    """A user's own are in every group."""
    listed = choices.listed(list(every))
    titles = {group: title for group, title in reports.GROUPS.items() if reports.members_of(group, every)}
    given = address.get("show") or usual
    group = _LISTED if listed is not None else given if given in titles else "all"
    titles |= {_LISTED: "Chosen"} if group == _LISTED else {}

    def choose(chosen: str) -> None:
        if chosen in reports.GROUPS:
            address.put(show=chosen, rankers=None, ranker=None)

    changed = callbacks.showing("ranker-group", group, choose)
    look = {"required": True, "key": "ranker-group", "on_change": changed, "label_visibility": "collapsed"}
    st.pills("Rankers shown", list(titles), format_func=titles.get, **look)  # type: ignore[call-overload]
    own = [name for name, one in every.items() if one.meta.file]
    return list(dict.fromkeys([*reports.members_of(group, every), *own])) if listed is None else listed


def _choose_set(results: Results, *, paper: bool) -> tuple[str, bool]:
    """`stacked` has always said how the panels lie side by side, so it also says that they do."""
    labels = choices.set_labels(results)
    given = address.get("set")
    set_name = given if given in labels else choices.whole(results)
    if given not in (None, set_name):
        address.complete(set=None)
    if paper and set_name == POOLED and not address.get("stacked"):  # the paper prints no pooled figures
        address.complete(stacked="0")
    is_side_by_side = bool(address.get("stacked")) and len(results) > 1

    def choose(option: str) -> None:
        if option == _SIDE_BY_SIDE:
            address.put(stacked="0", set=None)
        else:
            unprinted = {"paper": None} if option == POOLED else {}
            address.put(set=option, stacked=None, **unprinted, **dict.fromkeys(choices.OF_ONE_SET))

    labels |= {_SIDE_BY_SIDE: "All side by side"} if len(results) > 1 else {}
    chosen = _SIDE_BY_SIDE if is_side_by_side else set_name
    widgets.select(
        "Set", labels, chosen, choose, key="curves-set", label_visibility="collapsed", width=choices.SET_WIDTH
    )
    return set_name, is_side_by_side


def choose(results: Results, *, is_public: bool) -> Shown:
    every = {name: one for found in results.values() for name, one in found.items()}
    with st.container(horizontal=True, vertical_alignment="center"):
        rankers = _choose_rankers(every, "paper" if is_public else "all")
        set_name, is_side_by_side = _choose_set(results, paper=is_public and address.get("paper") == "1")
        width = choices.width()
        with st.popover("More", type="tertiary"):
            address.choices("Rankers", "rankers", list(every), default=rankers, format_func=full_name)
            intervals = address.switch("Every curve's 95% interval", "intervals")
            paper = is_public and address.switch("The paper's printed figures", "paper")
            if is_side_by_side:
                address.switch("Two panels a row", "stacked")
    chosen = address.get("ranker") if address.get("ranker") in every else None
    best = [reports.best_first(results[name], width)[0] for name in (results if is_side_by_side else [set_name])]
    drawn = [name for name in every if name in (*rankers, *best, chosen, CHANCE)]
    return Shown(set_name, width, drawn, chosen, is_side_by_side, intervals, paper)


def show(results: Results, shown: Shown, colours: Mapping[str, str]) -> None:
    drawn = reports.of_rankers(results, shown.rankers)
    found = drawn[shown.set]
    if shown.is_side_by_side:
        _chart(drawn, shown, colours)
        table = st.container(gap="xsmall")
    else:
        left, right = st.columns([2, 1])
        with left:
            _chart({shown.set: found}, shown, colours)
        table = right.container(gap="xsmall")
    with table:
        if shown.is_side_by_side:
            standings.of_every_set(drawn, shown.set, shown.width, colours, shown.chosen)
        else:
            standings.of_one_set(found, shown.width, colours, shown.chosen)
        _under_the_table(found, shown)
    if not shown.is_side_by_side and (absent := reports.absence_note(results, shown.set, shown.rankers)):
        widgets.note(f"{absent} Choose that set to see it.")
    if shown.paper:
        widgets.note(f"Dotted lines are as printed in the citation paper. {printed.WHY_THEY_DIFFER}")
    _details(results[shown.set], drawn, shown)


def _chart(panels: Results, shown: Shown, colours: Mapping[str, str]) -> None:
    marks = {"intervals": shown.intervals, "paper": shown.paper}
    draw = partial(curves, panels, shown.rankers, chosen=shown.chosen, colours=colours, **marks)
    columns = 2 if address.get("stacked") == "1" else 4
    # A phone stacks the panels by itself, which is not to show in the saved figure.
    is_narrow = bool(st.session_state.get(_POINTER, {}).get("is_narrow"))
    on_screen = draw(columns=1 if is_narrow else columns, marked_width=shown.width)
    widgets.chart(on_screen, _CHART, printed=draw(columns=columns))
    data = CurvePointerData(chart=_CHART, panels=len(panels), is_narrow=is_narrow)
    widgets.component("curve_pointer", data=data, key=_POINTER, states=["clicked", "is_narrow"])


def _under_the_table(found: Mapping[str, Ranking], shown: Shown) -> None:
    chosen = shown.chosen if shown.chosen in found else None
    of_the_paper = [name for name in THE_PAPERS_MODELS if name in found]
    whose = f"The citation paper's own rankers are {', '.join(of_the_paper)}. " * (len(of_the_paper) > 1)
    widgets.note(reports.description(found[chosen]) if chosen else whose + _HOW_TO_CLICK)
    with st.container(horizontal=True, vertical_alignment="center"):
        if chosen != CHANCE:
            label = "Read its picks" if chosen else "Read the picks"
            st.button(label, on_click=lambda: address.put(view="citances"), key="read-picks")
        standings.save_buttons(found, shown.width)


def _details(whole_set: Mapping[str, Ranking], drawn: Results, shown: Shown) -> None:
    with st.expander(questions.HIT_RATES):
        rates = reports.with_full_names(reports.width_table(drawn[shown.set], shown.width))
        st.html(tables.as_html(rates.only("ranker", "hit@1", "hit@3", "hit@10", "seeds")))
        widgets.blocks(folds.of_rankers(whole_set, shown.width))
        every_curve = reports.with_name_column(reports.curve_table(drawn))
        widgets.save_csv("↓ These curves (CSV)", lambda: every_curve, "curves")
        widgets.methods(of_rankers(drawn, None if shown.is_side_by_side else shown.set))
    with st.expander(questions.RANKERS):
        for ranking in whole_set.values():
            widgets.note(reports.description(ranking))
