"""The sorts of work that the wandering test leaves out, and the ways in which it leaves no page."""

import pytest
from playwright.sync_api import expect

from browsing import choose, environment, saved, settle, sidebar, write
from dashboard.work.saved import STORY, editing, holding, labelled_text
from linklens.benchmark.browser import dashboard, serving
from linklens.dashboard.work.actions import apply
from linklens.dashboard.work.forms import MANUSCRIPT
from linklens.store.work import list_work


@pytest.mark.parametrize(
    ("address", "page_name", "box"),
    [
        ("/locate", "Your paper", "Citing sentences"),
        ("/evidence?pairs=typed", "Does the model use them?", "The other's answer"),
        ("/runs?on=typed", "Runs", "Labelled text"),
    ],
)
def test_typed_words_outlast_leaving_at_once_and_freeing_space(page, shared_cache, address, page_name, box):
    page.goto(address)
    page.get_by_role("textbox", name=box).press_sequentially("[Zuleika|a]")
    typed = page.get_by_role("textbox", name=box).input_value()
    sidebar(page, "Heads")
    expect(page.get_by_text("Which heads find")).to_be_visible()
    (shared_cache / "hashes").mkdir(parents=True)
    (shared_cache / "hashes" / "spare.json").write_text("1")
    sidebar(page, "Runs")
    page.get_by_role("button", name="Disk space").click()
    page.get_by_role("button", name="Delete the spare files").click()
    expect(page.get_by_text("Freed")).to_be_visible()
    sidebar(page, "Citations")
    expect(page.get_by_text("Which sentences does")).to_be_visible()
    sidebar(page, page_name)
    expect(page.get_by_role("textbox", name=box)).to_have_value(typed)
    page.get_by_role("button", name="Delete", exact=True).first.click()
    page.get_by_role("button", name="Delete this").click()
    expect(page.get_by_text("Deleted")).to_be_visible()
    settle(page)
    assert holding(shared_cache, "Zuleika") == [] and "Zuleika" not in page.evaluate(
        "Object.values(localStorage).join()"
    )


def test_a_paper_and_a_manuscript_never_merge(page, shared_cache, tmp_path):
    (tmp_path / "draft.txt").write_text("A draft.")
    page.goto("/locate")
    write(page, "Citing sentences", "Rain lowers the count.")
    page.get_by_text("Check a manuscript").click()
    expect(page.get_by_text("Your manuscript: LaTeX")).to_be_visible()
    page.locator("input[type=file]").first.set_input_files(tmp_path / "draft.txt")
    expect(page.get_by_role("button", name="Remove", exact=True)).to_be_visible()
    choose(page, "Your papers", "Rain lowers")
    expect(page.get_by_role("textbox", name="Citing sentences")).to_have_value("Rain lowers the count.")
    page.go_back()
    expect(page.get_by_role("button", name="Remove", exact=True)).to_be_visible()
    assert sorted(sorted(work.state) for work in list_work()) == [["citing"], ["manuscript"]]


def test_a_corrected_cited_paper_replaces_the_earlier_one(page, shared_cache, tmp_path):
    page.goto("/locate?view=check")
    for words in ("Moths fly.", "Moths fly at night."):
        (tmp_path / "moths.txt").write_text(words)
        page.locator("input[type=file]").nth(1).set_input_files(tmp_path / "moths.txt")
        settle(page)
    expect(page.get_by_text("replaces the earlier moths.txt")).to_be_visible()
    assert [paper.read_text() for paper in MANUSCRIPT.papers(list_work()[0].state)] == [words]


def test_a_tab_that_is_out_of_date_saves_the_newest_labels(page, shared_cache):
    work = labelled_text()
    page.goto("/text")
    expect(page.get_by_text("All saved")).to_be_visible()
    apply(editing(work, "group", (0, 3), (16, 19)))
    assert b"[[0, 3], [16, 19]]" in saved(page, page.get_by_role("button", name="Save labels"))


def test_words_in_a_tab_that_is_closed_reach_the_next_one(page, shared_cache):
    labelled_text()
    closing = page.context.new_page()
    closing.goto("/text")
    closing.get_by_role("textbox", name="Text").fill(f"{STORY} Then it rained.")
    closing.goto("about:blank")
    closing.close()
    page.goto("/text")
    expect(page.get_by_role("button", name="Take over the edit")).to_be_visible()
    assert len(list_work()[0].versions) == 2


def test_the_first_upload_after_a_restart_is_kept(page, shared_cache, server_folder, stories):
    with serving(dashboard, environment(server_folder)) as url:
        page.goto(f"{url}/runs?on=upload")
        expect(page.get_by_text("Stored runs")).to_be_visible()
        settle(page)
    expect(page.locator("input[type=file]").first).to_be_disabled()
    with serving(dashboard, environment(server_folder), port=int(url.rpartition(":")[2])):
        expect(page.locator("input[type=file]").first).to_be_enabled()
        settle(page)
        page.locator("input[type=file]").first.set_input_files(stories)
        expect(page.get_by_role("button", name="Remove", exact=True)).to_be_visible()
        page.goto("about:blank")
    assert [work.title for work in list_work()] == ["stories.txt"]


def test_what_cannot_be_written_is_said_to_be_unsaved_and_is_saved_later(page, shared_cache):
    page.goto("/text")
    shared_cache.mkdir(exist_ok=True)
    (shared_cache / "work").write_text("in the way")
    write(page, "Text", STORY)
    expect(page.get_by_role("status").filter(has_text="Not saved yet")).to_contain_text("Cannot write")
    (shared_cache / "work").unlink()
    expect(page.get_by_text("All saved")).to_be_visible()
    assert [work.title for work in list_work()] == [STORY]


@pytest.mark.parametrize("address", ["/text", "/evidence?pairs=typed"])
def test_a_list_that_still_shows_the_old_name_is_not_taken_for_a_choice(page, shared_cache, address):
    held = []
    is_slow = False

    def relay(route):
        route.connect_to_server().on_message(lambda said: held.append((route, said)) if is_slow else route.send(said))

    page.route_web_socket("**/stream", relay)
    page.goto(address)
    write(page, "Name", "First")
    before = page.url
    is_slow = True
    for name in ("Second", "Third"):
        page.get_by_role("textbox", name="Name").fill(name)
        page.keyboard.press("Enter")
        while list_work()[0].title != name:
            page.wait_for_timeout(50)
        page.wait_for_timeout(1000)
    is_slow = False
    for route, said in held:
        route.send(said)
    settle(page)
    assert page.url == before and page.evaluate("history.length") == 2
