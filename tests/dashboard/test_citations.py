import re

from playwright.sync_api import expect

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
    expect(page.locator(".paper .target .tag")).to_have_text(re.compile(r"^position #\d{2,}$"))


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
    expect(page.locator(".legendtext")).to_have_text(["bm25", "mine"])
    upload(["dsa2016"])
    expect(page.get_by_text("replaces all the earlier scores of mine")).to_be_visible()
    expect(page.get_by_text("mine was scored only on dsa2016, so it is not in the pooled figures")).to_be_visible()
    page.get_by_role("button", name="Delete", exact=True).click()
    page.get_by_role("button", name="Delete this ranker").click()
    expect(page.locator(".legendtext", has_text="mine")).to_have_count(0)


def test_a_saved_table_follows_the_chosen_rankers_set_and_width(page):
    page.goto("/citations?rankers=bm25,nn0&set=dsa2016&width=2")
    latex = saved(page, page.get_by_role("button", name="LaTeX")).decode()
    assert "Set dsa2016 (219 citances), XTS ±2. The 95% interval" in latex
    assert re.findall(r"(?m)^ (\S+) +&", latex) == ["Ranker", "bm25", "nn0"]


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
    expect(page.get_by_role("textbox", name="Or paste its text")).to_have_value(paper)
    write(page, "Citing sentences", "They built a lamp.")
    expect(picked).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(picked).to_contain_text("Rain lowered")


def test_a_heads_attention_is_drawn_over_the_paper(page, server_with_corpora):
    page.goto(f"{server_with_corpora}/citations?view=heads")
    expect(page.get_by_text(re.compile(r"480 heads, L20\sH11 ranks best"))).to_be_visible()
    expect(page.locator(".paper-view aside")).to_contain_text("its attention is the bar beside each sentence")
    choose(page, "Model", "135M")
    expect(page.get_by_text("270 heads")).to_be_visible()


def test_an_uploaded_set_gets_curves_and_a_viewer(page, shared_cache, tmp_path, hub_model):
    hub_model(*vars(shipped_encoder()).values())
    write_task(TOPICS, tmp_path / "task")
    page.goto("/citations?view=data")
    page.locator("input[type=file]").set_input_files(sorted((tmp_path / "task").iterdir()))
    page.get_by_role("button", name="Run the experiment").click()
    expect(page.locator(".ll-finding").first).to_contain_text("Over 30 citances", timeout=120_000)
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
    assert b"&lt;b&gt;moths" in saved(page, page.get_by_role("button", name="co-authors"))


def test_each_models_gain_over_fusion_is_given_clear_or_not(page):
    page.goto("/citations")
    expect(page.get_by_text("fusion-attention (SmolLM2-360M-Instruct) is not clearly apart from")).to_be_visible()
    expect(page.get_by_text("fusion-attention (SmolLM2-135M-Instruct) is ahead of fusion")).to_be_visible()
