"""Start a scan, watch it, and keep, move or delete the runs."""

import streamlit as st

from linklens.dashboard import run_controls, widgets

st.title("Your own model and corpus", anchor=False)
if widgets.require_operator():
    run_controls.new_scan()
    run_controls.scans()
st.subheader("Stored runs", anchor=False)
run_controls.stored_runs()
