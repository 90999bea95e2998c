import re

from playwright.sync_api import expect

import linklens
from browsing import address, choose, settle, write

GPT2 = "model=openai-community/gpt2"


def test_shipped_patching_opens_with_no_model_and_says_when_the_task_is_not_done(page):
    page.goto("/evidence")
    expect(page.locator(".ll-finding").first).to_contain_text("SmolLM2-1.7B-Instruct does the task on these 48 pairs")
    expect(page.get_by_text(re.compile(r"together carry \d+% .* Random heads of the same layers"))).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    page.goto(f"/evidence?{GPT2}&pairs=same-gender")
    expect(page.get_by_text("does not do the task")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(0)


def test_a_typed_pair_is_patched(page, shared_cache, tiny, stories):
    linklens.scan_heads(tiny(), stories)
    page.goto(f"/evidence?model={tiny()}&pairs=typed&prompt=A+1&other_prompt=A+1+2")
    page.get_by_role("button", name="Patch every head").click()
    expect(page.get_by_text("the prompts do not line up")).to_be_visible()
    write(page, "Other prompt", "A 1")
    page.get_by_role("button", name="Patch every head").click()
    expect(page.get_by_text("The two prompts are identical")).to_be_visible()


def test_a_cell_leads_to_the_pairs_where_its_link_flips(page, server_with_corpora):
    page.goto(f"{server_with_corpora}/evidence?{GPT2}&view=pairs")
    choose(page, "Only type", "1")
    expect(page.get_by_text("of the 792 pairs")).to_be_visible()
    heatmap = page.locator(".st-key-gaps .nsewdrag")
    settle(page)
    box = heatmap.bounding_box()
    heatmap.click(position={"x": box["width"] * 5.5 / 12, "y": box["height"] * 1.5 / 12}, force=True, delay=150)
    expect(page.locator(".ll-finding").last).to_contain_text(re.compile(r"^L5\sH10 has link F1 0.7\d+ for pro"))
    page.get_by_role("button", name="Next pair").click()
    expect(page.get_by_text("Pair 2 of")).to_be_visible()
    settle(page)
    assert address(page)["head"] == "5.10"
    assert (page.locator("[data-link].right").count(), page.locator("[data-link].wrong").count()) == (1, 1)
    page.go_back()
    expect(page.get_by_text("Pair 1 of")).to_be_visible()
