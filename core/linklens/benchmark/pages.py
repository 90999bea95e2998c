"""How long a reader waits in a real browser, against an empty Streamlit app."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from typing import Any

from linklens.benchmark.setup import Measure, Setup
from linklens.errors import LinklensError

_EMPTY_APP = """import streamlit as st
st.text(st.selectbox("Choice", [f"option {n}" for n in range(9)]) + " chosen")
"""
_REPEATS = 5
_BERTVIZ_KILOBYTES = 73_000  # as reported for one 1,600-token passage; not measured here

# Times in the page itself, from the click on an option until the element shows something else.
_WAIT_FOR_CHANGE = """([option, selector]) => new Promise((resolve) => {
  const shadows = [...document.querySelectorAll("*")].map((host) => host.shadowRoot).filter(Boolean);
  const text = () => [document, ...shadows].map((root) => root.querySelector(selector)).find(Boolean)?.textContent;
  const [before, started] = [text(), performance.now()];
  option.click();
  const look = () => (text() ?? before) === before ? setTimeout(look, 4) : resolve(performance.now() - started);
  look();
})"""


def find_browser() -> str | None:
    names = (os.environ.get("LINKLENS_BROWSER", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def serving(
    command: Callable[[int], Sequence[str]], environment: Mapping[str, str] | None = None, folder: Path | None = None
) -> Iterator[str]:
    """Runs a server on a free loopback port, and gives its address once it listens."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen(command(port), env=environment, cwd=folder, stdout=subprocess.DEVNULL) as server:
        try:
            for _ in range(6000):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                if server.poll() is not None:
                    raise LinklensError("The server did not start.")
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def dashboard(port: int) -> list[str]:
    return [sys.executable, "-m", "linklens", "serve", f"--port={port}", "--no-browser"]


@contextmanager
def chromium() -> Iterator[Any]:
    try:
        from playwright.sync_api import sync_playwright
    except ImportError as error:
        raise LinklensError("Timing the pages needs Playwright: pip install playwright.") from error
    if not find_browser():
        raise LinklensError("Timing the pages needs Chromium on the PATH, or named in LINKLENS_BROWSER.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=find_browser(), args=["--disable-background-networking", "--disable-gpu"]
        )


def _change(page: Any, label: str, watched: str) -> float:
    seconds = []
    for number in range(1, _REPEATS + 1):
        page.get_by_role("combobox", name=label).first.click()
        option = page.get_by_role("option").nth(number).element_handle()
        page.wait_for_timeout(200)
        seconds.append(page.evaluate(_WAIT_FOR_CHANGE, [option, watched]) / 1000)
        page.wait_for_timeout(500)
    return median(seconds)


def waits(setup: Setup) -> Iterator[Measure]:
    """The first wait runs from starting the server until the page shows its content."""
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        Path(folder, "empty.py").write_text(_EMPTY_APP)
        flags = ["--server.address=127.0.0.1", "--server.headless=true", "--browser.gatherUsageStats=false"]
        page, started = browser.new_page(), time.perf_counter()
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
        page, started = browser.new_page(), time.perf_counter()
        page.on(
            "websocket", lambda connection: connection.on("framereceived", lambda frame: received.append(len(frame)))
        )
        with serving(dashboard, os.environ | {"LINKLENS_CACHE": folder}) as url:
            page.goto(url)
            page.wait_for_selector(".heatmaplayer image")
            yield Measure(
                "First heatmap on a new server",
                "an empty Streamlit app",
                "s",
                time.perf_counter() - started,
                empty_start,
            )
            against = "a rerun of an empty app"
            yield Measure("Changing slice", against, "s", _change(page, "Anaphors", ".cbtitle"), empty_rerun)
            page.wait_for_timeout(500)
            received.clear()
            page.goto(f"{url}/passage?corpus={setup.corpus}")
            page.wait_for_selector("[data-link]", state="attached")
            page.wait_for_timeout(500)
            yield Measure(
                "Data sent for a head on a passage",
                "BertViz, as reported",
                "kB",
                sum(received) / 1000,
                _BERTVIZ_KILOBYTES,
            )
            yield Measure("Changing passage", against, "s", _change(page, "Passage", ".prose"), empty_rerun)
            yield Measure("Changing head", against, "s", _change(page, "Head", ".inspector"), empty_rerun)
