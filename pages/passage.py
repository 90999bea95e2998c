"""One head's links, or a combination's, as arrows over a passage."""

import streamlit as st

from linklens.dashboard import current, examples, passage_choice, passage_controls, widgets
from linklens.figures import arrows
from linklens.store.attachments import Combination
from linklens.store.runs import Run
from linklens.studies.heads.systems import System, is_stored

run = passage_controls.readable_run(current.run())
passages = current.passages(run)

with st.container(horizontal=True, vertical_alignment="bottom"):
    shown = passage_controls.system(run)
    choice = passage_choice.choose(run, passages, shown)
    passage = choice.passage
    rival = passage_controls.rival(run, passage)

needed: list[tuple[Run, System]] = [(run, shown), *([rival] if rival else [])]
missing = [(owner, system) for owner, system in needed if not is_stored(owner, system, passage)]
if missing:
    passage_controls.offer_missing_links(*missing[0], passage)
data = arrows.view_data(passage, [], run.caption) if missing else arrows.head_view_data(run, passage, shown, rival)
widgets.arrow_view(data | {"navigation": choice.navigation}, key="arrows")
current.describe(run)

if not missing:
    with st.container(horizontal=True, vertical_alignment="center", key="head-exports"):
        widgets.save_button(
            "↓ This passage as a clickable page (HTML)", lambda: arrows.standalone_html(data), f"{passage.id}.html"
        )
        passage_controls.link_downloads(run, passages, shown)
        if data["systems"][0]["coarse"]:
            passage_controls.offer_exact_weights(run, passage)
    if not data.get("map"):
        passage_choice.offer_every_head(run)
if not isinstance(shown, Combination):
    with st.container(key="head-examples", gap="xsmall"):
        examples.show(run, passages, shown)
