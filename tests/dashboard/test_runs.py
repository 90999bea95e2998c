import io
import re
import time
import zipfile

import psutil
from playwright.sync_api import expect

from browsing import choose, saved, settle, sidebar, write
from helpers import own_runs
from linklens import jobs


def test_a_run_is_imported_filled_in_and_deleted(page, cli, tiny, stories, tmp_path):
    run = cli("heads", "--model", tiny("gpt2"), "--corpus", stories)["run"]
    cli("runs", "export", run, tmp_path / "run.zip", "--top", 0, "--other-heads", "none", as_json=False)
    expected = cli("links", "--run", run, "--head", "1.2")
    page.goto("/runs")
    page.locator("input[type=file]").last.set_input_files(tmp_path / "run.zip")
    expect(page.get_by_text(f"Imported gpt2 on stories.txt ({run[:6]})")).to_be_visible()
    page.goto(f"/passage?model={tiny('gpt2')}&head=1.2")
    expect(page.get_by_text(re.compile(r"This runs gpt2 on \d+ tokens: roughly \d+ s .* 601 MB of"))).to_be_visible()
    page.get_by_role("button", name="Compute this passage").click()
    expect(page.locator("[data-link]")).to_have_count(sum(one["passage"] == expected[0]["passage"] for one in expected))
    page.goto("/runs")
    expect(page.get_by_role("combobox", name="Run")).to_have_value(f"gpt2 on stories.txt ({run[:6]})")
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete this run").click()
    expect(page.get_by_role("cell", name=run[:6])).to_have_count(0)
    expect(page.get_by_role("cell", name="gpt2", exact=True)).to_have_count(3)  # the shipped ones


def test_a_study_of_ones_own_without_leaving_the_browser(page, tiny, stories, shared_cache):
    page.goto("/runs")
    write(page, "Model", tiny())
    choose(page, "Corpus", "Upload a file")
    expect(page.get_by_text("WebAnno TSV, KNP or brackets")).to_be_visible()
    page.locator("input[type=file]").first.set_input_files(stories)
    expect(page.get_by_role("button", name="Remove", exact=True)).to_be_visible()
    sidebar(page, "Citations")
    expect(page.get_by_text("Which sentences does")).to_be_visible()
    sidebar(page, "Runs")
    page.get_by_role("button", name="Estimate time and memory").click()
    expect(page.get_by_text("4 of 4 passages to scan")).to_be_visible()
    psutil.Process(jobs.list_jobs()[0].read("job")["pid"]).suspend()  # or it would be done before the click
    page.get_by_role("button", name="Start the scan").click()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Dismiss")).to_be_visible()
    page.get_by_role("link", name="Open the heatmap").first.click()
    expect(page.get_by_text("llama on stories.txt", exact=True)).to_be_visible()
    page.goto("/runs")
    page.get_by_role("button", name="Delete", exact=True).click()
    page.get_by_role("button", name="Delete this run").click()
    expect(page.get_by_text("Deleted llama on stories.txt")).to_be_visible()
    expect(page.get_by_text("Scanning llama")).to_have_count(0)
    choose(page, "Your corpora", "stories.txt")
    page.get_by_test_id("stSidebar").get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete this corpus").click()
    expect(page.get_by_text("Deleted “stories.txt”")).to_be_visible()
    assert not list(shared_cache.glob("uploads/*/*"))


def test_a_second_click_deletes_nothing_more(page, cli, scan, shared_cache):
    runs = {cli(*scan, "--limit", limit)["run"] for limit in (1, 2)}
    page.goto("/runs")
    page.get_by_role("button", name="Delete", exact=True).click()
    confirm = page.get_by_role("button", name="Delete this run")
    confirm.hover()
    for _ in range(3):
        page.mouse.down()
        page.mouse.up()
        page.wait_for_timeout(250)
    expect(page.get_by_text("Deleted llama on stories.txt").first).to_be_visible()
    settle(page)
    (left,) = own_runs()
    assert left.key in runs and not confirm.count()


def test_a_damaged_run_is_named_and_harms_no_other(page, cli, tiny, stories, shared_cache):
    for family in ("llama", "gpt2"):
        damaged = cli("heads", "--model", tiny(family), "--corpus", stories)["run"]
    scores = shared_cache / "runs" / damaged / "scores.npz"
    with zipfile.ZipFile(scores) as archive:
        place = archive.getinfo("counts.npy").header_offset + 100
    data = bytearray(scores.read_bytes())
    data[place] ^= 0xFF
    scores.write_bytes(data)
    for path, shown in (("/passage?", "[data-link]"), ("/findings?view=compare&", "[data-answer]")):
        page.goto(f"{path}model={tiny()}")
        expect(page.locator(shown).first).to_be_attached()
        expect(page.get_by_test_id("stAlert")).to_have_text(re.compile("^runs/.* gpt2 on stories.txt is left out"))


def test_an_edited_corpus_opens_on_its_newest_run(page, cli, scan, stories, shared_cache):
    cli(*scan)
    stories.write_text("[Ada|a] met [Bo|b], and [she|a] thanked [him|b].")
    time.sleep(1)  # runs are dated to the second
    cli(*scan)
    page.goto("/?model=llama&corpus=stories.txt")
    expect(page.get_by_text("1 passages kept")).to_be_visible()
    expect(page.get_by_role("combobox", name="Run")).to_have_value(re.compile(r"^\d{4}-\d\d-\d\d \d\d:\d\d: 1 passage"))
    expect(page.locator("[data-answer]")).to_contain_text("too few")


def test_messages_name_the_pages_own_controls(page, tiny, shared_cache):
    page.goto(f"/runs?scan={tiny()}&on=typed")
    write(page, "Labelled text", "[Ada|a] said [she|a] left.")
    page.get_by_role("button", name="Estimate time and memory").click()
    error = page.get_by_test_id("stAlertContentError")
    expect(error).to_have_text(re.compile("^Your labelled text: the filter dropped .* tick “Keep passages that one"))
    assert "--" not in error.inner_text() and "uploads" not in error.inner_text()


def test_with_no_run_of_ones_own_the_default_one_is_offered_for_publishing(page, shared_cache):
    page.goto("/runs")
    page.get_by_role("button", name="Publish…").click()
    expect(page.get_by_role("dialog")).to_contain_text("SmolLM2-1.7B-Instruct on bookcoref-predicted")


def test_a_run_is_published_after_a_word_on_its_text(page, cli, scan, shared_cache, tmp_path):
    run = cli(*scan)["run"]
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "index.html").write_text("mine")
    page.goto(f"/runs?stored={run}")
    page.get_by_role("button", name="Publish…").click()
    expect(page.get_by_text(re.compile("stories.txt, in full. They will be public"))).to_be_visible()
    write(page, "makers and licence", "By us, CC0")
    for folder, said in (("taken", "not a site that Linklens made"), ("site", "upload the whole folder")):
        write(page, "Folder", str(tmp_path / folder))
        page.get_by_role("button", name="Write the site").click()
        expect(page.get_by_text(said)).to_be_visible()
    assert (tmp_path / "taken" / "index.html").read_text() == "mine"
    with zipfile.ZipFile(io.BytesIO(saved(page, page.get_by_role("button", name="as a .zip")))) as archive:
        assert archive.read("index.html") == (tmp_path / "site" / "index.html").read_bytes()
        assert b"By us, CC0" in archive.read("index.html") and f"data/{run[:8]}/run.js" in archive.namelist()


def test_the_methods_paragraph_is_of_the_view(page):
    page.goto("/?slice=pronoun")
    page.get_by_text("Intervals, controls and caveats").click()
    settle(page)
    page.get_by_role("button", name="Methods paragraph").click()
    expect(page.get_by_text("It covers only the slice “Pronouns”")).to_be_visible()
    assert b"\\citep{martinelli" in saved(
        page, page.get_by_test_id("stPopoverBody").get_by_role("button", name="LaTeX")
    )
