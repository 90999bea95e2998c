"""Paste a text, find who is who in it, and see how a model's best heads link them."""

import streamlit as st

from linklens.dashboard import own_text, widgets

st.title("Who is who in your text?", anchor=False)
if widgets.require_operator():
    own_text.show()
