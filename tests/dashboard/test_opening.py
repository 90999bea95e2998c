"""Every page of results opens with its answer and then its picture, and the pages keep what was chosen."""

import io
import json
from itertools import combinations, product
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from answers import brief, figures_in, in_view
from browsing import WINDOWS, address, settle, sidebar
from drawn_page import Page

PICTURES = {
    "/": ".st-key-heatmap",
    "/findings": ".st-key-combination-curve",
    "/findings?view=compare": ".st-key-models-side-by-side",
    "/findings?view=pairs": ".st-key-gaps",
    "/findings?view=compare&model=pythia-160m": ".st-key-models-side-by-side",
    "/evidence": ".st-key-circuit",
    "/evidence?chart=links": ".st-key-effect-against-links",
    "/evidence?chart=map": ".st-key-effects",
    "/evidence?view=ablate": ".st-key-ablation-loss",
}


def test_the_answer_and_the_whole_picture_are_on_the_first_screen_and_dark_stays_dark(page):
    page.set_viewport_size(WINDOWS[0])
    page.emulate_media(color_scheme="dark")
    for path, picture in PICTURES.items():
        page.goto(path)
        expect(page.locator(f"{picture} .nsewdrag")).to_be_attached()
        brief(page.locator("[data-answer]").inner_text())
        in_view(page.locator("[data-answer]"))
        in_view(page.locator(picture))
        shades = np.asarray(Image.open(io.BytesIO(page.locator(picture).screenshot())).convert("L"))
        assert (shades > 200).mean() < 0.03, path


def test_on_a_phone_no_heads_name_lies_on_another_or_on_an_exact_point(page):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto("/evidence?chart=links")
    chart = page.locator(PICTURES["/evidence?chart=links"])
    expect(chart.locator(".annotation-text", has_text="L14 H20")).to_be_visible()
    settle(page)
    boxes = "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"
    names = chart.locator(".annotation-text").evaluate_all(boxes)
    points = chart.locator(".scatterlayer .trace").nth(1).locator(".point").evaluate_all(boxes)
    assert len(names) >= 6 and len(points) >= 16
    for one, other in [*combinations(names, 2), *product(names, points)]:
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert min(across, down) < 2, (one, other)  # a name's box has room above and below its letters


def test_the_ablations_answer_can_be_found_on_its_chart(app_test):
    page = Page(app_test, "/evidence?view=ablate")
    chosen, random, _ = json.loads(page.app.get("plotly_chart")[0].proto.spec)["data"]
    assert [chosen["text"][0], random["text"][0]] == [f"+{figure}%" for figure in figures_in(page.answer)]


def test_a_term_is_explained_on_focus(page):
    page.goto("/")
    term = page.locator("[data-answer] .ll-term", has_text="antecedent")
    shown = "node => getComputedStyle(node, '::after').content"
    assert term.evaluate(shown) == "none"
    term.focus()
    assert "An earlier mention" in term.evaluate(shown)


@pytest.mark.parametrize(
    ("released", "now", "words"),
    [("/findings?view=ablate", "/evidence", "switched off"), ("/evidence?view=pairs", "/findings", "stereotype")],
)
def test_a_view_that_has_moved_is_reached_with_no_extra_step_of_back(page, released, now, words):
    page.goto("/runs")
    page.goto(f"{released}&head=15.19")
    page.wait_for_url(lambda url: urlsplit(url).path == now)
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    expect(page.locator("[data-answer]")).to_contain_text(words)
    settle(page)
    assert address(page)["head"] == "15.19" and released.endswith(address(page)["view"])
    page.go_back()
    assert urlsplit(page.url).path == "/runs"


def test_the_head_and_the_slice_follow_the_reader(page):
    page.goto("/?head=14.20&slice=pronoun")
    expect(page.locator("[data-answer]")).to_contain_text("On pronouns")
    sidebar(page, "Does the model use them?")
    expect(page.locator(".st-key-patched-head")).to_contain_text("L14 H20 alone carries 26.9%")
    sidebar(page, "What changes the score?")
    expect(page.get_by_text("Your slice, “Pronouns”, is kept")).to_be_visible()
    page.get_by_role("radio", name="Other wording").click()
    expect(page.locator("[data-answer]")).to_contain_text("On pronouns, L14 H20 is right")
    sidebar(page, "Passage")
    expect(page.locator('[data-head][aria-selected="true"]')).to_have_attribute("data-head", "14.20")
    settle(page)
    assert address(page)["slice"] == "pronoun"
    sidebar(page, "Which heads link?")
    expect(page.locator("[data-answer]")).to_contain_text("On pronouns")
    expect(page.locator(".st-key-selected-head")).to_contain_text("L14 H20")


@pytest.mark.parametrize(
    ("path", "opening"),
    [
        ("/?corpus=samples&slice=beyond-3000", "No anaphor of this run is in this slice"),
        ("/findings?picked=0.0,0.1", "Not known yet."),
        ("/findings?view=compare&slice=name", "Not all. Two of these three models"),
        ("/findings?view=compare&model=gpt2&corpus=winogender", "No. None of these two models"),
        ("/findings?view=pairs&model=bert-base-uncased", "Not known yet."),
        ("/findings?view=pairs&slice=name", "L14 H16 is right on 90%"),
        ("/evidence?picked=0.0,0.1", "Not known yet for these two heads."),
        ("/evidence?model=gpt2&pairs=same-gender", "It cannot be told here."),
        ("/evidence?at=changed&pairs=same-gender", "Not known yet."),
        ("/evidence?pairs=upload", "Give a pair"),
        ("/evidence?view=ablate&picked=3.3", "Not known yet. L3 H3 has not been switched off."),
    ],
)
def test_a_view_with_little_to_say_says_that(app_test, monkeypatch, path, opening):
    monkeypatch.setenv("LINKLENS_ALLOW_JOBS", "1")
    answer = Page(app_test, path).answer
    assert opening in answer


def test_taking_weights_from_another_corpus_counts_the_models_work(app_test, monkeypatch):
    monkeypatch.setenv("LINKLENS_ALLOW_JOBS", "1")
    page = Page(app_test, "/findings?picked=0.0,0.1")
    (fold,) = (one for one in page.app.expander if one.label.startswith("Take the heads"))
    assert " h on this processor" in fold.get("html")[0].proto.body
    assert "The 11 heads marked ○ are stored" in page.text
    assert sum(label.endswith("○") for label in page.app.multiselect[0].options) == 11
