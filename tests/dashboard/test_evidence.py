import re

from playwright.sync_api import expect

import linklens
from answers import in_view
from browsing import address, choose, settle, write

GPT2 = "model=openai-community/gpt2"


def test_a_click_on_a_head_states_its_effect_and_offers_it_to_the_set(page):
    page.goto("/evidence?chart=map")
    cells = page.locator(".st-key-effects .nsewdrag")
    expect(cells).to_be_attached()
    settle(page)
    box = cells.bounding_box()
    cells.click(position={"x": box["width"] * 14.5 / 24, "y": box["height"] * 11.5 / 32}, force=True, delay=150)
    expect(page.locator(".st-key-selected-head")).to_contain_text("L14 H20 alone carries 26.9% (95% interval")
    expect(page.locator("[data-answer]")).to_contain_text("the top five heads carry 48%")
    page.get_by_role("button", name="Add to the set").click()
    expect(page.locator("[data-answer]")).to_contain_text("Not known yet for these six heads")
    in_view(page.get_by_role("button", name="Patch them together"))


def test_a_typed_pair_is_patched(page, shared_cache, tiny, stories):
    linklens.scan_heads(tiny(), stories)
    page.goto(f"/evidence?model={tiny()}&pairs=typed&prompt=A+1&other_prompt=A+1+2")
    page.get_by_role("button", name="Patch every head").click()
    error = page.get_by_test_id("stAlertContentError")
    expect(error).to_contain_text("the prompts do not line up")
    in_view(error)
    write(page, "Other prompt", "A 1")
    page.get_by_role("button", name="Patch every head").click()
    expect(page.locator("[data-answer]", has_text="The two prompts are identical")).to_be_visible()


def test_a_cell_leads_to_the_pairs_where_its_link_flips(page, server_with_corpora):
    page.goto(f"{server_with_corpora}/findings?{GPT2}&view=pairs")
    choose(page, "Only type", "1")
    expect(page.get_by_text("of the 792 pairs")).to_be_visible()
    heatmap = page.locator(".st-key-gaps .nsewdrag")
    settle(page)
    box = heatmap.bounding_box()
    heatmap.click(position={"x": box["width"] * 5.5 / 12, "y": box["height"] * 1.5 / 12}, force=True, delay=150)
    expect(page.locator("[data-answer]")).to_contain_text(
        re.compile(r"^L5\sH10 is right on 7\d% of sentences that fit")
    )
    page.get_by_role("button", name="Next pair").click()
    expect(page.get_by_text("Pair 2 of")).to_be_visible()
    settle(page)
    assert address(page)["head"] == "5.10"
    assert (page.locator("[data-link].right").count(), page.locator("[data-link].wrong").count()) == (1, 1)
    page.go_back()
    expect(page.get_by_text("Pair 1 of")).to_be_visible()
