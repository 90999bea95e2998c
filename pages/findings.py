"""Past the heatmap: combine heads, switch them off, and compare models."""

import streamlit as st

from linklens.dashboard import address, current
from linklens.dashboard.findings import ablation, combination, comparison

VIEWS = {"combine": combination, "ablate": ablation, "compare": comparison}

st.title("From a heatmap to a finding", anchor=False)
run = current.run()
VIEWS[address.tabs("View", "view", {name: name.title() for name in VIEWS})].show(run)
