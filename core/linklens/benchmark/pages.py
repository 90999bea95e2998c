"""How long a reader waits in a real browser, against an empty Streamlit app."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlencode

from linklens.benchmark.browser import chromium, dashboard, serving
from linklens.benchmark.setup import Comparison, Setup
from linklens.studies.heads.scanning import ScanRequest

_EMPTY_APP = """import streamlit as st
st.text(st.selectbox("Choice", [f"option {n}" for n in range(9)]) + " chosen")
"""
_REPEATS = 8
_GOAL_KILOBYTES = 400

# Times in the page itself, from the click on an option until the element shows something else.
_WAIT_FOR_CHANGE = """([option, selector]) => new Promise((resolve) => {
  const shadows = [...document.querySelectorAll("*")].map((host) => host.shadowRoot).filter(Boolean);
  const text = () => [document, ...shadows].map((root) => root.querySelector(selector)).find(Boolean)?.textContent;
  const [before, started] = [text(), performance.now()];
  option.click();
  const look = () => (text() ?? before) === before ? setTimeout(look, 4) : resolve(performance.now() - started);
  look();
})"""


def _change(page: Any, label: str, watched: str) -> float:
    seconds = []
    for number in range(1, _REPEATS + 1):
        page.get_by_role("combobox", name=label, exact=True).click()
        option = page.get_by_role("option").nth(number).element_handle()
        page.wait_for_timeout(200)
        seconds.append(page.evaluate(_WAIT_FOR_CHANGE, [option, watched]) / 1000)
        page.wait_for_timeout(500)
    return median(seconds)


def _busiest_passage(setup: Setup) -> str:
    run = ScanRequest(corpus=setup.corpus).perform()
    anaphors = {passage.id: passage.anaphors for passage in run.meta.passages}
    return max(run.passages_holding(run.heads), key=anaphors.__getitem__)


def waits(setup: Setup) -> Iterator[Comparison]:
    """The first wait runs from starting the server until the page shows its content."""
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        Path(folder, "empty.py").write_text(_EMPTY_APP)
        flags = ["--server.address=127.0.0.1", "--server.headless=true", "--browser.gatherUsageStats=false"]
        page = browser.new_page()
        started = time.perf_counter()
        with serving(
            lambda port: [sys.executable, "-m", "streamlit", "run", "empty.py", f"--server.port={port}", *flags],
            folder=Path(folder),
        ) as url:
            page.goto(url)
            page.wait_for_selector("[data-testid=stText]")
            empty_start = time.perf_counter() - started
            empty_rerun = _change(page, "Choice", "[data-testid=stText]")
        page.close()

        received: list[int] = []
        page = browser.new_page()
        started = time.perf_counter()
        page.on(
            "websocket", lambda connection: connection.on("framereceived", lambda frame: received.append(len(frame)))
        )
        with serving(dashboard, os.environ | {"LINKLENS_CACHE": folder}) as url:
            page.goto(url)
            page.wait_for_selector(".heatmaplayer image")
            yield Comparison(
                "First heatmap on a new server",
                "an empty Streamlit app",
                "s",
                time.perf_counter() - started,
                empty_start,
            )
            against = "a rerun of an empty app"
            yield Comparison("Changing slice", against, "s", _change(page, "Anaphors", ".cbtitle"), empty_rerun)
            page.wait_for_timeout(500)
            received.clear()
            page.goto(f"{url}/passage?{urlencode({'corpus': setup.corpus, 'passage': _busiest_passage(setup)})}")
            page.wait_for_selector("[data-example]")
            page.wait_for_timeout(500)
            yield Comparison(
                "Data sent for the busiest passage, with every head",
                "the goal",
                "kB",
                sum(received) / 1000,
                _GOAL_KILOBYTES,
            )
            yield Comparison("Changing passage", against, "s", _change(page, "Passage", ".prose"), empty_rerun)
            yield Comparison(
                "Changing head in the list", against, "s", _change(page, "Head", ".inspector"), empty_rerun
            )
