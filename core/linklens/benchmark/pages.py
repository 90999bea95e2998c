"""How long a reader waits in a real browser, against an empty Streamlit app."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlencode, urljoin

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
        box = page.get_by_role("combobox", name=label, exact=True)
        box.scroll_into_view_if_needed()  # first, since scrolling closes a list
        page.wait_for_timeout(200)
        box.click()
        option = page.get_by_role("option").nth(number).element_handle()
        page.wait_for_timeout(200)
        seconds.append(page.evaluate(_WAIT_FOR_CHANGE, [option, watched]) / 1000)
        page.wait_for_timeout(500)
    return median(seconds)


def _busiest_passage(setup: Setup) -> str:
    run = ScanRequest(corpus=setup.corpus).perform()
    anaphors = {passage.id: passage.anaphors for passage in run.meta.passages}
    return max(run.passages_holding(run.heads), key=anaphors.__getitem__)


@contextmanager
def _first_page(
    browser: Any, command: Callable[[int], Sequence[str]], folder: str, *contents: str
) -> Iterator[tuple[Any, list[float]]]:
    """A new server's page in a new tab, and the seconds from starting the server until it shows each content."""
    with browser.new_page() as page:
        started = time.perf_counter()
        with serving(command, os.environ | {"LINKLENS_CACHE": folder}, Path(folder)) as url:
            page.goto(url)
            seconds = []
            for content in contents:  # `wait_for_selector` looks only twice a second
                page.wait_for_function("content => document.querySelector(content)", arg=content)
                seconds.append(time.perf_counter() - started)
            yield page, seconds


def _empty_app(port: int) -> list[str]:
    flags = ["--server.address=127.0.0.1", "--server.headless=true", "--browser.gatherUsageStats=false"]
    return [sys.executable, "-m", "streamlit", "run", "empty.py", f"--server.port={port}", *flags]


def _round(browser: Any, folder: str, passage: str) -> Iterator[Comparison]:
    with _first_page(browser, _empty_app, folder, "[data-testid=stText]") as (page, [empty_start]):
        empty_rerun = _change(page, "Choice", "[data-testid=stText]")
    with _first_page(browser, dashboard, folder, ".st-key-heatmap", ".heatmaplayer image") as (page, [picture, start]):
        yield Comparison("The answer, and a picture of the heatmap", "an empty app", "s", picture, empty_start)
        yield Comparison("First heatmap on a new server", "an empty Streamlit app", "s", start, empty_start)
        against = "a rerun of an empty app"
        yield Comparison("Changing slice", against, "s", _change(page, "Anaphors", ".cbtitle"), empty_rerun)
        received: list[int] = []
        page.on("websocket", lambda line: line.on("framereceived", lambda frame: received.append(len(frame))))
        page.goto(urljoin(page.url, passage))
        page.wait_for_selector("[data-example]")
        page.wait_for_timeout(500)
        sent = sum(received) / 1000
        yield Comparison("Data sent for the busiest passage, with every head", "the goal", "kB", sent, _GOAL_KILOBYTES)
        yield Comparison("Changing passage", against, "s", _change(page, "Passage", ".prose"), empty_rerun)
        yield Comparison("Changing head in the list", against, "s", _change(page, "Head", ".inspector"), empty_rerun)


def waits(setup: Setup) -> Iterator[Comparison]:
    """The empty app and the dashboard take turns, and each figure is a median over the rounds."""
    passage = f"passage?{urlencode({'corpus': setup.corpus, 'passage': _busiest_passage(setup)})}"
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        Path(folder, "empty.py").write_text(_EMPTY_APP)
        rounds = [list(_round(browser, folder, passage)) for _ in range(setup.repeats)]
    for alike in zip(*rounds, strict=True):
        yield alike[0]._replace(
            ours=median(one.ours for one in alike), reference=median(one.reference for one in alike)
        )
