"""Find the cited passages in a paper of your own."""

import streamlit as st

from linklens import jobs
from linklens.dashboard import address, job_widgets, own_paper, widgets
from linklens.studies.locate import LocateRequest

st.title("Where in your paper does a citation point?", anchor=False)
if not widgets.require_operator():
    st.stop()

own_paper.form()
job = jobs.find(address.get("job"))
if job and isinstance(job.request, LocateRequest) and job_widgets.status(job):
    widgets.warn(job.warnings)
    own_paper.result(job.answer(job.request), job.id)
