"""How each head's score differs between the groups of a condition, and the pairs of sentences behind that."""

import streamlit as st

from linklens.corpora.load import PUBLIC
from linklens.dashboard import address, current, job_widgets, widgets
from linklens.figures import arrows, folds, tables
from linklens.figures.head_grid import clicked_head
from linklens.figures.heads import gap_heatmap
from linklens.head import Head
from linklens.models import short_name
from linklens.reports import questions
from linklens.reports.conditions import MAX_GROUPS, GroupView, group_view, values_by_field
from linklens.reports.group_answer import ON_WINOBIAS, group_answer
from linklens.store.runs import Run, list_runs
from linklens.studies.heads.systems import is_stored
from linklens.studies.texts import conditions_of

QUESTION = questions.CONDITIONS.title
_ALL = "all"
_MOST_FILTERS = 4


def show(run: Run) -> None:
    runs = {one.key: one for one in list_runs() if one.model == run.model and one.has_conditions}
    if not runs:
        widgets.answer("Not known yet. This model has not been scanned on sentences that come in pairs.")
        form = {"scan": run.model.name, "on": "winogender"}
        widgets.link("runs", "Scan it on Winogender, WinoBias, GAP or rows of your own", form, icon="play_circle")
        return
    opening = st.container()
    left, right = st.columns(2, gap="medium")
    with left:
        picture = st.container()
        with st.container(horizontal=True):
            view = _choose_groups(runs, run)
    head = current.head(view.run, (view.leaders or view.ranked_heads)[0])
    with opening:
        widgets.answer(group_answer(view, head))
    with picture:
        widgets.chart(
            gap_heatmap(view, [head], height=400),
            "gaps",
            on_click=lambda point: address.put(head=str(clicked_head(point)), pair=None),
        )
    with right:
        groups = view.table([head])
        st.html(tables.as_html(groups.only(*groups.columns[: 1 + len(view.names)])))
        _sentences(view, head)
    if view.run.corpus.startswith("winobias"):
        widgets.note(ON_WINOBIAS)
    current.describe(view.run)
    with widgets.in_full():
        widgets.blocks(folds.of_groups(view, head))


def _choose_groups(runs: dict[str, Run], current_run: Run) -> GroupView:
    ordered = sorted(runs, key=lambda key: (key != current_run.key, -len(runs[key].ids)))
    labels = {key: f"{short_name(runs[key].corpus)} ({len(runs[key].ids):,})" for key in ordered}
    resets = ["by", "groups", "pair"]
    run = runs[address.choice("Sentences", "sentences", ordered, format_func=labels.get, resets=resets, width=220)]
    conditions = [one.conditions for one in current.passages(run)] if current.has_text(run) else conditions_of(run)
    known = {name: values for name, values in values_by_field(conditions).items() if 1 < len(values) <= MAX_GROUPS}
    if not known:
        widgets.finding(
            f"No condition of {run.title} has from 2 to {MAX_GROUPS} values, so there is nothing to compare."
        )
        raise widgets.EndOfPage
    field = address.choice("Split by", "by", list(known), resets=["groups", "pair"])
    where = []
    if len(values := known[field]) > 2:
        both = {f"{a},{b}": f"{a} minus {b}" for n, a in enumerate(values) for b in values[n + 1 :]} | {_ALL: "All"}
        chosen = address.choice("Groups", "groups", list(both), format_func=both.get, resets=["pair"])
        where += [f"{field}={chosen}"] * (chosen != _ALL)
    for name in [name for name in known if name != field][:_MOST_FILTERS]:
        value = address.choice(widgets.literal(f"Only {name}"), f"only-{name}", [_ALL, *known[name]], resets=["pair"])
        where += [f"{name}={value}"] * (value != _ALL)
    return group_view(run, field, tuple(where), current.anaphors(run))


def _sentences(view: GroupView, head: Head) -> None:
    run = view.run
    pairs = view.pairs(head)
    if not pairs:
        widgets.note(f"No pair has sentences in two of these groups, so there is none to show by {view.field}.")
        return
    if run.corpus in PUBLIC and not job_widgets.download_button(run.corpus):
        return
    flipping = [pair for pair, (_, flips) in pairs.items() if flips]
    stepping = st.container(horizontal=True, vertical_alignment="center")
    picture = st.container()
    every = not flipping or address.switch("Also the pairs where it does not flip", "every")
    with stepping:
        listed = list(pairs) if every else flipping
        place = listed.index(asked) if (asked := address.get("pair") or "") in listed else 0
        for label, step in (("Previous pair", -1), ("Next pair", 1)):
            st.button(label, on_click=address.put, kwargs={"pair": listed[(place + step) % len(listed)]})
        widgets.note(f"Pair {place + 1:,} of {len(listed):,}")
    widgets.note(f"The link flips between right and wrong in {len(flipping):,} of the {len(pairs):,} pairs.")
    indexes = pairs[listed[place]][0]
    passages = [current.passages(run)[index] for index in indexes]
    if not all(is_stored(run, head, passage) for passage in passages):
        widgets.note(f"The links of {head.label} are not stored. `linklens runs fill {run.key}` computes them.")
        return
    names = [view.names[int(view.members[:, index].argmax())] for index in indexes]
    with picture:
        widgets.arrow_view(arrows.pair_view_data(run, passages, names, head), key="pair")
