"""The arrow view's keys and its saved figures, in a page of its own."""

from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

import linklens
from browsing import WINDOWS
from linklens import settings
from linklens.coreference.anaphors import is_anaphor, is_right
from linklens.store.runs import list_runs
from linklens.studies.heads.systems import links_of
from linklens.studies.texts import passages_of
from saved_arrows import BOXES, assert_nothing_overlaps, save


@pytest.fixture(scope="module")
def story():
    run = next(run for run in list_runs() if (run.model.name, run.corpus) == (settings.SMALL_MODEL, "samples"))
    passage = passages_of(run)[0]
    return linklens.HeadStudy(run), passage, links_of(run, run.heads[17 * 9], passage)[0]


def drawn(figure):
    return {node.get("data-link") for node in ElementTree.fromstring(figure).iter() if node.get("data-link")}


def caption(figure):
    return ElementTree.fromstring(figure).find("{*}desc").text


def test_the_whole_passage_is_the_same_from_every_window_and_shows_every_link(page, story):
    study, passage, links = story
    figures = set()
    for window in WINDOWS:
        page.set_viewport_size(window)
        page.set_content(study.arrows("17.0").html)
        figures.add(save(page, "Whole passage"))
    (figure,) = figures
    assert drawn(figure) == {f"{mention}-{links[mention]}" for mention in np.flatnonzero(is_anaphor(passage))}
    for label in ElementTree.fromstring(figure).find("{*}g[@class='labels']"):
        antecedent = passage.strings[int(label.get("data-link").split("-")[1])]
        assert antecedent.startswith(label.find("{*}text").text.removesuffix("…"))
    assert_nothing_overlaps(page, figure)


def test_the_lines_in_view_have_only_their_own_links(page, story):
    study, _, _ = story
    page.set_viewport_size(WINDOWS[0])
    for top in (0, 333, 1010):
        page.set_content(study.arrows("17.0").html)
        page.locator(".scroller").evaluate("(node, top) => node.scrollTop = top", top)
        figure = save(page, "Lines in view")
        _, first, _, last, _ = page.evaluate(BOXES, ".scroller")[0]
        tops = page.locator("[data-mention]").evaluate_all("all => all.map(one => one.getClientRects()[0].top)")
        assert drawn(figure) and all(first - 5 < tops[int(link.split("-")[0])] < last for link in drawn(figure))
        assert_nothing_overlaps(page, figure)


def test_the_caption_says_what_is_filtered_selected_and_compared(page, story):
    study, passage, links = story
    errors = np.flatnonzero(is_anaphor(passage) & ~is_right(passage, links))
    page.set_content(study.arrows("17.0", versus="3.4").html)
    page.get_by_label("Errors only").check()
    page.keyboard.press("n")
    figure = save(page, "Whole passage")
    said = caption(figure)
    assert "A: L17 H0, against B: L3 H4" in said and f"{len(errors)} links, limited to: errors." in said
    assert f"Selected and outlined: “{passage.strings[errors[0]]}” → “{passage.strings[links[errors[0]]]}”" in said
    assert {int(link.split("-")[0]) for link in drawn(figure)} == set(errors.tolist())
    assert ">A: " in figure and ">B: " in figure and 'stroke-width="2"' in figure
    assert_nothing_overlaps(page, figure)


def test_n_counts_the_errors_from_wherever_the_focus_is(page, story):
    study, passage, links = story
    errors = np.flatnonzero(is_anaphor(passage) & ~is_right(passage, links))
    page.set_content(study.arrows("17.0").html)
    expect(page.locator("[data-link]").first).to_be_attached()
    for number in range(3):
        page.keyboard.press("n")
        expect(page.locator('[aria-pressed="true"]')).to_have_attribute("data-mention", str(errors[number]))
        expect(page.get_by_role("button", name=f"Next error · {number + 1} of {len(errors)}")).to_be_visible()
        page.get_by_label("Slice").focus()
