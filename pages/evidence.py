"""Whether the model uses its heads: patching them, and switching them off."""

import streamlit as st

from linklens.dashboard import address, current
from linklens.dashboard.evidence import ablation, patching
from linklens.dashboard.findings import conditions
from linklens.reports import questions

TABS = {"patching": questions.PATCHING.brief, "ablate": questions.ABLATION.brief}

run = current.run()
if address.get("view") == "pairs":
    address.move_to("findings")
    conditions.show(run)
else:
    view = address.tabs("View", "view", TABS)
    st.title(questions.PATCHING.title, anchor=False)
    (patching if view == "patching" else ablation).show(run)
