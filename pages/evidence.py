"""Whether the model uses its heads: patching, and minimal pairs."""

import streamlit as st

from linklens.dashboard import address, current, widgets
from linklens.dashboard.evidence import conditions, patching

VIEWS = {"patching": "Which heads matter?", "pairs": "What sways a head?"}

st.title("Does the model use these heads?", anchor=False)
widgets.note(
    "A head can look at the right person without the model acting on it. So here one word is changed, such as "
    "“she” to “he”, to see what changes with it."
)
run = current.run()
(patching if address.tabs("View", "view", VIEWS) == "patching" else conditions).show(run)
