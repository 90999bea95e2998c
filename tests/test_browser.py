"""The dashboard in Chromium, on a new server with no corpus, no network and an empty cache."""

import os
import re
import xml.dom.minidom
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from linklens import settings
from linklens.benchmark.browser import dashboard, serving
from linklens.store.runs import list_runs
from linklens.studies.scan import load_links

SMALL = f"model={settings.SMALL_MODEL}"
STORY = f"/passage?{SMALL}&corpus=samples&passage=the_ferry_ledger"
expect.set_options(timeout=60_000)


def environment(folder, **more):
    places = {"LINKLENS_DATA": str(folder / "data"), "LINKLENS_CACHE": str(folder / "cache")}
    return os.environ | places | {"HF_HUB_OFFLINE": "1", "LINKLENS_MIRROR": "http://127.0.0.1:9"} | more


@pytest.fixture(scope="module")
def server(tmp_path_factory, browser):
    with serving(dashboard, environment(tmp_path_factory.mktemp("server"))) as url:
        yield url


@pytest.fixture
def page(browser, server):
    context = browser.new_context(base_url=server, viewport={"width": 1400, "height": 950})
    context.set_default_timeout(60_000)
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on(
        "request", lambda request: urlsplit(request.url).hostname in (None, "127.0.0.1") or faults.append(request.url)
    )
    yield page
    faults += page.get_by_test_id("stException").all_inner_texts()
    context.close()
    assert not faults


def address(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def stored_links(head):
    run = next(run for run in list_runs() if (run.model.name, run.corpus) == (settings.SMALL_MODEL, "samples"))
    passage = run.passages()[run.passage_index("the_ferry_ledger")]
    return passage, load_links(run, passage, [head]).candidates[0, :, 0]


def test_a_deep_link_into_a_new_server(page):
    page.goto(f"{STORY}&head=15.7&mention=90")
    passage, links = stored_links((15, 7))
    selected = page.locator('[aria-pressed="true"][data-mention]')
    expect(selected).to_have_attribute("data-mention", "90")
    expect(selected).to_be_in_viewport()
    expect(page.locator(f'.front [data-link="90-{links[90]}"]')).to_be_attached()
    assert page.locator(".prose").text_content() == passage.text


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
    page.get_by_role("button", name="See its links").click()
    expect(page.locator(".inspector")).to_contain_text("L15 H7")
    expect(page.get_by_text("so this is a sample story")).to_be_visible()
    page.get_by_role("button", name="Download bookcoref-predicted").click()
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("maverick_xl_splitted.jsonl")


def test_mentions_filters_and_keys_work_with_the_server_gone(page):
    page.goto(f"{STORY}&head=17.0")
    passage, links = stored_links((17, 0))
    expect(page.locator("[data-link]").first).to_be_attached()
    page.context.set_offline(True)
    page.locator('[data-mention="8"]').click()
    assert page.locator(".antecedent").get_attribute("data-mention") == str(links[8])
    assert "Runners-up" in page.locator(".inspector").inner_text() and address(page)["mention"] == "8"
    page.keyboard.press("ArrowRight")
    assert page.locator('[aria-pressed="true"][data-mention]').get_attribute("data-mention") == "9"
    page.keyboard.press("Escape")
    page.get_by_label("Errors only").check()
    seen, wrong = set(), []
    for mention, entity in enumerate(passage.entities):
        wrong += [f"{mention}-{links[mention]}"] * bool(entity in seen and passage.entities[links[mention]] != entity)
        seen.add(entity)
    assert sorted(link.get_attribute("data-link") for link in page.locator("[data-link]").all()) == sorted(wrong)
    page.get_by_role("button", name="Next error").click()
    assert address(page)["mention"] == wrong[0].split("-")[0]


def test_the_readers_place_survives_a_new_head_and_arrows_follow_a_resize(page):
    page.goto(f"{STORY}&head=17.0&mention=100")
    expect(page.locator('[data-mention="100"]')).to_be_in_viewport()
    place = page.locator(".scroller").evaluate("node => node.scrollTop")
    choose(page, "Head", "L15 H7")
    expect(page.locator(".inspector")).to_contain_text("L15 H7 links to")
    assert page.locator(".scroller").evaluate("node => node.scrollTop") == place > 0
    expect(page).to_have_url(re.compile("(?=.*mention=100)(?=.*head=15.7)"))
    xml.dom.minidom.parseString(saved(page, page.get_by_role("button", name="SVG")))
    page.set_viewport_size({"width": 700, "height": 900})
    page.wait_for_timeout(1000)
    tip, target = page.locator(".front .head").bounding_box(), page.locator(".antecedent").bounding_box()
    assert (
        target["x"] - 15 < tip["x"] < target["x"] + target["width"]
        and abs(tip["y"] - target["y"]) < target["height"] + 8
    )


def test_back_returns_to_the_mention_that_was_selected(page):
    page.goto(f"{STORY}&head=17.0")
    page.locator('[data-mention="8"]').click()
    selected = page.locator('[aria-pressed="true"][data-mention]')
    page.get_by_role("combobox", name="Passage").first.click()
    page.get_by_role("option").filter(has_not_text="the_ferry_ledger").first.click()
    expect(selected).to_have_count(0)
    page.go_back()
    expect(page.locator(".prose")).to_contain_text(stored_links((17, 0))[0].text[:40])
    expect(selected).to_have_attribute("data-mention", "8")


def test_a_run_is_imported_filled_in_and_deleted(page, cli, tiny, stories, tmp_path):
    run = cli("heads", "--model", tiny("gpt2"), "--corpus", stories)["run"]
    cli("runs", "export", run, tmp_path / "run.zip", "--top", 0, as_json=False)
    expected = cli("links", "--run", run, "--head", "1.2")
    page.goto("/runs")
    page.locator("input[type=file]").last.set_input_files(tmp_path / "run.zip")
    expect(page.get_by_role("cell", name=run[:6])).to_be_visible()
    page.goto(f"/passage?model={tiny('gpt2')}&head=1.2")
    page.get_by_role("button", name="Compute this passage").click()
    expect(page.locator("[data-link]")).to_have_count(sum(one["passage"] == expected[0]["passage"] for one in expected))
    page.goto("/runs")
    choose(page, "Run", f"gpt2 on stories.txt ({run[:6]})")
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete this run").click()
    expect(page.get_by_role("cell", name=run[:6])).to_have_count(0)
    expect(page.get_by_role("cell", name="gpt2", exact=True)).to_have_count(1)  # the shipped one


def test_ten_browsers_keep_their_own_heads(page, browser, server):
    pages = [page.context.new_page() for _ in range(10)]
    for number, other in enumerate(pages):
        other.goto(f"{STORY}&head={number}.1", wait_until="commit")
    expect(pages[0].locator(".inspector")).to_contain_text("L0 H1")
    choose(pages[0], "Head", "L17 H0")
    for other, label in zip(pages, ["L17 H0", *(f"L{number} H1" for number in range(1, 10))], strict=True):
        expect(other.locator(".inspector")).to_contain_text(label)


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


def test_the_citance_viewer_marks_the_band(page, corpora, tmp_path):
    with serving(dashboard, environment(tmp_path, LINKLENS_DATA=str(corpora))) as url:
        page.goto(f"{url}/citations?view=citances&citance=C00-2123:1&width=2")
        expect(page.locator(".paper .target")).to_have_count(1)
        expect(page.locator(".paper .band")).to_have_count(4)
        expect(page.locator(".paper .target")).to_be_attached()
        assert "first hit at rank" in page.locator(".paper-view aside").inner_text()


def test_a_study_of_ones_own_without_leaving_the_browser(page, tiny, stories):
    page.goto("/runs")
    page.get_by_role("textbox", name="Model").fill(tiny())
    choose(page, "Corpus", "Upload a file")
    expect(page.get_by_text("CorefUD CoNLL-U or bracket")).to_be_visible()
    page.locator("input[type=file]").first.set_input_files(stories)
    page.get_by_role("button", name="Estimate time and memory").click()
    expect(page.get_by_text("4 of 4 passages to scan")).to_be_visible()
    page.get_by_role("button", name="Start the scan").click()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Dismiss")).to_be_visible()
    page.get_by_role("link", name="Open the heatmap").first.click()
    expect(page.get_by_text("llama on stories.txt")).to_be_visible()

    page.goto(f"/text?with={tiny()}")
    page.get_by_role("textbox", name="Text").fill("Ada met Bo. She waved at him, and everyone cheered.")
    page.get_by_role("textbox", name="Text").blur()
    page.wait_for_timeout(1000)
    page.get_by_role("button", name="Find mentions").click()
    mentions = page.locator("[data-mention]")
    expect(mentions).to_have_text(["Ada", "Bo", "She", "him"])
    box = mentions.last.bounding_box()
    page.mouse.dblclick(box["x"] + box["width"] + 75, box["y"] + 10)
    expect(mentions.last).to_have_text("everyone")
    page.wait_for_timeout(1000)
    page.get_by_role("button", name="Draw the links").click()
    expect(page.locator("[data-link].neutral")).to_have_count(4)
    mentions.first.click()
    page.get_by_role("button", name="Group with").click()
    mentions.nth(2).click()
    expect(page.locator("[data-link]:not(.neutral)")).to_have_count(1)
    assert b"[[0, 3], [12, 15]]" in saved(page, page.get_by_role("button", name="Save labels"))
    page.get_by_role("textbox", name="Text").fill("Then Ada met Bo. She waved at him, and everyone cheered.")
    page.get_by_role("textbox", name="Text").blur()
    page.get_by_role("button", name="Take over the edit").click()
    page.get_by_role("button", name="Draw the links").click()
    expect(page.get_by_text("The edit changed")).to_be_visible()


def test_locating_in_a_pasted_paper(page):
    page.goto("/locate")
    page.get_by_role("button", name="Locate").click()
    expect(page.get_by_text("The paper is empty")).to_be_visible()
    page.get_by_label("Or paste its text").fill(
        "On moths\n\nWe built a lamp. Rain lowered the **count** of <b>moths</b> by $x$. It was cheap."
    )
    page.get_by_label("Citing sentences").fill("Rain lowers the count.")
    choose(page, "Ranker", "bm25")
    page.get_by_role("button", name="Locate").click()
    expect(page.locator(".paper .picked", has_text="#1")).to_contain_text("the **count** of <b>moths</b> by $x$.")


def test_a_visitor_can_browse_but_not_act(browser, server):
    context = browser.new_context(base_url=server, extra_http_headers={"X-Forwarded-For": "127.0.0.2"})
    page = context.new_page()
    page.goto("/runs")
    expect(page.get_by_text("only browsing is on")).to_be_visible()
    expect(page.get_by_role("button", name="Export")).to_be_visible()
    assert page.get_by_role("textbox", name="Model").count() == page.locator("input[type=file]").count() == 0
    context.close()
