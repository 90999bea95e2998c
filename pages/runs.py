"""Start a scan, watch every job, and keep, move or delete the runs."""

import streamlit as st

from linklens.dashboard import job_list, scan_form, stored_runs, widgets

st.title("Your own model and corpus", anchor=False)
if widgets.require_operator():
    scan_form.show()
    job_list.show()
st.subheader("Stored runs", anchor=False)
stored_runs.show()
