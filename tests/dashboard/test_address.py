"""The address is the view, and one action is one step of Back."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from browsing import SMALL, address, choose, settle, sidebar, write

SELECTED = '[aria-pressed="true"][data-mention]'


def search(page, words):
    page.get_by_label("Search the passages").fill(words)
    page.keyboard.press("Enter")


def tab(name):
    return lambda page: page.get_by_role("radio", name=name).click()


def view(page):
    """What is on screen, as far as text can tell."""
    settle(page)
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
    controls = page.locator("input:not([type=file]), textarea").evaluate_all(
        "all => all.map(one => one.type === 'checkbox' ? one.checked : one.value).filter(value => value !== '')"
    )
    texts = page.locator(f"h1, [data-answer], .ll-finding, .prose, blockquote, {SELECTED}").all_text_contents()
    return urlsplit(page.url).path, address(page), controls, [text[:200] for text in texts]


WALKS = {
    "heads": (
        "/",
        lambda page: choose(page, "Anaphors", "Hard"),
        lambda page: choose(page, "Baseline", "minus nearest"),
        lambda page: page.get_by_role("link", name="See its links").click(),
        lambda page: page.locator('[data-mention="8"]').click(),
        lambda page: search(page, "clockmaker"),
        lambda page: page.get_by_label("Errors only").check(),
        lambda page: sidebar(page, "What changes the score?"),
        tab("Other models"),
        lambda page: choose(page, "Model", "SmolLM2-135M"),
    ),
    "citations": (
        "/citations",
        tab("Two rankers"),
        lambda page: page.get_by_role("button", name="Read the citances where fusion wins").click(),
        lambda page: choose(page, "Set", "tac2014"),
        lambda page: sidebar(page, "Runs"),
        lambda page: choose(page, "Corpus", "Type in"),
        lambda page: write(page, "Model", "gpt2"),
    ),
}


@pytest.mark.parametrize("which_server", ["server", "server_with_corpora"])
@pytest.mark.parametrize("walk", WALKS)
def test_back_undoes_one_action_at_a_time(page, request, which_server, walk):
    start, *actions = WALKS[walk]
    page.goto(request.getfixturevalue(which_server) + start)
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
    steps, views = page.evaluate("history.length"), [view(page)]
    for action in actions:
        action(page)
        page.wait_for_url(lambda _: (urlsplit(page.url).path, address(page)) != views[-1][:2])
        views.append(view(page))
    assert steps == 2 and page.evaluate("history.length") == steps + len(actions)
    for earlier in reversed(views[:-1]):
        page.go_back()
        if all(view(page) != earlier for _ in range(5)):
            assert view(page) == earlier


def test_a_stand_in_story_survives_a_reload_and_says_whose_scores_it_shows(page):
    page.goto("/passage")
    expect(page.get_by_role("combobox", name="Head, scored on samples")).to_be_visible()
    search(page, "ferry")
    expect(page.locator(".prose mark").first).to_be_in_viewport()
    page.locator('[data-mention="9"]').click()
    before = view(page)
    page.reload()
    expect(page.locator(SELECTED)).to_have_attribute("data-mention", "9")
    assert view(page) == before


def test_a_passage_of_a_missing_corpus_is_kept_for_when_it_is_there(page, server_with_corpora):
    page.goto("/passage?corpus=litbank&passage=1023_bleak_house_brat&mention=3")
    page.wait_for_url(lambda _: "awaited" in address(page))
    assert "mention" not in address(page) and not page.locator(SELECTED).count()
    page.goto(f"{server_with_corpora}/passage?{urlsplit(page.url).query}")
    expect(page.locator(".prose")).to_contain_text("Chancery")
    assert not page.get_by_test_id("stAlert").count()


def test_the_sidebar_carries_the_head_that_was_shown_but_no_combination(page):
    page.goto(f"/?{SMALL}&corpus=samples&slice=name")
    leader = page.locator(".st-key-selected-head .ll-name").inner_text()
    assert leader != "L17 H0"
    sidebar(page, "Passage")
    expect(page.locator(".inspector")).to_contain_text(leader)
    choose(page, "Head", "oracle")
    expect(page.locator(".inspector")).to_contain_text("of the top 5")
    sidebar(page, "Heads")
    expect(page.locator(".heatmaplayer image")).to_be_attached()
    settle(page)
    assert not page.get_by_test_id("stAlert").count()


def test_n_goes_on_to_the_next_passage_with_an_error(page):
    page.goto(f"/passage?{SMALL}&corpus=samples&order=corpus&slice=beyond-200&head=0.0")
    button = page.get_by_role("button", name="Next error")
    errors = int(button.inner_text().split()[-2])
    settle(page)
    first = address(page)["passage"]
    for _ in range(errors + 1):
        page.keyboard.press("n")
    page.wait_for_url(lambda _: address(page)["passage"] != first and address(page).get("mention", "").isdecimal())
    expect(button).to_contain_text("1 of")
    expect(page.locator(".front [data-link].wrong")).to_have_count(1)
    assert address(page)["slice"] == "beyond-200"
