import re
from urllib.parse import urlencode

from playwright.sync_api import expect

import linklens
from answers import in_view
from browsing import address, choose, settle, write
from plain_hooks import FIELDS, Reference

GPT2 = "model=openai-community/gpt2"


def test_a_click_on_a_head_states_its_effect_and_offers_it_to_the_set(page):
    page.goto("/evidence?chart=map")
    cells = page.locator(".st-key-effects .nsewdrag")
    expect(cells).to_be_attached()
    settle(page)
    box = cells.bounding_box()
    cells.click(position={"x": box["width"] * 14.5 / 24, "y": box["height"] * 11.5 / 32}, force=True, delay=150)
    expect(page.locator(".st-key-patched-head")).to_contain_text("L14 H20 alone carries 26.9% (95% interval")
    expect(page.locator("[data-answer]")).to_contain_text("The top five heads carry 48%")
    page.get_by_role("button", name="Add to the set").click()
    expect(page.locator("[data-answer]")).to_contain_text("Not known yet for these six heads")
    in_view(page.get_by_role("button", name="Patch them together"))


def click_a_node(page, head):
    """It stands at the end of its name."""
    name = page.locator(".st-key-circuit .annotation-text", has_text=f"{head}:").bounding_box()
    boxes = page.locator(".st-key-circuit .scatterlayer .trace").last.locator(".point")
    middle = name["y"] + name["height"] / 2
    box = min((one.bounding_box() for one in boxes.all()), key=lambda box: abs(box["y"] + box["height"] / 2 - middle))
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=150)


def test_a_node_of_the_circuit_shows_where_it_attends_and_leads_to_its_arrows(page):
    page.goto("/evidence?corpus=samples")
    selected = page.locator(".st-key-patched-head")
    expect(page.locator(".st-key-circuit")).to_contain_text("where L14 H20 attends")
    expect(page.locator(".st-key-circuit .annotation-text", has_text="L16 H7:")).to_contain_text("fetches the answer")
    settle(page)
    click_a_node(page, "L12 H29")
    expect(selected).to_contain_text(re.compile(r"L12\sH29 alone carries .* it attends to"))
    settle(page)
    expect(page.locator(".st-key-circuit")).to_contain_text("where L12 H29 attends")
    in_view(selected)
    name = page.locator(".st-key-circuit .annotation-text", has_text="L16 H7:").bounding_box()
    page.mouse.click(name["x"] + name["width"] / 2, name["y"] + name["height"] / 2, delay=150)
    expect(selected).to_contain_text(re.compile(r"L16\sH7 alone"))
    for head in (r"L12\sH29", r"L14\sH20"):
        settle(page)
        page.go_back()
        expect(selected).to_contain_text(re.compile(f"{head} alone"))
    page.get_by_text("What feeds L14 H20, and what reads it").click()
    expect(page.get_by_text(re.compile(r"L14\sH20 is fed most by"))).to_be_visible()
    page.get_by_role("link", name="See its links").click()
    expect(page).to_have_url(re.compile("/passage"))
    assert (address(page)["head"], address(page)["corpus"]) == ("14.20", "bookcoref-predicted")


def test_on_a_phone_the_circuit_scrolls_and_opens_on_its_heads(page):
    page.set_viewport_size({"width": 390, "height": 1400})
    page.goto("/evidence")
    in_view(page.locator(".st-key-circuit .annotation-text", has_text="L14 H20:"))
    first_word = page.locator(".st-key-circuit .xtick").first
    expect(first_word).not_to_be_in_viewport()
    first_word.scroll_into_view_if_needed()
    in_view(first_word)


def test_the_link_of_a_typed_pair_is_cut_once_its_antecedent_is_clicked(page, shared_cache, tiny, stories):
    linklens.scan_heads(tiny(), stories)
    pair = Reference(tiny(), "llama").leaning_the_right_way()[0]
    page.goto(f"/evidence?model={tiny()}&pairs=typed&{urlencode(dict(zip(FIELDS, pair, strict=True)))}")
    page.get_by_role("button", name="Patch every head").click()
    answer = page.locator("[data-answer]")
    expect(answer).to_contain_text("Too few to tell.")
    expect(page.locator(".st-key-circuit .xtick").first).to_have_text("The")
    expect(page.locator(".st-key-block-gaps-of-pairs")).to_contain_text(pair[0])
    expect(page.get_by_text("Give a file of 20 or more")).to_be_visible()
    for word, phrase in (("left", "left"), ("ferry", "ferry left"), ("The", "The ferry left"), ("left", "The ferry")):
        page.locator(".st-key-words-antecedent").get_by_text(word, exact=True).click()
        settle(page)
        assert address(page)["antecedent"] == phrase
    page.get_by_role("button", name="Cut the link").click()
    expect(answer).to_contain_text("their link to the antecedent")
    settle(page)
    page.goto(f"/evidence?model={tiny()}&work={address(page)['work']}")
    expect(answer).to_contain_text("their link to the antecedent")
    page.get_by_text("and what reads it").click()
    page.get_by_role("button", name="Follow its paths").click()
    expect(page.get_by_text("A path's effect is the share")).to_be_visible()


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
