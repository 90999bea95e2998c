"""Find the cited passages in a paper of your own, or for every citation of a manuscript."""

import streamlit as st

from linklens.dashboard import address, widgets
from linklens.dashboard.paper import checking, locating
from linklens.dashboard.work import choosing
from linklens.dashboard.work.desk import open_desk
from linklens.dashboard.work.forms import MANUSCRIPT, PAPER

VIEWS = {"locate": "One cited paper", "check": "Check a manuscript"}
TITLES = {"locate": "Where in your paper does a citation point?", "check": "Which citations need a second look?"}
FORMS = {"locate": PAPER, "check": MANUSCRIPT}
OF_THE_WORK = ("ranker", "citance", "part", "of")

tabs = st.container()
title = st.empty()
top = st.empty()
desk = open_desk([PAPER, MANUSCRIPT], FORMS.get(address.get("view") or "")) if widgets.require_operator() else None
title.title(TITLES[desk.form.name if desk else "locate"], anchor=False)
if desk:
    desk.remember("ranker")
    address.complete(view=desk.form.name)
    with st.sidebar:
        choosing.listing("Your papers", desk.form, desk.work, resets=("view", *OF_THE_WORK))
    # Release 0.2.0 could leave a paper and a manuscript in one piece of work.
    has_both = PAPER.holds(desk.work) and MANUSCRIPT.holds(desk.work)
    with tabs:
        address.tabs("View", "view", VIEWS, resets=() if has_both else ("work", *OF_THE_WORK))
    desk.bar()
    (checking if desk.form is MANUSCRIPT else locating).show(desk, top)
