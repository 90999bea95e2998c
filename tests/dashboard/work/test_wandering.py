"""Two tabs take random actions in a real browser. After each, the store and the page must agree with a plain model."""

import os
import random
import socket
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from browsing import address, sidebar
from dashboard.work.plain_model import State, Text
from dashboard.work.saved import labelled_text, state_of
from linklens.benchmark.browser import dashboard, serving
from linklens.store.inventory import free_spare
from linklens.store.work import list_work
from linklens.studies.resolving.finding import MentionSource, load_finder

ACTIONS = 300
WEIGHTS = {
    "edit": 26, "travel": 22, "type": 9, "paste": 3, "rename": 4, "find_mentions": 8, "switch_tab": 14,
    "second_tab": 6, "back": 5, "reload": 2, "choose_text": 5, "leave_and_return": 3, "restart": 2, "free_space": 3,
}  # fmt: skip
NAMES = ["Ada", "Boris", "Clara", "Dev", "Elsa", "Farid", "Greta", "Hugo", "Ines", "Jonas", "Kira", "Liam"]
DEEDS = ["thanked", "phoned", "visited", "sketched", "followed", "outran", "warned", "hired", "teased", "forgave"]
AT_REST = """() => {
  const app = document.querySelector("[data-testid=stApp]")?.dataset;
  const isDrawn = app?.testConnectionState === "CONNECTED" && app.testScriptState === "notRunning";
  return isDrawn && document.querySelector("[data-saving=saved]") && !globalThis.linklensOutbox.owesWord;
}"""


@dataclass
class Tab:
    page: object
    work: str = ""
    shown: State | None = None  # when it was last drawn
    can: tuple = ()
    is_stale: bool = False


class Walk:
    def __init__(self, context, seed):
        self.random = random.Random(seed)
        self.done = Counter()
        self.finder = load_finder("cpu")
        self.texts = {}
        self.begun = None  # a text that the last action should have begun
        self.server = ExitStack()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        for _ in range(2):
            words = " ".join(self.sentence() for _ in range(5))
            work = labelled_text(words, [(*span, n) for n, span in enumerate(self.mentions_in(words))])
            self.texts[work.id] = Text([state_of(work.state)])
        self.start_server()
        self.tabs = [Tab(context.new_page()) for _ in range(2)]
        for tab in self.tabs:
            # Streamlit puts this up when the server stays away for some seconds.
            notice = tab.page.get_by_role("dialog").filter(has_text="Connection error")
            tab.page.add_locator_handler(notice, lambda notice: notice.page.keyboard.press("Escape"))
            tab.page.goto(f"http://127.0.0.1:{self.port}/text")
            self.look(tab)
        self.tab = self.tabs[0]

    def mentions_in(self, words):
        return MentionSource(self.finder).spans(words, self.finder.encoder.read(words))

    def start_server(self):
        self.server.enter_context(serving(dashboard, port=self.port))

    def sentence(self):
        first, second = self.random.sample(NAMES, 2)
        return f"{first} {self.random.choice(DEEDS)} {second} at {self.random.randrange(10**6)}."

    @property
    def page(self):
        return self.tab.page

    @property
    def text(self):
        return self.texts[self.tab.work]

    def look(self, tab, work=None):
        """Once the page says that all is saved, it must be."""
        tab.page.wait_for_function(AT_REST)
        saved = {one.id: state_of(one.state) for one in list_work()}
        if self.begun:
            (work,) = saved.keys() - self.texts.keys()
            self.texts[work] = self.begun
            self.begun = None
        assert saved == {key: text.now for key, text in self.texts.items()}
        tab.page.wait_for_url(lambda url: f"work={work or ''}" in url)
        tab.work = address(tab.page)["work"]
        text = self.texts[tab.work]
        now = text.now
        expect(tab.page.get_by_role("textbox", name="Text")).to_have_value(now.words)
        expect(tab.page.get_by_role("textbox", name="Name")).to_have_value(now.name)
        mentions = [now.words[start:end] for start, end in now.spans] if now.shows_mentions else []
        expect(tab.page.locator("[data-mention]")).to_have_text(mentions)
        for travel in ("Undo", "Redo"):
            expect(tab.page.get_by_role("button", name=travel)).to_be_enabled(enabled=text.can(travel))
        assert not tab.page.get_by_test_id("stException").count()
        tab.page.wait_for_function(AT_REST)
        tab.shown, tab.can, tab.is_stale = now, tuple(filter(text.can, ("Undo", "Redo"))), False
        tab.page.get_by_test_id("stToast").get_by_role("button", name="Close").evaluate_all(
            "all => all.forEach(one => one.click())"
        )

    def acted(self):
        for other in self.tabs:
            other.is_stale |= other is not self.tab and other.work == self.tab.work and not self.begun

    def expect_notice(self, words, counted_as):
        expect(self.page.get_by_test_id("stToast").filter(has_text=words).first).to_be_visible()
        self.done[counted_as] += 1

    def press(self, name):
        self.page.get_by_role("button", name=name).click()

    def edit(self, times=None):
        """Several in a row wait for nothing. Returns False if there is nothing to edit."""
        shown = self.tab.shown
        if not shown.shows_mentions or len(shown.spans) < 5:
            return False
        is_refused = False
        for _ in range(times or (1 if self.tab.is_stale else self.random.randint(1, 3))):
            span, other = self.random.sample(shown.spans, 2)
            is_grouped = len(shown.group_of(span)) > 1
            (edit,) = self.random.choices(["Group", "Ungroup", "Remove"], [4, 8 * is_grouped, 1])
            self.page.locator(f'[data-mention="{shown.spans.index(span)}"]').click()
            self.press(edit + " with" * (edit == "Group"))
            if edit == "Group":
                self.page.locator(f'[data-mention="{shown.spans.index(other)}"]').click()
                self.page.keyboard.press("Escape")
            spans = (span, other) if edit == "Group" else (span,)
            after = self.text.now.edited(edit, *spans) if self.text.now.labelled == shown.labelled else None
            is_refused = after is None
            if after:
                self.text.do(after)
                self.acted()
            shown = shown.edited(edit, *spans)
        if is_refused and not times:
            self.expect_notice("was not applied", "refused edit")
        self.done["stale edit"] += self.tab.is_stale
        return True

    def travel(self):
        if not self.tab.can:
            return False
        travel = self.random.choice(self.tab.can)
        for _ in range(1 if self.tab.is_stale else self.random.randint(1, 2)):
            if not (self.tab.is_stale or self.text.can(travel)):
                break
            if self.random.random() < 0.5:
                self.press(travel)
            else:
                self.page.keyboard.press("Control+z" if travel == "Undo" else "Control+Shift+z")
            if self.tab.is_stale:
                self.expect_notice("was not applied", "refused travel")
            else:
                self.text.travel(travel)
                self.acted()
        return True

    def fill(self, words, *, is_new):
        self.page.get_by_role("textbox", name="Text").fill(words)
        now = self.text.now
        if now.words != self.tab.shown.words:
            title = next(work.title for work in list_work() if work.id == self.tab.work)
            self.begun = Text([replace(now, words=words, name=f"{title} (copy)")])
            self.done["copy"] += 1
        elif is_new:
            self.begun = Text([State(words)])
        else:
            self.text.do(replace(now, words=words))
        self.acted()

    def type(self, *, is_new=False):
        had_button = not self.tab.shown.shows_mentions
        self.fill(
            " ".join(self.sentence() for _ in range(4)) if is_new else f"{self.tab.shown.words} {self.sentence()}",
            is_new=is_new,
        )
        self.page.wait_for_timeout(self.random.choice([0, 0, 60, 100]))
        then = self.random.choice(["blur", "leave", "reload", "job" if had_button else "blur", "undo"])
        self.done[f"type, then {then}"] += 1
        if then == "leave":
            self.leave_and_return()
        elif then == "reload":
            self.reload()
        elif then == "job":
            self.run_job()
        elif then == "undo" and not (self.begun or self.tab.is_stale):
            self.press("Undo")
            self.text.travel("Undo")
        else:
            self.page.get_by_role("textbox", name="Text").blur()

    def paste(self):
        self.type(is_new=True)

    def rename(self):
        name = f"Name {self.random.randrange(10**6)}"
        self.page.get_by_role("textbox", name="Name").fill(name)
        self.page.keyboard.press("Enter")
        self.text.do(replace(self.text.now, name=name))
        self.acted()

    def find_mentions(self):
        return not self.tab.shown.shows_mentions and not self.tab.is_stale and self.run_job()

    def run_job(self):
        self.page.locator(".st-key-job-mentions button").click()
        expect(self.page.locator("[data-mention]").first).to_be_visible()
        text = self.begun or self.text
        now = text.now
        kept = len(now.labelled) if now.labelled and now.words.startswith(now.labelled) else 0
        found = {frozenset([span]) for span in self.mentions_in(now.words) if span[0] >= kept}
        if (
            now.labelled and not kept
        ):  # a stale tab's words over other labels: which of those carry over is not modelled
            found = next(
                state_of(work.state).groups for work in list_work() if state_of(work.state).labelled == now.words
            )
        text.do(replace(now, labelled=now.words, groups=frozenset(found) | (now.groups if kept else set())))
        self.acted()
        return True

    def switch_tab(self):
        self.tab = self.tabs[self.tab is self.tabs[0]]
        self.page.bring_to_front()

    def second_tab(self):
        """It opens this text, and whatever either tab does next leaves the other behind."""
        url = self.page.url
        self.switch_tab()
        self.page.goto(url)

    def back(self):
        before = self.page.url
        self.page.go_back()
        self.page.wait_for_timeout(300)
        if urlsplit(self.page.url).path != "/text":
            self.page.goto(before)

    def reload(self):
        self.page.reload()

    def choose_text(self):
        self.page.get_by_role("combobox", name="Your texts").click()
        options = self.page.get_by_role("option", disabled=False).filter(has_text="·").filter(visible=True)
        options.nth(self.random.randrange(min(len(self.texts), 3))).click()
        self.page.wait_for_timeout(300)

    def leave_and_return(self):
        sidebar(self.page, "Runs")
        expect(self.page.get_by_text("Stored runs")).to_be_visible()
        sidebar(self.page, "Your text")
        expect(self.page.get_by_role("textbox", name="Text")).to_be_visible()

    def restart(self):
        """With an action while the server is away."""
        self.server.close()
        for tab in self.tabs:
            expect(tab.page.get_by_test_id("stApp")).not_to_have_attribute("data-test-connection-state", "CONNECTED")
        if not self.edit(times=1):
            self.rename()
        expect(self.page.get_by_text("Kept in this browser")).to_be_visible()
        self.start_server()
        self.look(self.tab, self.tab.work)
        for tab in self.tabs:
            tab.page.wait_for_function(AT_REST)
            if tab is not self.tab:
                tab.page.reload()
            self.look(tab, tab.work)

    def free_space(self):
        free_spare(stopped_too=True)

    def step(self):
        (name,) = self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))
        print(self.done["all"], name, self.tabs.index(self.tab), self.tab.is_stale, self.tab.work)
        if getattr(self, name)() is False:
            return
        self.done.update([name, "all"])
        is_unchanged = name == "choose_text" and address(self.page)["work"] == self.tab.work
        if name in ("switch_tab", "free_space") or is_unchanged:  # the page is not drawn anew, and may stay stale
            assert {one.id: state_of(one.state) for one in list_work()} == {
                key: one.now for key, one in self.texts.items()
            }
        else:
            self.look(self.tab, None if name in ("back", "choose_text", "second_tab") else self.tab.work)


@pytest.mark.slow
def test_nothing_is_lost_by_wandering(browser, encoder):
    with browser.new_context(viewport={"width": 1400, "height": 1100}) as context:
        context.set_default_timeout(60_000)
        faults = []
        context.on("weberror", lambda fault: faults.append(fault.error))
        walk = Walk(context, int(os.environ.get("LINKLENS_WANDER_SEED", "1")))
        with walk.server:
            while walk.done["all"] < ACTIONS:
                walk.step()
    print(walk.done)
    assert not faults
    assert {*WEIGHTS, "stale edit", "refused travel", "copy", "type, then job"} <= set(+walk.done)
    # Freeing space took nothing that Undo or Redo would lead to.
    for work in list_work():
        text = walk.texts[work.id]
        assert {*text.past, *text.future} <= {state_of(version.state) for version in work.versions}
