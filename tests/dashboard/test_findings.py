import re
from contextlib import contextmanager

from playwright.sync_api import expect

from browsing import SMALL, address, settle, sidebar
from linklens import jobs


def test_two_models_best_heads_meet_on_a_sample_story_where_the_corpus_is_missing(page):
    page.goto("/findings?view=compare")
    page.get_by_role("link", name="See the first two").click()
    expect(page.get_by_text("so this is a sample story")).to_be_visible()
    expect(page.locator(".inspector")).to_contain_text("L20 H12 of SmolLM2-360M-Instruct", timeout=20_000)
    expect(page.locator(".inspector")).to_contain_text("L14 H16")


def test_heads_are_picked_and_dropped_on_the_heatmap(page):
    page.goto(f"/findings?{SMALL}&corpus=samples")
    expect(page.locator(".st-key-pick-heads .nsewdrag")).to_be_attached()
    for layer, picked in ((2, "2.4"), (5, "2.4,5.4"), (5, "2.4")):
        settle(page)
        expect(page.locator(".st-key-pick-heads .nsewdrag")).to_have_count(1)  # the old chart stays during a rerun
        cells = page.locator(".st-key-pick-heads .nsewdrag").bounding_box()
        page.mouse.click(cells["x"] + cells["width"] * (layer + 0.5) / 30, cells["y"] + cells["height"] / 2, delay=150)
        page.wait_for_url(lambda _url, picked=picked: address(page).get("picked") == picked)
    page.get_by_role("button", name="Combine them").click()
    page.get_by_role("link", name="Arrows: strongest link").click()
    page.locator('[data-mention="4"]').click()
    expect(page.locator(".inspector")).to_contain_text("First choice of L2 H4.")


def test_an_ablation_is_watched_from_any_page_and_is_the_one_shown(page, cli, scan, tiny, shared_cache):
    run = cli(*scan)["run"]
    old = cli("ablate", "--run", run, "--heads", "0.1", "--draws", 2)["key"]
    page.goto(f"/evidence?model={tiny()}&view=ablate&ablation={old}&picked=1.2&mode=zero&draws=3")
    finding = page.locator("[data-answer]")
    expect(finding).to_contain_text("L0 H1")
    expect(page.get_by_text(re.compile(r"This runs llama on [\d,]+ tokens: roughly"))).to_be_visible()
    page.get_by_role("button", name="Switch them off").click()
    expect(finding).to_have_text("Not known yet. L1 H2 has not been switched off.")
    job = jobs.list_jobs()[0]
    with paused(job):
        page.reload()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        assert not page.get_by_role("button", name="Switch them off").count()
        with page.context.browser.new_page(extra_http_headers={"X-Forwarded-For": "127.0.0.2"}) as visitor:
            visitor.goto(page.url)
            expect(visitor.get_by_text("only browsing is on")).to_be_visible()
            assert not visitor.get_by_role("button", name="Cancel").count()
        sidebar(page, "Citations")
        expect(page.get_by_test_id("stSidebar")).to_contain_text("Switching off L1 H2")
        expect(page.get_by_test_id("stSidebar").get_by_role("button", name="Cancel")).to_be_visible()
        sidebar(page, "Runs")
        page.get_by_role("link", name="Open its page").click()
        expect(finding).to_contain_text("Not known yet")
    expect(finding).to_contain_text("Too few passages to tell. With L1 H2 switched off")
    expect(page.get_by_text("Finished: Switching off L1 H2")).to_be_visible()


@contextmanager
def paused(job):
    process = job._process()
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def test_combining_says_first_that_it_needs_the_model(page):
    page.goto("/findings?picked=0.0,0.1")
    cost = page.get_by_text("This runs SmolLM2-1.7B-Instruct on").first
    expect(cost).to_have_text(re.compile(r"roughly .* of memory\. The model is (here|downloaded first: 3.4 GB).* 2 MB"))


def test_heads_are_combined_by_link_f1(page, shared_cache):
    page.goto(f"/findings?{SMALL}&corpus=samples&rank=link_f1")
    expect(page.get_by_text("This runs no model").first).to_be_visible()
    page.get_by_role("button", name="Combine them").click()
    expect(page.get_by_text("The top 5 heads by link F1 (L")).to_be_attached()


def test_an_anaphor_that_the_resolver_leaves_unlinked_counts_against_it(page, server_with_corpora):
    page.goto(f"{server_with_corpora}/findings")
    page.get_by_text("And if nobody says which").click()
    page.get_by_text("Arrows of resolver").click()
    page.wait_for_url(re.compile("passage="))
    page.goto(re.sub("passage=[^&]*", "passage=siddhartha_2500_split1500_S192", page.url))
    expect(page.get_by_text("143 of 143 links shown")).to_be_visible()
    expect(page.get_by_text("for 138 of 144")).to_be_visible()


def test_compare_leads_to_the_same_model_in_two_languages(page):
    page.goto("/findings?view=compare")
    page.get_by_role("link", name="in another language").click()
    expect(page.locator("h1")).to_have_text("Do the same heads lead in another language?")
    expect(page.locator("[data-answer]")).to_contain_text("Three of those are string matchers")
    expect(page.locator(".legendtext", has_text="a string matcher")).to_be_visible()
