"""How long a reader of Your text waits from an edit to its arrows, against the first such wait on a new server."""

import os
import tempfile
from collections.abc import Iterator
from itertools import count
from statistics import median
from typing import Any
from urllib.parse import urlencode

from linklens.benchmark.browser import chromium, dashboard, serving
from linklens.benchmark.setup import Comparison, Setup

_FIFTY_WORDS = (
    "Hannah handed the violin to Marcus because {pronoun} had the steadier hands. He tuned it while she searched the "
    "attic for the bow. When their grandmother heard the first note, she put down her book, walked slowly to the "
    "stairs and listened to them for {minutes} minutes without saying anything."
)
_EDITS_ON_EACH = 4
_PATIENCE_MS = 300_000

# Times in the page itself, from leaving the box until the view has these words and their arrows.
_LEAVE_AND_WAIT = """(box, words) => new Promise((resolve) => {
  const view = [...document.querySelectorAll(".st-key-editor *")].map((host) => host.shadowRoot).find(Boolean);
  const isDrawn = () => view.querySelector(".prose").textContent === words && view.querySelector("[data-link]");
  const started = performance.now();
  box.blur();
  const look = () => (isDrawn() ? resolve(performance.now() - started) : setTimeout(look, 4));
  look();
})"""


def _words(turn: int) -> str:
    """Never the same twice, so that no links are stored for them."""
    return _FIFTY_WORDS.format(pronoun=("he", "she")[turn % 2], minutes=10 + turn)


def _edit(page: Any, turn: int) -> float:
    box = page.get_by_role("textbox", name="Text")
    box.fill(_words(turn))
    page.wait_for_timeout(1000)
    return float(box.evaluate(_LEAVE_AND_WAIT, _words(turn))) / 1000


def waits(setup: Setup) -> Iterator[Comparison]:
    """The links are asked for on one server. Each of the others then starts with no worker, on that saved text."""
    first = []
    later = []
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"LINKLENS_CACHE": folder}
        address = f"text?{urlencode({'with': setup.model})}"
        with serving(dashboard, environment) as url, browser.new_page() as page:
            page.set_default_timeout(_PATIENCE_MS)
            page.goto(f"{url}/{address}")
            page.get_by_role("textbox", name="Text").fill(_words(0))
            page.get_by_role("button", name="Find mentions").click()
            page.get_by_role("button", name="Draw the links").click()
            page.wait_for_selector("[data-link]", state="attached")
        turns = count(1)
        for _ in range(setup.repeats):
            with serving(dashboard, environment) as url, browser.new_page() as page:
                page.goto(f"{url}/{address}")
                page.wait_for_selector("[data-link]", state="attached")
                first.append(_edit(page, next(turns)))
                later += [_edit(page, next(turns)) for _ in range(_EDITS_ON_EACH)]
    yield Comparison(
        "From an edit of 50 words to its arrows", "the first on a new server", "s", median(later), median(first)
    )
