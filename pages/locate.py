"""Find the cited passages in a paper of your own."""

import streamlit as st

from linklens.dashboard import own_paper, widgets

st.title("Where in your paper does a citation point?", anchor=False)
if widgets.require_operator():
    own_paper.DESK.open()
    own_paper.form()
    own_paper.result()
