"""Reading through a checked manuscript, draft after draft."""

import pytest
from playwright.sync_api import expect

from answers import brief, in_view
from browsing import choose, saved, settle
from helpers import HOSTILE
from linklens import LinklensError, settings
from linklens.corpora.papers.sources.project import Archive
from linklens.dashboard.paper import source_files
from linklens.store.papers import KeptPaper
from linklens.store.uploads import remove_upload, save_upload
from manuscripts import BIBTEX, CLOCKS, MOTHS, draft, write_files

FALSE = "Rain lowered the nightly count of moths by 74% [1]."
TRUE = "A lamp counts moths with a camera [1]."
CHANGING = "The lamp visited meadows [1]."


def upload(page, box, folder, files):
    page.locator("input[type=file]").nth(box).set_input_files([write_files(folder, files) / name for name in files])
    settle(page)


def check(page):
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator("[data-answer]")).to_be_visible(timeout=60_000)
    settle(page)


def card(page, words):
    return page.locator("article").filter(has=page.locator("blockquote", has_text=words))


def test_ticks_and_notes_by_keyboard_stay_with_unchanged_sentences(page, shared_cache, tmp_path):
    page.goto("/locate?view=check&ranker=bm25")
    upload(page, 0, tmp_path, {"first.txt": draft(f"{TRUE} {FALSE} {CHANGING} Ferries cross [2].")})
    upload(page, 1, tmp_path, {"moths.txt": MOTHS})
    check(page)
    assert brief(page.locator("[data-answer]").inner_text()).startswith("Checked 1 of 3 references")
    in_view(card(page, "74%"))
    page.locator("h1").click()
    for key in "jxn":
        page.keyboard.press(key)
    page.keyboard.type(f"jk {HOSTILE}")
    page.keyboard.press("Enter")
    card(page, "camera").get_by_role("checkbox").check()
    card(page, "visited").get_by_role("textbox").fill("Say how many")
    page.keyboard.press("Enter")
    expect(page.get_by_text("All saved")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Ticked off 2 of 3")).to_be_visible()

    page.get_by_text("or its next draft").click()
    second = draft(f"{FALSE} {TRUE} They used 55 lamps. The lamp visited forty meadows [1].")
    upload(page, 0, tmp_path, {"second.txt": second})
    check(page)
    expect(card(page, "74%").get_by_role("checkbox")).to_be_checked()
    expect(card(page, "74%").get_by_role("textbox")).to_have_value(f"jk {HOSTILE}")
    expect(card(page, "camera").get_by_role("checkbox")).not_to_be_checked()  # it has a new flag
    expect(card(page, "visited").get_by_role("textbox")).to_have_value("")
    expect(page.get_by_text("Say how many")).to_be_visible()
    report = saved(page, page.get_by_role("button", name="co-authors")).decode()
    assert report.count("✓ Ticked off") == 1 and "Say how many" in report and "jk =1+1 &lt;/script" in report
    table = saved(page, page.get_by_role("button", name="CSV"))
    assert b"True,jk =1+1" in table and b"Say how many" in table
    for name in ("co-authors", "CSV"):  # with the note still in its box
        card(page, "visited").get_by_role("textbox").fill(f"Just typed for {name}")
        assert f"Just typed for {name}".encode() in saved(page, page.get_by_role("button", name=name))


def test_a_source_is_uploaded_in_parts_and_a_file_is_assigned(page, shared_cache, tmp_path):
    main = r"\documentclass{article}\begin{document}Cold oil slows clocks \cite{lee}.\bibliography{refs}\end{document}"
    page.goto("/locate?view=check&ranker=bm25")
    upload(page, 0, tmp_path, {"main.tex": main})
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.get_by_text("Give its .bib or .bbl file too").first).to_be_visible(timeout=60_000)
    upload(page, 0, tmp_path, {"refs.bib": BIBTEX})
    check(page)
    expect(page.locator("[data-reference=lee]")).to_contain_text("no paper given")
    upload(page, 1, tmp_path, {"clocks.txt": CLOCKS})
    check(page)
    expect(page.locator("[data-answer]")).to_contain_text("Checked 0 of 1 reference")
    expect(page.locator(".files")).to_contain_text("“Why Tower Clocks Run Late”, by Di Ng")
    choose(page, "to this reference", "[lee]")
    page.get_by_role("button", name="Assign and check again").click()
    expect(page.locator("[data-answer]")).to_contain_text("Checked 1 of 1 reference", timeout=60_000)
    expect(card(page, "Cold oil")).to_contain_text("main.tex, line 1")


def test_only_a_new_version_of_the_same_source_keeps_its_other_files(monkeypatch):
    monkeypatch.setattr(source_files.widgets, "say", lambda text: None)
    main = rb"\documentclass{article}"
    earlier = save_upload(*source_files.combined({"main.tex": main, "refs.bib": b"old"}, None)[:2])
    revised = source_files.combined({"main.tex": main + b"new"}, earlier)
    assert Archive(revised.data, "").files == {"main.tex": main + b"new", "refs.bib": b"old"} and revised.is_another
    assert not source_files.combined({"rain.tex": b"Rain."}, earlier).is_another
    renamed = source_files.combined({"main_v2.tex": main}, earlier)
    assert Archive(renamed.data, "").files == {"main_v2.tex": main, "refs.bib": b"old"} and renamed.is_another
    other = source_files.combined({"other.tex": main, "own.bib": b"new"}, earlier)
    assert Archive(other.data, "").files == {"other.tex": main, "own.bib": b"new"}
    with pytest.raises(LinklensError, match="one manuscript"):
        source_files.combined({"a.pdf": b"", "b.pdf": b""}, earlier)


def test_deleting_an_upload_deletes_what_was_read_from_it():
    upload = save_upload("moths.txt", MOTHS.encode())
    KeptPaper(upload).read()
    assert list(settings.cache_dir().glob("papers/*"))
    remove_upload(upload)
    assert not list(settings.cache_dir().glob("papers/*"))
