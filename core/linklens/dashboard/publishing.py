"""The Runs page's dialog that writes a run as a site."""

import io
import re
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens import progress
from linklens.dashboard import current, widgets
from linklens.errors import LinklensError
from linklens.publishing.folder import checked_folder
from linklens.publishing.site import Published, Site
from linklens.reports import plain
from linklens.store.runs import Run

_WHAT_IT_IS = (
    "A folder that opens from disk or any static host, with an address for every head. It holds the corpus's text and "
    "whatever is stored for the run. Nothing is uploaded."
)


def _zipped(site: Published) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in site.files:
            archive.write(path, path.relative_to(site.start.parent))
    return file.getvalue()


def _written(site: Site, folder: str) -> Published:
    bar = st.progress(0.0, "Starting")

    def write() -> Published:
        progress.listener.set(partial(_show, bar))
        return site.publish(folder)

    try:
        return copy_context().run(write)
    finally:
        bar.empty()


def _show(bar: DeltaGenerator, step: progress.Step) -> None:
    bar.progress(step.done / step.total, widgets.literal(str(step)))


@st.dialog("Publish as a site", width="medium")
def dialog(run: Run, others: Mapping[str, Run], names: Mapping[str, str]) -> None:
    """`others` and their `names` are by key."""
    widgets.finding(names[run.key])
    widgets.note(_WHAT_IT_IS)
    try:
        _form(run, others, names)
    except LinklensError as error:
        widgets.problem(error)


def _form(run: Run, others: Mapping[str, Run], names: Mapping[str, str]) -> None:
    more = st.multiselect("Other runs for the reader to choose", list(others), format_func=names.__getitem__)
    site = Site([run, *(others[key] for key in more)], citations=st.checkbox("Add the citation curves"))
    if site.own_prompts:
        site = replace(site, own_pairs=st.checkbox("Include patching on your own prompts"))
    if site.own_corpora:
        site = replace(site, credit=st.text_input("Your corpus's makers and licence") or None)
    name = re.sub(r"[^\w-]+", "-", run.title)
    folder = st.text_input("Folder, on the machine that runs Linklens", f"~/linklens-sites/{name}").strip()
    widgets.warn(site.what_becomes_public())
    with suppress(LinklensError):  # a folder that will not do is refused at the click
        widgets.warn(site.what_is_replaced(folder, checked_folder(folder).runs))
    for text in site.what_is_missing():
        widgets.note(text)
    if absent := dict.fromkeys(one.corpus for one in site.runs if not current.has_text(one)):
        widgets.note(f"This first downloads {plain.listed(list(absent))}.")
    if st.button("Write the site", type="primary", disabled=not folder):
        published = _written(site, folder)
        widgets.finding(published.summary)
        widgets.save_button("↓ The site as a .zip", partial(_zipped, published), f"{name}.zip", type="secondary")
