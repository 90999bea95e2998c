import json
import re

import pytest
from playwright.sync_api import expect

from answers import in_view
from browsing import choose, environment, saved, settle, sidebar, write
from dashboard.work.saved import labelled_text, newest
from linklens import settings
from linklens.benchmark.browser import dashboard, serving
from linklens.store.runs import list_runs
from linklens.store.work import list_work
from linklens.studies.resolving.sources import usual_source

STORY = "Clara met Tom at the station. He smiled."


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_a_changed_pronoun_reports_its_changed_link(page, hub_model, shared_cache):
    hub_model(
        settings.SMALL_MODEL, next(one for one in list_runs() if one.model.name == settings.SMALL_MODEL).model.revision
    )
    page.goto(f"/text?with={settings.SMALL_MODEL}")
    write(page, "Text", STORY)
    press(page, "Find mentions")
    expect(page.locator("[data-mention]")).to_have_text(["Clara", "Tom", "the station", "He"])
    page.locator('[data-mention="1"]').click()
    press(page, "Group with")
    page.locator('[data-mention="3"]').click()
    expect(page.get_by_text("Score against my groups")).to_be_visible()
    expect(
        page.get_by_text(re.compile("This runs SmolLM2-135M-Instruct on .* roughly .* here already")).first
    ).to_be_visible()
    press(page, "Draw the links")
    expect(page.locator('[data-link="3-1"].right')).to_be_attached()
    write(page, "Text", STORY.replace("He", "She"))
    expect(page.get_by_text("had made: “She” from “Tom” to “Clara”.")).to_be_visible()
    expect(page.get_by_text("“She” keeps the group of “He”.")).to_be_visible()
    expect(page.locator(".inspector")).to_contain_text("The edit changed 1 link")
    assert sorted(link.get_attribute("data-link") for link in page.locator("[data-link]").all()) == ["3-0", "3-1"]
    press(page, "Undo")
    expect(page.locator("[data-mention]").last).to_have_text("He")
    expect(page.locator('[data-link="3-1"].right')).to_be_attached()


@pytest.fixture
def labelled(page, shared_cache):
    """Four mentions, of which Ada and She are grouped."""
    page.goto("/text")
    write(page, "Text", "Ada met Bo. She waved at him, and everything shone.")
    press(page, "Find mentions")
    mentions = page.locator("[data-mention]")
    expect(mentions).to_have_text(["Ada", "Bo", "She", "him"])
    mentions.first.click()
    press(page, "Group with")
    mentions.nth(2).click()
    press(page, "Done grouping")
    expect(page.get_by_text("Score against my groups")).to_be_visible()
    settle(page)
    return mentions


def labels(page):
    return saved(page, page.get_by_role("button", name="Save labels"))


def test_a_text_is_kept_listed_reopened_and_deleted(page, labelled, server_folder, shared_cache):
    box = labelled.last.bounding_box()
    page.mouse.dblclick(box["x"] + box["width"] + 75, box["y"] + 10)
    expect(labelled.last).to_have_text("everything")
    settle(page)
    page.keyboard.press("Delete")
    expect(labelled).to_have_count(4)
    settle(page)
    first = labels(page)
    assert b"[[0, 3], [12, 15]]" in first

    write(page, "Text", "The crew saw Ada. She was late, so the boat left without her at noon.")
    expect(page.get_by_text("This is a new text")).to_be_visible()
    press(page, "Find mentions")
    expect(page.get_by_text("With no groups")).to_be_visible()
    page.get_by_role("textbox", name="Text").fill("The crew saw Ada. She was late, so the boat left without her.")
    sidebar(page, "Heads")
    expect(page.get_by_text("Which heads find")).to_be_visible()
    sidebar(page, "Your text")
    expect(page.get_by_role("textbox", name="Text")).to_have_value(re.compile(r"without her\.$"))

    expect(page.get_by_role("button", name="Take over the edit")).to_be_visible()
    with serving(dashboard, environment(server_folder)) as restarted:
        page.goto(f"{restarted}/text")
        expect(page.get_by_role("textbox", name="Text")).to_have_value(re.compile(r"without her\.$"))
        choose(page, "Your texts", "Ada met Bo")
        expect(labelled).to_have_text(["Ada", "Bo", "She", "him"])
        settle(page)
        assert labels(page) == first
        page.get_by_role("button", name="Delete", exact=True).click()
        press(page, "Delete this text")
        expect(page.get_by_text("Deleted “Ada met Bo")).to_be_visible()
        page.goto("about:blank")
    assert [work.title[:8] for work in list_work()] == ["The crew"]
    assert not any(b"Ada met Bo" in path.read_bytes() for path in shared_cache.rglob("*") if path.is_file())


def test_one_button_resolves_a_text_which_can_then_be_corrected_and_saved(page, hub_model, shared_cache, pipeline):
    hub_model(settings.TEXT_MODEL, usual_source(settings.TEXT_MODEL).model.revision)
    older = labelled_text()
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto("/text")
    expect(page.locator("[data-mention]")).to_have_count(4)
    page.get_by_role("textbox", name="Text").fill(STORY)
    page.wait_for_timeout(80)
    press(page, "Resolve")
    expect(page.locator("[data-mention]")).to_have_text(["Clara", "Tom", "the station", "He"])
    expect(page.locator("[data-link]")).to_have_count(0)
    expect(page.locator("[data-answer]")).to_contain_text("The text mentions Tom (2), Clara (1) and the station (1).")
    expect(page.locator(".cast button")).to_have_text(["Tom · 2", "Clara · 1", "the station · 1"])
    in_view(page.locator(".prose"))
    row = page.get_by_role("row").filter(has=page.get_by_role("button", name="He", exact=True))
    expect(row).to_contain_text(re.compile(r"He smiled.\s*Tom\s*[01]\.\d{3}"))
    assert b"\tHe\t(1)" in saved(page, page.get_by_role("button", name="CoNLL"))
    row.click()
    in_view(page.locator('[data-mention="3"][aria-pressed=true]'))
    press(page, "Ungroup")
    expect(row).to_contain_text(re.compile(r"He smiled.\s*He\s*–"))
    page.reload()
    page.get_by_text("Model-labelled, then corrected").click()
    expect(page.get_by_text(re.compile("Model-labelled .* then corrected by the user")).first).to_be_visible()
    assert json.loads(labels(page))["grouped_by"] == ["model", "user", "model", "user"] and newest(older) == older
    for _ in range(2):
        page.keyboard.press("Control+z")
    expect(page.get_by_role("button", name="Find mentions")).to_be_visible()
    press(page, "Redo")
    expect(row).to_contain_text(re.compile(r"He smiled.\s*Tom\s*[01]\.\d{3}"))
    write(page, "Text", STORY.replace("He smiled", "She hid the violin"))
    expect(page.locator("[data-answer]")).to_contain_text("The model has not read the edited words.")
    page.get_by_text("Arrows of L").click()
    expect(page.locator("[data-answer]")).to_contain_text("The colours are from before it.")
    expect(page.get_by_text("Model-labelled, then the words were edited", exact=True)).to_be_visible()
    in_view(page.get_by_role("button", name="Resolve again"))
    press(page, "Resolve again")
    expect(page.locator(".cast button").first).to_have_text("Clara · 2")
    page.get_by_text("Things too").click()
    press(page, "Resolve again")
    expect(page.locator("[data-mention]").last).to_have_text("the violin")
    page.locator('[data-mention="3"]').click()
    press(page, "Move to")
    page.locator(".destinations").get_by_role("button", name="Tom").click()
    page.keyboard.press("Escape")
    expect(page.locator(".cast button").first).to_have_text("Tom · 2")
    assert page.locator("[data-link]").count() >= 4  # the arrows stay while the server is told
    write(page, "Text", STORY.replace("He smiled", "She hid the violin there"))
    expect(page.get_by_text("then corrected by the user, before or after that the words were edited")).to_be_visible()
    expect(page.get_by_role("button", name="Resolve again")).to_have_count(0)
