"""A page, or its end, can reach the browser late, while the user is at work on what is there."""

import subprocess
import sys
import time
from dataclasses import dataclass, field
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from browsing import address, choose, settle
from dashboard.work.saved import STORY, labelled_text, left_job, newest
from linklens import settings
from linklens.dashboard import callbacks
from linklens.studies.resolving.sources import usual_source
from linklens.studies.texts import FetchRequest

OTHER_STORY = "Clara met Tom at the station. He smiled."
LARGER = "HuggingFaceTB/SmolLM2-360M-Instruct"  # it has every head of the small model
ENDS_A_PAGE = b'"asked"'  # in the data of the address's component
ANYTHING = b""


@dataclass
class SlowLine:
    """Holds back the server's next message that has `stalls_at` in it, and all that follow."""

    stalls_at: bytes | None = None
    held: list = field(default_factory=list)

    def relay(self, route):
        def pass_on(said):
            if self.held or (self.stalls_at is not None and self.stalls_at in said):
                self.held.append((route, said))
            else:
                route.send(said)

        route.connect_to_server().on_message(pass_on)

    def catch_up(self):
        self.stalls_at = None
        while self.held:
            route, said = self.held[0]
            route.send(said)
            del self.held[0]


@pytest.fixture
def line(page, shared_cache):
    slow = SlowLine()
    page.route_web_socket("**/stream", slow.relay)
    return slow


@pytest.fixture
def running_job(shared_cache):
    """Its progress bar has the browser send the value of every list, unasked."""
    job = left_job(FetchRequest(names=("gap",)), ended=None)
    with subprocess.Popen([sys.executable, "-c", "input()", job.folder], stdin=subprocess.PIPE) as stand_in:
        job.write("job", {"pid": stand_in.pid, "started": time.time()})
        yield job
        stand_in.kill()


def test_a_click_does_not_overtake_the_words_typed_before_it(page, line, hub_model):
    hub_model(settings.TEXT_MODEL, usual_source(settings.TEXT_MODEL).model.revision)
    older = labelled_text()
    line.stalls_at = ENDS_A_PAGE
    page.goto("/text")
    page.get_by_role("textbox", name="Text").fill(OTHER_STORY)
    page.get_by_role("button", name="Resolve").click()
    page.wait_for_timeout(1000)
    line.catch_up()
    expect(page.locator("[data-mention]")).to_have_text(["Clara", "Tom", "the station", "He"])
    assert newest(older) == older


def test_groups_are_not_passed_off_as_those_of_a_model_chosen_later(page, line, hub_model):
    hub_model(settings.TEXT_MODEL, usual_source(settings.TEXT_MODEL).model.revision)
    page.goto("/text")
    page.get_by_role("button", name="Resolve").click()
    expect(page.get_by_text("Every mention")).to_be_visible()
    expect(page.get_by_text("Grouped by")).to_have_count(0)
    choose(page, "Model", "SmolLM2-135M")
    expect(page.get_by_text("Grouped by SmolLM2-360M-Instruct, not the chosen model")).to_be_visible()


def test_a_list_that_has_left_the_page_does_not_lead_back(page, line, running_job):
    older = labelled_text()
    page.goto(f"/text?work={older.id}")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    expect(page.get_by_role("textbox", name="Text")).to_have_value(STORY)
    page.wait_for_function("globalThis.linklensOutbox?.session")
    line.stalls_at = ENDS_A_PAGE
    page.get_by_role("textbox", name="Text").fill(OTHER_STORY)
    page.keyboard.press("Control+Enter")
    page.wait_for_url(lambda url: older.id not in url)
    moved_to = page.url
    page.wait_for_timeout(1500)
    line.catch_up()
    running_job.cancel()
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    settle(page)
    assert page.url == moved_to and page.evaluate("history.length") == 3


def test_a_progress_bar_brings_back_neither_the_last_head_nor_the_last_model(page, line, running_job):
    work = labelled_text()
    page.goto(f"/text?work={work.id}&with={settings.SMALL_MODEL}")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    line.stalls_at = ANYTHING
    choose(page, "Model", "SmolLM2-360M")
    page.wait_for_timeout(2000)
    running_job.cancel()
    page.wait_for_timeout(1500)
    line.catch_up()
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    settle(page)
    assert address(page) == {"work": work.id, "with": LARGER}
    expect(page.get_by_role("combobox", name="Model")).to_have_value("SmolLM2-360M-Instruct")
    assert newest(work).choices == {"with": LARGER}


def test_a_change_that_a_progress_bar_brings_first_is_taken_when_it_comes_again(monkeypatch):
    state, changes, run = {}, [], SimpleNamespace(fragment_ids_this_run=["progress"])
    monkeypatch.setattr("streamlit.session_state", state)
    monkeypatch.setattr(callbacks, "get_script_run_ctx", lambda: run)
    changed = callbacks.showing("list", "a", changes.append)
    state["list"] = "b"
    changed()
    assert (state, changes) == ({"list": "a"}, [])
    state["list"], run.fragment_ids_this_run = "b", None
    changed()
    assert changes == ["b"]


def test_a_repeated_value_is_no_change_but_a_change_back_is(monkeypatch):
    state, changes = {}, []
    monkeypatch.setattr("streamlit.session_state", state)
    changed = callbacks.when_changed("list", "a", changes.append)
    for sent in "abba":
        state["list"] = sent
        changed()
    assert changes == ["b", "a"]
