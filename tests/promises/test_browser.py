"""A real browser draws what the releases stored."""

import os

from playwright.sync_api import expect

from linklens.benchmark.browser import dashboard, serving
from promises.releases import FIRST, SECOND


def addresses_of_the_first():
    printed = FIRST.record("printed")
    run = f"model=llama&corpus=stories.txt&run={printed['run']}"
    return {
        f"/?{run}&measure=link_f1&baseline=nearest&head=1.2&details=habits": "L1 H2 picks the nearest mention",
        f"/passage?{run}&head=1.2&passage=boat&mention=4&versus=0.1&long=1": "B: L0 H1 links to",
        f"/passage?{run}&head=088fef3f970dec24ca9f&passage=cake": "learned (fitted on other text) of the top 2",
        f"/findings?{run}&view=combine&picked=0.1,2.3": "these two heads reach",
        f"/findings?{run}&view=ablate&ablation=0d53e5248ea531fccdf4": "Too few passages to tell. With L",
        f"/text?with=/tmp/study/llama&by=1.2&draft={printed['draft']}": "2 of 2 links shown",
        "/runs": printed["run"][:6],
        "/citations?set=tac2014&view=pair&first=mine&second=bm25&width=2": "At ±2, mine is behind bm25",
        "/locate": "Citing sentences",
    }


def addresses_of_the_second():
    shown = SECOND.record("shown")
    return {
        shown["corrected"]["address"]: "then corrected by the user",
        shown["located"]["address"]: "A full moon emptied the trap.",
        shown["checked"]["address"]: "Moths also enjoy opera [1].",
    }


def test_released_addresses_show_the_stored_work(moved, browser, corpora):
    """The second release's cache is laid over the first's, like that of a user who has had both."""
    with serving(dashboard, os.environ | {"HF_HUB_OFFLINE": "1"}) as url, browser.new_page() as page:
        for release, addresses in ((FIRST, addresses_of_the_first()), (SECOND, addresses_of_the_second())):
            moved(release)
            for address, words in addresses.items():
                page.goto(url + address)
                expect(page.get_by_text(words).first).to_be_visible(timeout=60_000)
