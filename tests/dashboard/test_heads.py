import io
import xml.dom.minidom
from urllib.parse import parse_qs

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from answers import in_view
from browsing import SMALL, WINDOWS, saved, settle
from linklens.coreference.slices import SLICES


def test_a_heatmap_click_leads_to_that_heads_arrows(page):
    page.goto(f"/?{SMALL}")
    cells = page.locator(".st-key-heatmap .nsewdrag")
    expect(page.get_by_text("predicted labels")).to_be_visible()
    settle(page)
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
        "/?details=slices&slice=hard": "On hard cases",
        "/?details=habits&measure=spearman": "picks the nearest mention",
        "/?details=paper&baseline=none": "like-for-like",
        "/findings": "Yes. With learned weights",
        "/findings?measure=link_f1": "heads reach link F1",
        "/findings?view=ablate": "Yes, a little.",
        "/findings?view=compare": "Two of these three models",
        "/findings?view=compare&measure=link_f1": "also in the top 10 on litbank",
        "/findings?corpus=litbank": "With learned weights",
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


def test_a_tap_selects_the_cell_under_the_finger_and_no_table_is_cut(browser, server):
    with browser.new_page(viewport=WINDOWS[-1], has_touch=True, is_mobile=True) as page:
        page.goto(f"{server}/?{SMALL}&details=slices")
        cells = page.locator(".st-key-heatmap .nsewdrag")
        expect(page.locator(".st-key-by-slice .nsewdrag")).to_be_attached()
        for layer, head in ((3, 8), (15, 7), (25, 5)):
            settle(page)
            box = cells.bounding_box()
            page.touchscreen.tap(
                box["x"] + box["width"] * (layer + 0.5) / 30, box["y"] + box["height"] * (8.5 - head) / 9
            )
            expect(page.locator(".st-key-selected-head")).to_contain_text(f"L{layer} H{head}:")
        in_view(page.locator(".st-key-selected-head p").first)
        assert page.locator(".st-key-selected-head").bounding_box()["height"] < 150
        page.get_by_text("Intervals, controls and caveats").click()
        hidden = page.locator(".ll-table").evaluate_all("all => all.map(one => one.scrollWidth - one.clientWidth)")
        assert len(hidden) == 4 and max(hidden) <= 0


def test_every_slice_is_in_sight_and_the_open_tab_stays_open_until_it_is_clicked(page):
    page.goto("/?details=slices")
    table = page.locator(".st-key-block-slices .ll-table")
    expect(table.locator("tbody tr")).to_have_count(len(SLICES) - 1)  # no passage has 3,000 words
    assert table.evaluate("node => node.scrollHeight <= node.clientHeight")
    box = page.locator(".st-key-heatmap .nsewdrag")
    box.click(position={"x": 30, "y": 30})
    settle(page)
    expect(table).to_be_visible()
    page.get_by_role("radio", name="By slice").click()
    expect(table).to_have_count(0)


def test_the_cells_are_seen_before_plotly_has_loaded_and_stay_where_they_are(page):
    def middles(box):
        picture = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), dtype=float)
        rows = box["y"] + box["height"] * (np.arange(9) + 0.5) / 9
        columns = box["x"] + box["width"] * (np.arange(30) + 0.5) / 30
        return picture[np.ix_(rows.astype(int), columns.astype(int))]

    page.goto(f"/?{SMALL}")
    expect(page.locator(".heatmaplayer image")).to_be_attached()
    settle(page)
    box = page.locator(".st-key-heatmap .nsewdrag").bounding_box()
    drawn = middles(box)
    held = []
    page.route("**/PlotlyChart*.js", lambda route: held.append(route))
    page.reload()
    expect(page.locator(".st-key-selected-head")).to_be_visible()
    settle(page)
    assert not page.locator(".heatmaplayer").count()
    alike = np.abs(middles(box) - drawn).max(axis=-1) < 20
    assert (255 - drawn.min(axis=-1) >= 20).mean() > 0.5  # so a blank page would fail
    assert alike.mean() > 0.95  # the winners' dots cover a few
    held[0].abort()
