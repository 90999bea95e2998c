"""What changes the heads' score: more heads, another model or corpus, and other wording."""

import streamlit as st

from linklens.dashboard import address, current
from linklens.dashboard.evidence import ablation
from linklens.dashboard.findings import combination, comparison, conditions
from linklens.reports import questions

TABS = {"combine": questions.COMBINATION.brief, "compare": "Other models", "pairs": questions.CONDITIONS.brief}
VIEWS = {"combine": combination, "compare": comparison, "pairs": conditions}

run = current.run()
if address.get("view") == "ablate":
    address.move_to("evidence")
    ablation.show(run)
else:
    view = VIEWS[address.tabs("View", "view", TABS)]
    if view is not comparison:  # whose question depends on what is compared
        st.title(view.QUESTION, anchor=False)
    view.show(run)
