import re

from playwright.sync_api import expect

from answers import in_view
from browsing import address, choose, saved, settle, sidebar, write
from linklens.citations.task import write_task
from linklens.corpora.public.scisumm import load_topics
from linklens.studies.citations.shipped_weights import shipped_encoder
from topics import TOPICS


def test_the_citance_viewer_marks_the_band(page, server_with_corpora):
    page.goto(f"{server_with_corpora}/citations?view=citances&citance=C00-2123:1&width=2")
    expect(page.locator(".paper .target")).to_have_count(1)
    expect(page.locator(".paper .band")).to_have_count(4)
    assert "first hit at rank" in page.locator(".paper-view aside").inner_text()


def test_a_first_hit_far_down_is_shown(page, server_with_corpora):
    page.goto(f"{server_with_corpora}/citations?view=citances&citance=C00-2123:1&rankers=position")
    expect(page.locator(".paper .target .tag")).to_have_text(re.compile(r"^#\d{2,}$"))


def test_a_bar_leads_to_its_topics_citances(page, server_with_corpora):
    page.goto(f"{server_with_corpora}/citations?view=pair&set=tac2014")
    bar = page.locator(".st-key-by-topic .point path").first
    bar.scroll_into_view_if_needed()
    settle(page)
    bar.click(force=True, delay=150)
    expect(page.locator(".paper-view aside .tag")).to_have_text(["fusion", "bm25"])
    settle(page)
    assert address(page)["citance"].startswith(address(page)["topic"])


def test_an_uploaded_ranker_is_drawn_replaced_whole_and_deleted(page, server_with_corpora, tmp_path):
    def upload(sets):
        citances = [one for topic in load_topics()[0] if topic.set in sets for one in topic.citances]
        (tmp_path / "run.txt").write_text("".join(f"{one.id} Q0 1 1 0.5 mine\n" for one in citances))
        page.locator("input[type=file]").set_input_files(tmp_path / "run.txt")
        page.get_by_role("button", name="Score it").click()
        expect(page.locator(".ll-finding").last).to_contain_text(f"Scored mine on {', '.join(sets)}.")

    page.goto(f"{server_with_corpora}/citations?view=own&rankers=bm25")
    upload(["tac2014", "dsa2016", "srd2016"])
    page.get_by_role("button", name="See its curve").click()
    expect(page.locator(".annotation", has_text="mine")).to_be_visible()
    page.go_back()
    settle(page)
    upload(["dsa2016"])
    expect(page.get_by_text("replaces all the earlier scores of mine")).to_be_visible()
    page.get_by_role("radio", name="Curves").click()
    expect(page.get_by_text("mine was scored only on dsa2016, so it is not in the pooled figures")).to_be_visible()
    page.go_back()
    page.get_by_role("button", name="Delete", exact=True).click()
    page.get_by_role("button", name="Delete this ranker").click()
    expect(page.get_by_role("button", name="See its curve")).to_have_count(0)


def test_a_saved_table_follows_the_chosen_rankers_set_and_width(page):
    page.goto("/citations?rankers=bm25,nn0&set=dsa2016&width=2")
    latex = saved(page, page.get_by_role("button", name="LaTeX")).decode()
    assert "Set dsa2016 (219 citances), XTS ±2. The 95% interval" in latex
    assert re.findall(r"(?m)^ (\S+) +&", latex) == ["Ranker", "bm25", "nn0"] and "random (chance)" in latex


def test_a_paper_its_citances_and_the_result_are_kept(page, shared_cache):
    page.goto("/locate")
    page.get_by_role("button", name="Locate").click()
    expect(page.get_by_text("The paper is empty")).to_be_visible()
    paper = (
        "On moths\n\nWe built a lamp.\n\n2 Results\nRain lowered the **count** of <b>moths</b> by $x$. It was cheap."
    )
    write(page, "Or paste its text", paper)
    write(page, "Citing sentences", "Rain lowers the count.")
    expect(page.get_by_text(re.compile(r"This runs all-MiniLM-L6-v2: roughly \d+ s"))).to_be_visible()
    choose(page, "Ranker", "bm25")
    expect(page.get_by_text("This runs no model")).to_be_visible()
    page.get_by_role("button", name="Locate").click()
    picked = page.locator(".paper .picked", has_text="#1")
    expect(picked).to_contain_text("the **count** of <b>moths</b> by $x$.")
    expect(page.locator(".paper h4")).to_have_text("Results")
    sidebar(page, "Runs")
    expect(page.get_by_text("Stored runs")).to_be_visible()
    page.goto("/locate")
    expect(picked).to_contain_text("Rain lowered")
    in_view(page.locator("[data-answer]"))
    in_view(picked)
    page.get_by_text("The paper and the sentences that cite it").click()
    write(page, "Citing sentences", "They built a lamp.")
    expect(picked).to_have_count(0)
    expect(page.get_by_role("textbox", name="Or paste its text")).to_have_value(paper)
    page.get_by_role("button", name="Undo").click()
    expect(picked).to_contain_text("Rain lowered")


def test_a_heads_attention_is_drawn_over_the_paper(page, server_with_corpora):
    page.goto(f"{server_with_corpora}/citations?view=heads")
    expect(page.locator("[data-answer]")).to_contain_text("L20 H11 is best of the 480 heads")
    expect(page.locator(".paper-view aside")).to_contain_text("its attention is the bar beside each sentence")
    in_view(page.locator(".paper-view aside"))
    choose(page, "Model", "135M")
    expect(page.locator("[data-answer]")).to_contain_text("270 heads")


def test_an_uploaded_set_gets_curves_and_a_viewer(page, shared_cache, tmp_path, hub_model):
    hub_model(*vars(shipped_encoder()).values())
    write_task(TOPICS, tmp_path / "task")
    page.goto("/citations?view=data")
    page.locator("input[type=file]").set_input_files(sorted((tmp_path / "task").iterdir()))
    page.get_by_role("button", name="Run the experiment").click()
    expect(page.locator("[data-answer]")).to_contain_text("The best ranker,", timeout=120_000)
    write(page, "Name", "Moth papers")
    expect(page.get_by_role("combobox", name="Labelled set")).to_have_value("Moth papers")
    page.get_by_text("Read the citances").click()
    expect(page.locator(".paper .target")).to_have_count(1)


def test_the_example_runs_in_one_click_and_a_manuscript_is_checked(page, shared_cache, tmp_path, hub_model):
    hub_model(*vars(shipped_encoder()).values())
    page.goto("/locate")
    page.get_by_role("button", name="Try an example").click()
    expect(page.locator(".paper .picked", has_text="#1")).to_contain_text("imperative verb", timeout=120_000)
    page.goto("/locate?view=check&ranker=bm25")
    texts = {
        "draft.txt": "Rain keeps <b>moths</b> away [1].\n\nReferences\n\n[1] A. Lee. 2020. Moths at lamps in the rain.",
        "lee.txt": "Moths at lamps in the rain\n\nWe built a lamp. Rain lowered the count of moths.",
    }
    for number, (name, text) in enumerate(texts.items()):
        (tmp_path / name).write_text(text)
        page.locator("input[type=file]").nth(number).set_input_files(tmp_path / name)
        settle(page)
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator(".ll-check blockquote")).to_have_text("Rain keeps <b>moths</b> away [1].")
    in_view(page.locator(".ll-check article"))
    expect(page.locator("[data-answer]")).to_contain_text("the one citation checked", ignore_case=True)
    page.set_content(saved(page, page.get_by_role("button", name="co-authors")).decode())
    expect(page.locator("blockquote")).to_have_text("Rain keeps <b>moths</b> away [1].")


def between_two_points(page, curve, width):
    """On the screen, a third of the way from this width to the next."""
    points = page.locator(".scatterlayer .trace:has(.point)").nth(curve).locator(".point")
    one, other = (points.nth(width + step).bounding_box() for step in (0, 1))
    return [(2 * one[side] + other[side]) / 3 + one["width"] / 2 for side in "xy"]


def bands(page):
    return page.locator(".scatterlayer .trace:has(.js-fill)").evaluate_all(
        "all => all.map(one => Number(getComputedStyle(one).opacity))"
    )


def test_a_curve_shows_its_interval_and_a_click_drives_the_table_and_the_viewer(page, server_with_corpora):
    page.goto(f"{server_with_corpora}/citations")
    in_view(page.locator(".js-plotly-plot"))
    settle(page)
    assert sum(bands(page)) == 0
    page.mouse.move(*between_two_points(page, 0, 2))
    expect(page.get_by_role("tooltip")).to_contain_text("tfidf at ±2: 0.285 MRR (95% interval")
    assert bands(page) == [1, 0, 0, 0, 0, 0, 0]
    page.mouse.click(*between_two_points(page, 0, 2))
    row = page.locator(".ll-standings [aria-current=true]")
    expect(row).to_contain_text("tfidf0.285")
    in_view(row)
    page.get_by_role("button", name="Read its picks").click()
    expect(page.locator(".paper-view aside .tag")).to_have_text("tfidf")
    expect(page.locator(".paper-view aside")).to_contain_text("with a band of ±2")
    quoted = page.locator("blockquote").inner_text()
    page.get_by_role("button", name="Next").click()
    expect(page.locator("blockquote")).not_to_have_text(quoted)
    in_view(page.locator(".paper"))


def test_on_a_phone_a_tap_picks_its_curve_and_panels_are_stacked(browser, server):
    with browser.new_page(viewport={"width": 390, "height": 844}, has_touch=True) as page:
        page.goto(f"{server}/citations?rankers=tfidf,nn0")
        for curve, ranker in enumerate(["tfidf", "nn0"]):
            settle(page)  # until a rerun ends, Streamlit keeps a hidden copy of the last chart
            page.locator(".js-plotly-plot").scroll_into_view_if_needed()
            settle(page)
            page.touchscreen.tap(*between_two_points(page, curve, 3))
            expect(page.locator(".ll-standings [aria-current=true]")).to_contain_text(ranker)
        expect(page.locator(".annotation", has_text=re.compile(r"^0\.259 \(0"))).to_be_visible()
        page.goto(f"{server}/citations?stacked=0")
        expect(page.locator(".annotation", has_text="tfidf")).to_have_count(4)
