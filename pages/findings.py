"""Past the heatmap: combine heads, switch them off, and compare models."""

import streamlit as st

from linklens.dashboard import address, current, findings

VIEWS = {"combine": findings.combine, "ablate": findings.ablate, "compare": findings.compare}

st.title("From a heatmap to a finding", anchor=False)
run = current.run()
view = address.choice(
    "View", "view", list(VIEWS), widget=st.segmented_control, format_func=str.title, label_visibility="collapsed"
)
VIEWS[view](run)
