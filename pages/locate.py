"""Find the cited passages in a paper of your own, or for every citation of a manuscript."""

import streamlit as st

from linklens.dashboard import address, widgets
from linklens.dashboard.paper import checking, locating
from linklens.dashboard.paper.desk import DESK

VIEWS = {"locate": "One cited paper", "check": "Check a manuscript"}

st.title("Where in your paper does a citation point?", anchor=False)
if widgets.require_operator():
    DESK.open()
    view = address.tabs("View", "view", VIEWS, default="check" if address.get("manuscript") else "locate")
    shown = checking if view == "check" else locating
    shown.form()
    shown.result()
