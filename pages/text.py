"""Paste a text, mark its mentions, and see how a model's best heads link them."""

import streamlit as st

from linklens.dashboard import own_text, widgets

st.title("Links in your own text", anchor=False)
if widgets.require_operator():
    own_text.show()
