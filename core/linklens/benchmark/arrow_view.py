"""How long the arrow view takes to answer a click, up to the next frame that the browser paints."""

from collections.abc import Iterator
from statistics import median
from typing import Any

import numpy as np

from linklens.benchmark.browser import chromium
from linklens.benchmark.setup import Comparison, Setup, joined
from linklens.coreference.anaphors import candidate_counts
from linklens.coreference.links import NO_LINK, PassageLinks
from linklens.corpora.passage import Passage
from linklens.figures import arrows
from linklens.figures.head_map import pack_map
from linklens.figures.view_data import ViewData
from linklens.studies.heads.scanning import ScanRequest
from linklens.studies.texts import passages_of

_MENTIONS = 2000
_CLICKS = 15
_GOAL = "the goal"
_GOAL_MS = 100
_TIME_CLICK = """(node) => new Promise((resolve) => {
  const started = performance.now();
  node.click();
  requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - started)));
})"""


def _median_click(page: Any, data: ViewData, selector: str) -> float:
    page.set_content(arrows.standalone_html(data))
    page.wait_for_selector("[data-head]")
    targets = page.locator(selector)
    times = []
    for number in np.linspace(1, targets.count() - 1, _CLICKS).astype(int).tolist():
        targets.nth(number).scroll_into_view_if_needed()
        page.wait_for_timeout(200)
        times.append(targets.nth(number).evaluate(_TIME_CLICK))
    return median(times)


def random_links(passage: Passage, shape: tuple[int, int]) -> PassageLinks:
    """Drawing costs the same whoever chose the links, and no shipped model reads a text this long."""
    generator = np.random.default_rng(0)
    counts = candidate_counts(passage)
    size = (shape[0] * shape[1], len(counts))
    chosen = np.where(counts > 0, np.maximum(counts - generator.geometric(0.1, size), 0), NO_LINK)
    weights = generator.random(size, dtype=np.float32)
    return PassageLinks(
        heads=np.argwhere(np.ones(shape)),
        candidates=chosen[:, :, None],
        weights=weights[:, :, None],
        mention_share=weights,
        tokens=passage.spans,
        windows=np.zeros(shape[0], dtype=int),
        length=np.array(len(passage.text)),
    )


def clicks(setup: Setup) -> Iterator[Comparison]:
    run = ScanRequest(corpus=setup.corpus).perform()
    passages = passages_of(run, download=True)
    mapped = run.passages_holding(run.heads)
    busiest = max((one for one in passages if one.id in mapped), key=lambda one: len(one.mentions))
    long = joined(passages, lambda one: len(one.mentions) >= _MENTIONS)
    links = random_links(long, run.shape)
    crowded = arrows.view_data(long, [arrows.system("random", links.candidates[0, :, 0], links.weights[0, :, 0])], "")
    crowded["map"] = pack_map("random", run.shape, long, links)
    with chromium() as browser:
        page = browser.new_page()
        on_head = _median_click(page, arrows.head_view_data(run, busiest, run.ranked_heads[0]), "[data-head]")
        yield Comparison(f"A click on the head map, {len(busiest.mentions):,} mentions", _GOAL, "ms", on_head, _GOAL_MS)
        on_mention = _median_click(page, crowded, "[data-mention]")
        yield Comparison(f"A click on a mention, {len(long.mentions):,} mentions", _GOAL, "ms", on_mention, _GOAL_MS)
