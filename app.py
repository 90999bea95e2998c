"""The dashboard's navigation. `streamlit run app.py` and `linklens serve` both start here."""

import streamlit as st

from linklens.dashboard import frame, widgets
from linklens.reports import questions


def main() -> None:
    st.set_page_config(
        page_title="Linklens", page_icon=widgets.asset("icon.svg"), layout="wide", initial_sidebar_state=276
    )
    st.html(f"<style>{widgets.asset('markup.css')}{widgets.asset('pages.css')}</style>")
    st.logo(widgets.asset("logo.svg"))
    page = st.navigation(
        {
            "Coreference heads": [
                st.Page("pages/heads.py", title=questions.HEADS.brief, icon=":material/grid_on:", default=True),
                st.Page("pages/passage.py", title=questions.PASSAGE.brief, icon=":material/redo:"),
                st.Page("pages/findings.py", title="What changes the score?", icon=":material/science:"),
                st.Page("pages/evidence.py", title="Does the model use them?", icon=":material/swap_horiz:"),
                st.Page("pages/text.py", title="Your text", icon=":material/edit_note:"),
                st.Page("pages/runs.py", title="Runs", icon=":material/play_circle:"),
            ],
            "Citation links": [
                st.Page("pages/citations.py", title=questions.CITATIONS.brief, icon=":material/show_chart:"),
                st.Page("pages/locate.py", title="Your paper", icon=":material/find_in_page:"),
            ],
        },
        expanded=True,
    )
    frame.show(page)


# With a pages/ folder, plain st.navigation skips this file when a new server's first request is a deep link.
app = st.App(main)
