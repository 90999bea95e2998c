"""One head's links, or a combination's, as arrows over a passage."""

import streamlit as st

from linklens.dashboard import current, examples, passage_choice, passage_controls, passage_heads, widgets
from linklens.figures import arrows
from linklens.reports import questions
from linklens.reports.passage_answer import passage_answer
from linklens.store.attachments import Combination
from linklens.store.runs import Run
from linklens.studies.heads.systems import System, is_stored

top = st.container(key="passage-top", gap="xsmall")
top.title(questions.PASSAGE.title, anchor=False)
opening = top.container(key="passage-answer")
asked_run = current.run()
slice_name = passage_choice.chosen_slice(asked_run)
with top.container():
    run = passage_controls.readable_run(asked_run)
    passages = current.passages(run)
    combinations = passage_heads.combinations(run)
    shown = passage_heads.system(run, combinations)
    choice = passage_choice.choose(run, passages, shown, slice_name)
passage = choice.passage
rivals = passage_heads.rivals(run, passage)
rival = passage_heads.rival(rivals)

needed: list[tuple[Run, System]] = [(run, shown), *([rival] if rival else [])]
missing = [(owner, system) for owner, system in needed if not is_stored(owner, system, passage)]
data = arrows.view_data(passage, [], run.caption) if missing else arrows.head_view_data(run, passage, shown, rival)
navigation = passage_choice.navigation(run, choice, shown, rival, slice_name)

with opening:
    if missing:
        widgets.answer(passage_controls.what_is_missing(run, *missing[0]))
    else:
        links = [system["links"] for system in data["systems"]]
        widgets.answer(passage_answer(run, passage, shown, rival, links, slice_name))
with top:
    lists = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key="passage-lists")
    with st.container():
        if missing:
            passage_controls.offer_missing_links(*missing[0], passage)
    widgets.arrow_view(data | {"navigation": navigation}, key="arrows")

# Filled in after the view, which is what the reader is waiting for.
has_some_heads = passage.id not in choice.mapped
with lists:
    passage_heads.draw_systems(run, combinations, passage, marked=has_some_heads)
    passage_choice.draw_list(run, passages, choice)
    with st.popover("Compare", key="passage-more"), st.container(width=480):
        passage_heads.draw_rivals(rivals, passage, marked=has_some_heads)
with st.sidebar:
    current.ranking()
    passage_choice.draw_order()

current.describe(run)
if not missing:
    with st.container(horizontal=True, vertical_alignment="center", key="head-exports"):
        widgets.save_button(
            "↓ This passage as a clickable page (HTML)", lambda: arrows.standalone_html(data), f"{passage.id}.html"
        )
        passage_controls.link_downloads(run, passages, shown)
        if data["systems"][0]["coarse"]:
            passage_controls.offer_exact_weights(run, passage)
    if has_some_heads and choice.mapped:
        passage_choice.offer_every_head(choice.mapped)
if not isinstance(shown, Combination):
    with st.container(key="head-examples", gap="xsmall"):
        examples.show(run, shown, slice_name)
