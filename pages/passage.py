"""One head's links, or a combination's, as arrows over a passage."""

import streamlit as st

from linklens.store.runs import Run
from linklens.studies.combine import Combination
from linklens.studies.systems import System, heads_behind, is_stored
from linklens.ui import arrows, current, parts, passage_controls

run = passage_controls.readable_run(current.run())
passages = current.passages(run)

with st.container(horizontal=True, vertical_alignment="bottom"):
    shown = passage_controls.system(run)
    passage, focus = passage_controls.passage(run, passages)
    rival = passage_controls.rival(run, passage)

needed: list[tuple[Run, System]] = [(run, shown), *([rival] if rival else [])]
missing = [(owner, system) for owner, system in needed if not is_stored(owner, system, passage)]
if missing:
    owner, system = missing[0]
    wanted = heads_behind(owner, system, passage)
    parts.finding(
        f"The links of {', '.join(head.label for head in wanted)} on this passage are not stored. Computing them runs "
        f"{owner.model.name} on it once, downloading the model if need be, and keeps every head's links."
    )
    parts.job_button("Compute this passage", ["runs", "fill", owner.key, f"--passage={passage.id}"])
    if (samples := passage_controls.on_samples(run)) and not isinstance(shown, Combination):
        at_once = current.link(samples, head=str(shown))
        st.page_link("pages/passage.py", label="Or see this head on a sample story at once", query_params=at_once)
data = arrows.view_data(passage, [], run.caption) if missing else arrows.head_view_data(run, passage, shown, rival)
parts.component("arrow_view", arrows.script(), data=data | {"address": True, "focus": focus}, key="arrows")
current.describe(run)

if not missing:
    with st.container(horizontal=True):
        parts.save_button(
            "↓ This passage as a clickable page (HTML)", lambda: arrows.standalone_html(data), f"{passage.id}.html"
        )
        passage_controls.link_downloads(run, passages, shown)
