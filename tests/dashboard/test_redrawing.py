"""When Your text draws its links unasked, and what that does to its history. Jobs run in this process."""

import os
from contextvars import copy_context

import pytest

import linklens
from dashboard.work.saved import STORY, act, editing, labelled_text, newest, state_of, typing
from drawn_page import Page
from linklens import jobs
from linklens.dashboard.work.actions import apply
from linklens.errors import LinklensError
from linklens.store.jobs import JobFolder
from linklens.studies.heads.redrawing import RedrawRequest

EDITED = STORY.replace("she", "he")


class Tab:
    """Ada and she are grouped."""

    def __init__(self, app_test, model):
        self.started = []
        self.is_slow = False
        self.work = labelled_text()
        apply(editing(self.work, "group", (0, 3), (16, 19)))
        self.open = lambda: Page(app_test, f"/text?work={self.work.id}&with={model}")
        self.page = self.open()

    def hand_over(self, job):
        self.started.append(job)
        job.record_worker(os.getpid(), "test")
        if not self.is_slow:
            self.finish()

    def finish(self):
        copy_context().run(self.started[-1].perform)

    def draw(self):
        assert not self.page.app.run().exception

    def do(self, make, *arguments, **more):
        action = make(newest(self.work), *arguments, **more)
        self.page.app.session_state["outbox"].outcomes[action["id"]] = outcome = apply(action)
        assert not outcome.is_warning
        self.page.app.query_params["work"] = outcome.work
        self.draw()

    def press(self, label):
        next(one for one in self.page.app.button if one.label == label).click().run()

    @property
    def buttons(self):
        return [one.label for one in self.page.app.button]

    @property
    def view(self):
        view = self.page.drawn("editor")
        return view["text"], [system["label"] for system in view["systems"]][:1]

    @property
    def state(self):
        return state_of(newest(self.work).state)


@pytest.fixture
def unlinked(app_test, monkeypatch, tiny, stories):
    monkeypatch.setenv("LINKLENS_ALLOW_JOBS", "1")
    linklens.scan_heads(tiny(), stories)
    tab = Tab(app_test, tiny())
    monkeypatch.setattr("linklens.worker_pool.hand_over", tab.hand_over)
    monkeypatch.setattr(JobFolder, "_process", lambda job: job.started)
    monkeypatch.setattr(JobFolder, "cancel", lambda job: job.write("ended", "cancelled"))
    monkeypatch.setattr("linklens.dashboard.redrawing._WAIT_SECONDS", 0)
    return tab


@pytest.fixture
def tab(unlinked):
    unlinked.press("Draw the links")
    assert "of 1 anaphors" in unlinked.page.answer
    unlinked.started.clear()
    return unlinked


def test_no_model_runs_until_links_are_asked_for(unlinked):
    unlinked.do(editing, "remove", (8, 10))
    unlinked.do(typing, EDITED)
    assert unlinked.started == [] and "Take over the edit" in unlinked.buttons


def test_an_edit_is_one_job_and_one_step(tab):
    before = tab.state
    head = tab.view[1]
    tab.do(typing, EDITED)
    assert tab.view == (EDITED, head) and tab.page.answer.startswith("The edit changed")
    assert tab.state.group_of((16, 18)) == {(0, 3), (16, 18)}
    tab.do(act, type="undo")
    assert (tab.state, tab.view) == (before, (STORY, head))
    tab.do(act, type="redo")
    assert tab.view == (EDITED, head)
    assert len(tab.started) == 1 and jobs.list_jobs() == [] and not tab.page.app.toast


def test_words_that_are_cut_and_put_back_have_their_groups_and_links(tab):
    before, view = tab.state, tab.view
    tab.do(typing, "Ada met Bo.")
    assert len(tab.state.spans) == 2
    tab.do(typing, "Ada met Bo!")
    tab.do(typing, f"{STORY} Rain fell.")
    assert tab.state.groups >= before.groups and tab.view[1] == view[1] != []
    assert len(tab.started) == 3


def test_a_change_of_mentions_is_redrawn_and_a_change_of_groups_or_head_needs_no_job(tab):
    tab.do(editing, "group", (8, 10), (28, 31))
    tab.page.app.selectbox(key="address-by").set_value("1.2").run()
    assert tab.started == [] and tab.view == (STORY, ["L1 H2"])
    tab.do(editing, "remove", (8, 10))
    assert len(tab.started) == 1 and len(tab.page.drawn("editor")["systems"][0]["links"]) == 3


def test_the_old_arrows_stay_and_a_second_edit_waits_for_the_first(tab):
    (head,) = tab.view[1]
    tab.is_slow = True
    tab.do(typing, EDITED)
    tab.do(typing, f"{EDITED} Cy left.")
    assert tab.view == (STORY, [head]) and "from before your edit" in tab.page.answer and len(tab.started) == 1
    for _ in range(2):
        tab.finish()
        tab.draw()
    assert tab.view == (f"{EDITED} Cy left.", [head])
    tab.do(act, type="undo")
    assert tab.view == (EDITED, [head]) and len(tab.started) == 2
    tab.do(editing, "remove", (8, 10))
    assert tab.view == (EDITED, [f"{head} before the edit"])


def test_an_edit_that_is_undone_before_its_links_arrive_stays_undone(tab):
    tab.is_slow = True
    tab.do(typing, EDITED)
    tab.do(act, type="undo")
    tab.finish()
    tab.draw()
    assert tab.view[0] == STORY and "was not applied" not in tab.page.text
    tab.do(act, type="redo")
    assert tab.view[0] == EDITED and len(tab.started) == 1


def test_a_cancelled_job_is_not_started_again_nor_the_one_that_waited(tab):
    tab.is_slow = True
    tab.do(typing, EDITED)
    tab.do(typing, f"{EDITED} Cy left.")
    tab.press("Cancel")
    tab.draw()
    assert len(tab.started) == 1 and tab.page.boxes == [f"{EDITED} Cy left."]
    tab.is_slow = False
    tab.press("Redraw the links")
    assert tab.view[0] == f"{EDITED} Cy left."


def test_a_failure_says_why_beside_its_button_and_in_its_toast_and_is_not_repeated(tab, monkeypatch):
    def fail(_):
        raise LinklensError("No room")

    monkeypatch.setattr(RedrawRequest, "perform", fail)
    tab.do(typing, EDITED)
    assert "No room" in tab.page.alerts and "Redraw the links" in tab.buttons
    assert tab.page.app.toast[0].value.endswith("No room")
    tab.started[0].forget()
    tab.draw()
    assert len(tab.started) == 1


def test_damaged_links_can_be_drawn_again(tab, cache):
    max(cache.glob("links/*/*.npz"), key=lambda path: path.stat().st_mtime_ns).write_bytes(b"damaged")
    tab.draw()
    tab.press("Draw the links")
    assert tab.view[1]


def test_another_story_and_merely_opening_an_edited_one_start_nothing(tab):
    apply(typing(newest(tab.work), EDITED))
    tab.page = tab.open()
    assert "Redraw the links" in tab.buttons
    tab.do(typing, "The crew saw Cy. The boat left without them at noon.")
    assert tab.started == [] and "Find mentions" in tab.buttons


@pytest.mark.parametrize(
    ("name", "stand_in", "said"),
    [("has_weights", lambda _: False, "downloaded first"), ("operations_a_second", lambda: 1000, "roughly")],
)
def test_a_heavy_job_is_announced_and_waits_for_its_button(tab, monkeypatch, name, stand_in, said):
    monkeypatch.setattr(f"linklens.studies.costs.{name}", stand_in)
    tab.do(typing, EDITED)
    assert tab.started == [] and "Redraw the links" in tab.buttons and said in tab.page.text
