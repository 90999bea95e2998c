from playwright.sync_api import expect

from browsing import choose, saved


def test_a_run_is_imported_filled_in_and_deleted(page, cli, tiny, stories, tmp_path):
    run = cli("heads", "--model", tiny("gpt2"), "--corpus", stories)["run"]
    cli("runs", "export", run, tmp_path / "run.zip", "--top", 0, "--other-heads", "none", as_json=False)
    expected = cli("links", "--run", run, "--head", "1.2")
    page.goto("/runs")
    page.locator("input[type=file]").last.set_input_files(tmp_path / "run.zip")
    expect(page.get_by_role("cell", name=run[:6])).to_be_visible()
    page.goto(f"/passage?model={tiny('gpt2')}&head=1.2")
    page.get_by_role("button", name="Compute this passage").click()
    expect(page.locator("[data-link]")).to_have_count(sum(one["passage"] == expected[0]["passage"] for one in expected))
    page.goto("/runs")
    choose(page, "Run", f"gpt2 on stories.txt ({run[:6]})")
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete this run").click()
    expect(page.get_by_role("cell", name=run[:6])).to_have_count(0)
    expect(page.get_by_role("cell", name="gpt2", exact=True)).to_have_count(1)  # the shipped one


def test_a_study_of_ones_own_without_leaving_the_browser(page, tiny, stories):
    page.goto("/runs")
    page.get_by_role("textbox", name="Model").fill(tiny())
    choose(page, "Corpus", "Upload a file")
    expect(page.get_by_text("CorefUD CoNLL-U or bracket")).to_be_visible()
    page.locator("input[type=file]").first.set_input_files(stories)
    page.get_by_role("button", name="Estimate time and memory").click()
    expect(page.get_by_text("4 of 4 passages to scan")).to_be_visible()
    page.get_by_role("button", name="Start the scan").click()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Dismiss")).to_be_visible()
    page.get_by_role("link", name="Open the heatmap").first.click()
    expect(page.get_by_text("llama on stories.txt")).to_be_visible()

    page.goto(f"/text?with={tiny()}")
    page.get_by_role("textbox", name="Text").fill("Ada met Bo. She waved at him, and everyone cheered.")
    page.get_by_role("textbox", name="Text").blur()
    page.wait_for_timeout(1000)
    page.get_by_role("button", name="Find mentions").click()
    mentions = page.locator("[data-mention]")
    expect(mentions).to_have_text(["Ada", "Bo", "She", "him"])
    box = mentions.last.bounding_box()
    page.mouse.dblclick(box["x"] + box["width"] + 75, box["y"] + 10)
    expect(mentions.last).to_have_text("everyone")
    page.wait_for_timeout(1000)
    page.get_by_role("button", name="Draw the links").click()
    expect(page.locator("[data-link].neutral")).to_have_count(4)
    mentions.first.click()
    page.get_by_role("button", name="Group with").click()
    mentions.nth(2).click()
    expect(page.locator("[data-link]:not(.neutral)")).to_have_count(1)
    assert b"[[0, 3], [12, 15]]" in saved(page, page.get_by_role("button", name="Save labels"))
    page.get_by_role("textbox", name="Text").fill("Then Ada met Bo. She waved at him, and everyone cheered.")
    page.get_by_role("textbox", name="Text").blur()
    page.get_by_role("button", name="Take over the edit").click()
    page.get_by_role("button", name="Draw the links").click()
    expect(page.get_by_text("The edit changed")).to_be_visible()
