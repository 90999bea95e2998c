from playwright.sync_api import expect

from browsing import choose, environment
from linklens.benchmark.browser import dashboard, serving


def test_the_citance_viewer_marks_the_band(page, corpora, tmp_path):
    with serving(dashboard, environment(tmp_path, LINKLENS_DATA=str(corpora))) as url:
        page.goto(f"{url}/citations?view=citances&citance=C00-2123:1&width=2")
        expect(page.locator(".paper .target")).to_have_count(1)
        expect(page.locator(".paper .band")).to_have_count(4)
        expect(page.locator(".paper .target")).to_be_attached()
        assert "first hit at rank" in page.locator(".paper-view aside").inner_text()


def test_locating_in_a_pasted_paper(page):
    page.goto("/locate")
    page.get_by_role("button", name="Locate").click()
    expect(page.get_by_text("The paper is empty")).to_be_visible()
    page.get_by_label("Or paste its text").fill(
        "On moths\n\nWe built a lamp. Rain lowered the **count** of <b>moths</b> by $x$. It was cheap."
    )
    page.get_by_label("Citing sentences").fill("Rain lowers the count.")
    choose(page, "Ranker", "bm25")
    page.get_by_role("button", name="Locate").click()
    expect(page.locator(".paper .picked", has_text="#1")).to_contain_text("the **count** of <b>moths</b> by $x$.")
