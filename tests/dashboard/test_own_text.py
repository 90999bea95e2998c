import json
import re

import pytest
from playwright.sync_api import expect

from browsing import choose, environment, saved, settle, sidebar, write
from dashboard.work.saved import labelled_text, newest
from linklens import settings
from linklens.benchmark.browser import dashboard, serving
from linklens.store.runs import list_runs
from linklens.store.work import list_work
from linklens.studies.resolving.text import usual_source

STORY = "Clara met Tom at the station. He smiled."


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_a_changed_pronoun_reports_its_changed_link(page, hub_model, shared_cache):
    hub_model(
        settings.SMALL_MODEL, next(one for one in list_runs() if one.model.name == settings.SMALL_MODEL).model.revision
    )
    page.goto("/text")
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
    press(page, "Take over the edit")
    press(page, "Draw the links")
    expect(page.get_by_text("had made: “She” from “Tom” to “Clara”.")).to_be_visible()
    expect(page.get_by_text("“She” keeps the group of “He”.")).to_be_visible()
    expect(page.locator(".inspector")).to_contain_text("A and B differ on 1 link")
    assert sorted(link.get_attribute("data-link") for link in page.locator("[data-link]").all()) == ["3-0", "3-1"]


@pytest.fixture
def labelled(page, shared_cache):
    """Four mentions, of which Ada and She are grouped."""
    page.goto("/text")
    write(page, "Text", "Ada met Bo. She waved at him, and everyone cheered.")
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
    expect(labelled.last).to_have_text("everyone")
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


def test_one_button_resolves_a_text_which_can_then_be_corrected_and_saved(page, hub_model, shared_cache):
    hub_model(settings.SMALL_MODEL, usual_source(settings.SMALL_MODEL).model.revision)
    older = labelled_text()
    page.goto("/text")
    expect(page.locator("[data-mention]")).to_have_count(4)
    page.get_by_role("textbox", name="Text").fill(STORY)
    page.wait_for_timeout(80)
    press(page, "Resolve")
    expect(page.locator("[data-mention]")).to_have_text(["Clara", "Tom", "He"])
    expect(page.locator("[data-link]")).to_have_count(2)
    row = page.get_by_role("row").filter(has=page.get_by_role("cell", name="He", exact=True))
    expect(row).to_contain_text(re.compile(r"He\s*Tom\s*[01]\.\d{3}"))
    assert b"\tHe\t(1)" in saved(page, page.get_by_role("button", name="CoNLL"))
    page.locator('[data-mention="2"]').click()
    press(page, "Ungroup")
    expect(row).to_contain_text(re.compile(r"He\s*He\s*–"))
    page.reload()
    expect(page.get_by_text(re.compile("Model-labelled .* then corrected by the user")).first).to_be_visible()
    assert json.loads(labels(page))["grouped_by"] == ["model", "user", "user"] and newest(older) == older
    for _ in range(2):
        page.keyboard.press("Control+z")
    expect(page.get_by_role("button", name="Find mentions")).to_be_visible()
    press(page, "Redo")
    expect(row).to_contain_text(re.compile(r"He\s*Tom\s*[01]\.\d{3}"))


def test_a_missing_pipeline_is_announced_with_its_remedy(app_test, monkeypatch):
    def script():
        from linklens.dashboard.resolving import pipeline_notice

        pipeline_notice()

    monkeypatch.setattr("linklens.corpora.proposals.PIPELINE", "no_such_pipeline")
    assert "python -m spacy download en_core_web_sm" in app_test.from_function(script).run(timeout=60).warning[0].value
