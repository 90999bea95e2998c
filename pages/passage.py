"""One head's links, or a combination's, as arrows over a passage."""

import streamlit as st

from linklens.studies.combine import Combination
from linklens.ui import arrows, current, parts, passage_controls

run = passage_controls.readable_run(current.run())
passages = current.passages(run)

with st.container(horizontal=True, vertical_alignment="bottom"):
    shown = passage_controls.system(run)
    passage, focus = passage_controls.passage(run, passages)
    rival = passage_controls.rival(run, passage)

heads = shown.fold_heads[shown.fold_of[run.passage_index(passage.id)]] if isinstance(shown, Combination) else [shown]
needed = [(run, heads), *([(rival[0], [rival[1]])] if rival else [])]
missing = [(owner, wanted) for owner, wanted in needed if owner.link_store.load(passage.input_key, wanted) is None]
if missing:
    owner, wanted = missing[0]
    parts.finding(
        f"The links of {', '.join(head.label for head in wanted)} on this passage are not stored. Computing them runs "
        f"{owner.model.name} on it once, downloading the model if need be, and keeps every head's links."
    )
    parts.job_button("Compute this passage", ["runs", "fill", owner.key, f"--passage={passage.id}"])
    if (samples := passage_controls.on_samples(run)) and not isinstance(shown, Combination):
        at_once = current.link(samples, head=str(shown))
        st.page_link("pages/passage.py", label="Or see this head on a sample story at once", query_params=at_once)
systems = [] if missing else passage_controls.systems(run, passage, shown, rival)
source = run.caption + (f" | B: {rival[0].caption}" if rival and rival[0] is not run else "")
data = arrows.view_data(passage, systems, source)
parts.component("arrow_view", arrows.script(), data=data | {"address": True, "focus": focus}, key="arrows")
current.describe(run)

if not missing:
    with st.container(horizontal=True):
        parts.save_button(
            "↓ This passage as a clickable page (HTML)", lambda: arrows.standalone_html(data), f"{passage.id}.html"
        )
        if not isinstance(shown, Combination):
            passage_controls.link_downloads(run, passages, shown)
