import re
import xml.dom.minidom
from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

from browsing import SMALL, saved, settle
from linklens.coreference.slices import SLICES


def test_a_heatmap_click_leads_to_that_heads_arrows(page):
    page.goto(f"/?{SMALL}")
    cells = page.locator(".st-key-heatmap .nsewdrag")
    expect(page.get_by_text("predicted labels")).to_be_visible()
    expect(page.locator(".st-key-by-layer .nsewdrag")).to_be_attached()
    box = cells.bounding_box()
    for layer, head in ((3, 8), (15, 7)):
        page.mouse.click(
            box["x"] + box["width"] * (layer + 0.5) / 30, box["y"] + box["height"] * (8.5 - head) / 9, delay=150
        )
        expect(page.get_by_text(f"L{layer} H{head}: CoNLL F1")).to_be_visible()
        page.wait_for_timeout(500)
    xml.dom.minidom.parseString(figure := saved(page, page.get_by_role("button", name="SVG").first))
    assert b"SmolLM2-135M-Instruct @" in figure
    page.get_by_role("link", name="See its links").click()
    expect(page.locator(".inspector")).to_contain_text("L15 H7")
    expect(page.get_by_text("so this is a sample story")).to_be_visible()
    page.get_by_role("button", name="Download bookcoref-predicted (2 MB").click()
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("maverick_xl_splitted.jsonl")


def test_every_view_opens_from_shipped_results(page):
    for path, words in {
        "/?details=slices&slice=hard": "anaphors of this slice",
        "/?details=habits&measure=spearman": "picks the nearest mention",
        "/?details=paper&baseline=none": "like-for-like",
        "/findings": "oracle that sees the answer",
        "/findings?measure=link_f1": "together reach Link F1",
        "/findings?view=ablate": "Against random heads of the same layers, on 20 passages,",
        "/findings?view=compare": "On the same passages",
        "/findings?view=compare&measure=link_f1": "also in the top 10 on litbank",
        "/findings?corpus=litbank": "with learned weights",
        "/citations?view=pair&paper=1": "95% interval +",
        "/citations?view=data": "122,998",
    }.items():
        page.goto(path)
        expect(page.get_by_text(words).first).to_be_visible()
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        assert not page.get_by_test_id("stException").count(), path


@pytest.mark.parametrize(
    "view", ["head=0.0", "head=23.31&slice=hard", "corpus=litbank&head=0.0", f"{SMALL}&head=0.0&slice=pronoun"]
)
def test_any_head_leads_to_arrows_and_the_map_with_no_model(page, server_with_corpora, view):
    page.goto(f"{server_with_corpora}/?{view}")
    page.get_by_role("link", name="See its links").click()
    expect(page.locator('[data-head][aria-selected="true"]')).to_have_attribute("data-head", parse_qs(view)["head"][0])
    expect(page.locator("[data-link]").first).to_be_attached()
    expect(page.get_by_text("weights are coarse", exact=False).first).to_be_attached()


def test_a_passage_without_the_head_leads_to_one_with_it(page, server_with_corpora):
    page.goto(f"{server_with_corpora}/passage?corpus=litbank&head=0.0&passage=1023_bleak_house_brat")
    expect(page.get_by_text("Every head is stored on 12 of this run's passages")).to_be_visible()
    page.get_by_role("button", name="Open one").click()
    expect(page.locator(".inspector")).to_contain_text("L0 H0")


def test_the_first_sentence_counts_only_winners(page):
    for path, words in {
        "/": "^4 of the 768 heads clearly beat the strongest baseline, by link F1 .* 0.576 for the median head",
        "/?slice=hard": r"^\d+ of the 768 .* by link F1 \(random, 0.235\).* for the random baseline",
        "/?corpus=litbank": "^None of the 768 heads",
        "/?corpus=samples": "^The passages are too few",
    }.items():
        page.goto(path)
        expect(page.locator(".ll-finding").first).to_have_text(re.compile(words))
    expect(page.get_by_text("There is no interval")).to_be_visible()


def test_every_slice_is_in_sight_and_the_open_tab_stays_open(page):
    page.goto("/?details=slices")
    table = page.locator(".st-key-block-slices .ll-table")
    expect(table.locator("tbody tr")).to_have_count(len(SLICES) - 1)  # no passage has 3,000 words
    assert table.evaluate("node => node.scrollHeight <= node.clientHeight")
    page.get_by_role("radio", name="By slice").click()
    settle(page)
    expect(table).to_be_visible()
