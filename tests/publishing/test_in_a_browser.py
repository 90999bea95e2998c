"""A site as its reader meets it: from disk and from a host, in Chromium and Firefox."""

import random
import re
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import linklens
import sites
from browsing import address, saved
from helpers import HOSTILE
from linklens import settings
from linklens.benchmark.browser import serving
from linklens.figures import bundling
from linklens.head import parse_head
from linklens.reports.passage_answer import passage_answer
from linklens.reports.search import search_pattern, search_rules
from linklens.studies.heads.systems import links_of
from linklens.studies.texts import passages_of

expect.set_options(timeout=40_000)
BASE = "~someone/a study"


@pytest.fixture(scope="module")
def study():
    return linklens.scan_heads(settings.DEFAULT_MODEL, "samples")


@pytest.fixture(scope="module")
def root(tmp_path_factory, study):
    root = tmp_path_factory.mktemp("host")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LINKLENS_CACHE", str(root / "cache"))
        linklens.publish([study, linklens.scan_heads(settings.SMALL_MODEL)], root / BASE, citations=True)
    return root


@pytest.fixture(scope="module")
def host(root):
    with serving(lambda port: [sys.executable, "-m", "http.server", str(port), "--bind=127.0.0.1"], folder=root) as url:
        yield f"{url}/~someone/a%20study/"


@pytest.fixture
def page(either_browser):
    page, faults = either_browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.requested = []
    page.on("pageerror", lambda fault: faults.append(fault))
    page.on("request", lambda request: page.requested.append(request.url))
    yield page
    page.close()
    assert not faults
    assert not [url for url in page.requested if urlsplit(url).hostname not in (None, "127.0.0.1")]


def answer(page):
    return page.locator("[data-answer]")


def expect_the_dashboards_answer(page, study, head, slice_name="all"):
    expect(answer(page)).to_contain_text(f"{parse_head(head).label} picks")
    run = study._run
    passage = passages_of(run)[run.passage_index(address(page)["passage"])]
    links = [links_of(run, parse_head(head), passage)[0]]
    expect(answer(page)).to_have_text(passage_answer(run, passage, parse_head(head), None, links, slice_name))


@pytest.mark.parametrize("is_hosted", [False, True], ids=["disk", "host"])
def test_a_cell_leads_to_that_heads_arrows_and_every_view_has_an_address(page, root, host, study, is_hosted):
    page.goto(host if is_hosted else (root / BASE / "index.html").as_uri())
    expect(page.locator("#chart-heatmap .heatmaplayer image")).to_be_attached()
    page.locator('[data-head="3.20"]').hover()
    expect(page.locator("#chart-heatmap .hoverlayer")).to_contain_text("L3 H20")
    page.locator('[data-head="3.20"]').click()
    expect_the_dashboards_answer(page, study, "3.20")
    links = study.links("3.20")
    expect(page.locator("[data-link]")).to_have_count(int((links.passage == address(page)["passage"]).sum()))
    if is_hosted:
        assert sum("/passage-" in url and url.endswith(".js") for url in page.requested) == 1
        assert all(url.startswith((host, "data:", "blob:")) for url in page.requested)

    page.locator('[data-head="14.16"]').click()
    expect_the_dashboards_answer(page, study, "14.16")
    page.get_by_label("Slice").select_option("pronoun")
    expect_the_dashboards_answer(page, study, "14.16", "pronoun")
    page.locator('[data-mention="7"]').click()
    page.reload()
    expect(page.locator('[data-mention="7"]')).to_have_attribute("aria-pressed", "true")
    expect_the_dashboards_answer(page, study, "14.16", "pronoun")
    page.go_back()
    expect(page.locator('[aria-pressed="true"]')).to_have_count(0)
    page.go_back()
    page.go_back()
    expect_the_dashboards_answer(page, study, "3.20")

    passage = address(page)["passage"]
    page.get_by_label("Slice").select_option("name")
    expect_the_dashboards_answer(page, study, "3.20", "name")
    page.get_by_role("link", name="Which heads link?").click()
    expect(answer(page)).to_contain_text("On names")
    page.wait_for_load_state()
    page.get_by_role("link", name="How is a passage linked?").click()
    expect_the_dashboards_answer(page, study, "3.20", "name")
    assert address(page)["passage"] == passage


def test_search_examples_and_the_next_error_lead_to_other_passages(page, host, study):
    page.goto(f"{host}passage-{study._run.key[:8]}.html?head=14.16&passage={study.passage_ids[0]}")
    expect(page.locator("[data-link]").first).to_be_attached()
    page.get_by_label("Search the passages").fill("marit  OLLER")
    expect(page.locator(".prose mark").first).to_have_text("Marit Oller")
    assert address(page)["passage"] == "the_ferry_ledger"
    expect(page.locator("[name=passage] option")).to_have_count(1)
    page.get_by_label("Search the passages").fill("")
    expect(page.locator("[name=passage] option")).to_have_count(3)

    page.locator("#examples").scroll_into_view_if_needed()
    page.locator("[data-example]").first.click()
    error = study.examples("14.16").iloc[0]
    expect(page.locator(f'[data-mention="{error.mention}"]')).to_have_attribute("aria-pressed", "true")
    assert address(page)["passage"] == error.passage

    errors = study.links("14.16").query("not correct and passage == @study.passage_ids[0]")
    page.goto(f"{host}passage-{study._run.key[:8]}.html?head=14.16&passage={study.passage_ids[0]}&order=corpus")
    expect(page.locator("[data-link]").first).to_be_attached()
    for _ in range(len(errors) + 1):
        page.keyboard.press("n")
    expect(page.get_by_role("button", name=re.compile("Next error · 1 of"))).to_be_visible()
    assert address(page)["passage"] == study.passage_ids[1]


def test_the_keyboard_alone_reaches_a_slice_a_head_and_another_run(page, host, study):
    page.goto(host)
    page.get_by_text("All anaphors").first.focus()
    for key in ("Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(answer(page)).to_contain_text("On pronouns")
    page.wait_for_load_state()
    best = parse_head(study.ranking(slice="pronoun")["head"][0])
    page.locator(".ll-answer .ll-term").last.focus()
    for key in ("Tab", "ArrowLeft", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect_the_dashboards_answer(page, study, f"{best.layer - 1}.{best.head - 1}", "pronoun")
    for key in ("Tab", "Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_title(re.compile("135M"))
    expect(page.locator("[data-link]").first).to_be_attached()


def test_every_page_fits_a_phone_in_the_dark_and_its_charts_are_drawn(browser, root, host):
    phone = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True, "color_scheme": "dark"}
    with browser.new_context(**phone) as context:
        page = context.new_page()
        page.goto(host)
        for name in page.locator("nav a").all_inner_texts():
            page.get_by_role("link", name=name).tap()
            expect(page.locator("nav [aria-current]")).to_have_text(name)
            expect(answer(page)).to_be_in_viewport(ratio=0.99)
            page.locator(".fold").evaluate_all("folds => folds.forEach((fold) => (fold.open = true))")
            expect(page.locator(".js-plotly-plot")).to_have_count(page.locator(".chart").count())
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, name
            expect(page.locator("body")).to_have_css("background-color", "rgb(26, 25, 23)")
        expect(page.locator(".xtick text").first).to_have_css("fill", "rgb(242, 241, 236)")
        assert b"CL-SciSumm" in saved(page, page.get_by_role("button", name="SVG").first)


def test_the_circuit_and_a_combination_lead_to_arrows(page, host):
    page.goto(host)
    page.get_by_role("link", name="Patch them").click()
    page.wait_for_load_state()
    label = page.locator("#chart-circuit .annotation", has_text="L15 H26").locator("text")
    expect(label).to_be_visible()
    box = label.bounding_box()
    page.mouse.move(box["x"] + 40, box["y"] + box["height"] / 2)
    page.wait_for_timeout(300)
    page.mouse.click(box["x"] + 40, box["y"] + box["height"] / 2)
    expect(answer(page)).to_contain_text("L15 H26 picks")
    page.get_by_role("link", name="More heads").click()
    page.get_by_role("link", name="Arrows: learned").click()
    expect(answer(page)).to_contain_text("the combination of heads picks")
    expect(page.locator("[data-link]").first).to_be_attached()


def test_users_text_stays_text_and_what_is_missing_is_said(page, tiny, tmp_path):
    study = linklens.scan_heads(tiny(), sites.hostile_corpus(tmp_path))
    study._run.link_store.delete(study._run.input_keys[1])
    page.goto(linklens.publish(study, tmp_path / "site").as_uri())
    page.locator('[data-head="1.1"]').click()
    expect(page.locator('[data-mention="0"]')).to_have_text(HOSTILE)
    expect(page.locator("[data-example]").first).to_contain_text("</script>")
    assert address(page)["passage"] == study.passage_ids[0]
    page.locator("[name=passage]").select_option(study.passage_ids[1])
    expect(answer(page)).to_have_text("The links of L1 H1 are not stored for this passage.")
    page.get_by_role("button", name="Open a passage that has them").click()
    expect(answer(page)).to_contain_text("L1 H1 picks")
    page.goto(f"{page.url.partition('?')[0]}?head=<img src=x>&passage=nowhere&slice=constructor")
    expect(page.locator("#remarks")).to_contain_text("no head <img src=x>")
    expect(page.locator("#remarks")).to_contain_text("no passage nowhere")
    expect(page.locator("img")).to_have_count(0)
    next(tmp_path.glob("site/data/*/passage-1.js")).unlink()
    page.locator("[name=passage]").select_option(study.passage_ids[1])
    expect(page.locator("#answer")).to_contain_text("passage-1.js could not be loaded")


def test_the_search_finds_what_the_dashboards_does(page):
    text = (
        "🙂 “I don’t think _she_, of all\npeople, is ill—not now,” said Mr. Darcy to Mrs . Long & Dr Brontë #1 ~ "
        "[a]\\b (x+y)^2 ``It 's'' ÉCOLE école Мария 太郎は京都\n大学に行った。ＡＢＣ ｶﾀ カタ שָׁלוֹם أَحْمَد ٣ a/b {c}|$"
    )
    chance = random.Random(0)
    stretches = [text[start : start + chance.randint(1, 14)] for start in chance.choices(range(len(text)), k=300)]
    typed = [*stretches, *map(str.upper, stretches[:60]), "Mr Darcy", "ecole", "שלום", "احمد 3", "abc", "ß", "Ω", " _ "]
    script = bundling.script(bundling.ASSETS.parents[1] / "publishing" / "assets" / "search.js")
    found = page.evaluate(
        f"""([typed, rules, text]) => {{ {script}
        return typed.map((one) => searchPattern(one, rules)).map((one) => (one ? hitsIn(one, text, 200) : [])) }}""",
        [typed, search_rules(text), text],
    )
    for one, hits in zip(typed, found, strict=True):
        pattern = search_pattern(one)
        assert hits == ([list(hit.span()) for hit in pattern.finditer(text)] if pattern else []), one
    assert sum(map(bool, found)) > 300
