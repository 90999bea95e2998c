"""The end of a page can reach the browser long after its top, which the user is already at work on."""

import subprocess
import sys
import time
from dataclasses import dataclass, field

import pytest
from playwright.sync_api import expect

from browsing import settle
from dashboard.work.saved import STORY, labelled_text, left_job, newest
from linklens import settings
from linklens.dashboard import widgets
from linklens.studies.resolving.sources import usual_source
from linklens.studies.texts import FetchRequest

OTHER_STORY = "Clara met Tom at the station. He smiled."
ENDS_A_PAGE = b'"asked"'  # in the data of the address's component


@dataclass
class SlowLine:
    """While `is_slow`, it holds back the end of the next page and all that follows."""

    is_slow: bool = False
    held: list = field(default_factory=list)

    def relay(self, route):
        def pass_on(said):
            if self.held or (self.is_slow and ENDS_A_PAGE in said):
                self.held.append((route, said))
            else:
                route.send(said)

        route.connect_to_server().on_message(pass_on)

    def catch_up(self):
        self.is_slow = False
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
    line.is_slow = True
    page.goto("/text")
    page.get_by_role("textbox", name="Text").fill(OTHER_STORY)
    page.get_by_role("button", name="Resolve").click()
    page.wait_for_timeout(1000)
    line.catch_up()
    expect(page.locator("[data-mention]")).to_have_text(["Clara", "Tom", "the station", "He"])
    assert newest(older) == older


def test_a_list_that_has_left_the_page_does_not_lead_back(page, line, running_job):
    older = labelled_text()
    page.goto(f"/text?work={older.id}")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    expect(page.get_by_role("textbox", name="Text")).to_have_value(STORY)
    page.wait_for_function("globalThis.linklensOutbox?.session")
    line.is_slow = True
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


def test_a_repeated_value_is_no_change_but_a_change_back_is(monkeypatch):
    state, changes = {}, []
    monkeypatch.setattr("streamlit.session_state", state)
    changed = widgets.when_changed("list", "a", changes.append)
    for sent in "abba":
        state["list"] = sent
        changed()
    assert changes == ["b", "a"]
