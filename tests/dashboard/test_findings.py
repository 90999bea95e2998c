from playwright.sync_api import expect

from browsing import SMALL, address


def test_two_models_best_heads_meet_on_a_sample_story_where_the_corpus_is_missing(page):
    page.goto("/findings?view=compare")
    page.get_by_role("link", name="See the first two").click()
    expect(page.get_by_text("so this is a sample story")).to_be_visible()
    expect(page.locator(".inspector")).to_contain_text("L20 H12 of SmolLM2-360M-Instruct", timeout=20_000)
    expect(page.locator(".inspector")).to_contain_text("L14 H16")


def test_heads_are_picked_and_dropped_on_the_heatmap(page):
    page.goto(f"/findings?{SMALL}&corpus=samples")
    expect(page.locator(".st-key-shared-errors .nsewdrag")).to_be_attached()
    for layer, picked in ((2, "2.4"), (5, "2.4,5.4"), (5, "2.4")):
        page.wait_for_timeout(1000)
        cells = page.locator(".st-key-pick-heads .nsewdrag").bounding_box()
        page.mouse.click(cells["x"] + cells["width"] * (layer + 0.5) / 30, cells["y"] + cells["height"] / 2, delay=150)
        page.wait_for_url(lambda _url, picked=picked: address(page).get("picked") == picked)
    page.get_by_role("button", name="Combine them").click()
    page.get_by_role("link", name="Arrows of max").click()
    page.locator('[data-mention="4"]').click()
    expect(page.locator(".inspector")).to_contain_text("First choice of L2 H4.")
