"""The head map in a saved page, against links read straight from the store."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

import linklens
from linklens import settings
from linklens.benchmark.arrow_view import random_links
from linklens.benchmark.setup import joined
from linklens.coreference.anaphors import is_anaphor, is_right
from linklens.corpora.load import load_corpus
from linklens.figures import arrows, head_map
from linklens.store.links import Detail
from linklens.store.runs import list_runs
from linklens.studies.heads.linking import load_links
from linklens.studies.texts import passages_of

DRAWN = "nodes => nodes.map(node => node.dataset.link).sort()"


def expected_links(passage, chosen):
    return sorted(f"{mention}-{chosen[mention]}" for mention in np.flatnonzero(is_anaphor(passage)))


@pytest.fixture
def story(page):
    """A notebook's view of a story, the story, and every head's first choices on it."""
    run = next(run for run in list_runs() if (run.model.name, run.corpus) == (settings.SMALL_MODEL, "samples"))
    passage = passages_of(run)[0]
    page.set_content(linklens.HeadStudy(run).arrows("17.0")._repr_html_())
    return page.frame_locator("iframe"), passage, load_links(run, passage, run.heads, Detail.COARSE).candidates[:, :, 0]


def test_a_click_a_key_or_a_drag_draws_that_heads_links(story, page):
    view, passage, choices = story

    def assert_shows(layer, head):
        expect(view.locator('[aria-selected="true"]')).to_have_attribute("data-head", f"{layer}.{head}")
        assert view.locator("[data-link]").evaluate_all(DRAWN) == expected_links(passage, choices[9 * layer + head])
        right = is_right(passage, choices[9 * layer + head]).sum()
        assert view.locator(".readout").inner_text().startswith(f"L{layer} H{head}: {right} of")
        assert view.locator("h1").inner_text().endswith(f"L{layer} H{head}")

    expect(view.locator("[data-head]")).to_have_count(270)
    view.locator('[data-head="3.7"]').click()
    assert_shows(3, 7)
    for key in ("ArrowRight", "ArrowUp", "ArrowUp"):  # the second goes over the edge
        page.keyboard.press(key)
    assert_shows(4, 8)
    page.mouse.down()
    view.locator('[data-head="29.0"]').hover()
    page.mouse.up()
    assert_shows(29, 0)


def test_a_selected_mention_shows_what_every_head_chose(story):
    view, passage, choices = story
    right = is_right(passage, choices)
    mention = int(np.abs(right.mean(axis=0) - 0.4).argmin())
    view.locator(f'[data-mention="{mention}"]').press("Enter")
    expect(view.locator(".head-map summary")).to_have_text(f"{right[:, mention].sum()} of 270 heads get this one")
    cells = view.locator("[data-head]")
    assert cells.evaluate_all("cells => cells.map(cell => cell.matches('.solid'))") == right[:, mention].tolist()
    view.locator(".legend .chip").nth(1).click()
    entities = passage.entities[choices[:, mention]]
    shown = np.array(cells.evaluate_all("cells => cells.map(cell => !cell.matches('.aside'))"))
    assert len(set(entities[shown])) == 1 and shown.sum() == np.bincount(entities[~right[:, mention]]).max()
    view.locator('[data-head="2.2"]').click()
    expect(view.locator(".inspector")).to_contain_text("A coarse weight")
    assert view.locator('[aria-pressed="true"]').get_attribute("data-mention") == str(mention)
    view.locator('[data-head="17.0"]').click()
    expect(view.locator(".inspector")).to_contain_text("Runners-up")


def test_a_crowded_passage_gives_up_levels_of_weight_but_no_link(page, monkeypatch):
    passage = joined(load_corpus("samples").passages, lambda one: len(one.mentions) > 600)
    links = random_links(passage, (2, 3))
    links.candidates[5, is_anaphor(passage), 0] = 0  # more than a byte of steps back
    whole = head_map.pack_map("whole", (2, 3), passage, links)
    monkeypatch.setattr(head_map, "MAX_PACKED_CHARACTERS", len(whole["packed"]) - 1)
    merged = head_map.pack_map("merged", (2, 3), passage, links)
    assert (len(whole["levelWeights"]), len(merged["levelWeights"])) == (32, 16)
    first = arrows.system("first", links.candidates[0, :, 0], links.weights[0, :, 0])
    page.set_content(arrows.standalone_html(arrows.view_data(passage, [first], "") | {"map": merged}))
    page.locator('[data-head="1.2"]').click()
    assert page.locator("[data-link]").evaluate_all(DRAWN) == expected_links(passage, links.candidates[5, :, 0])


def test_the_busiest_shipped_passages_stay_under_400_kb(corpora):
    for run in (run for run in list_runs() if run.model.name == settings.DEFAULT_MODEL and not run.has_conditions):
        mapped = run.passages_holding(run.heads)
        passage = max((one for one in passages_of(run) if one.id in mapped), key=lambda one: is_anaphor(one).sum())
        data = arrows.head_view_data(run, passage, run.ranked_heads[0])
        assert 100_000 < len(json.dumps(data["map"])) < len(arrows.standalone_html(data).encode()) < 400_000
