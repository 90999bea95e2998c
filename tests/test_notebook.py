import nbformat
from nbclient import NotebookClient
from playwright.sync_api import expect

from helpers import ROOT
from linklens import settings


def test_the_notebook_runs_and_its_arrow_views_work_side_by_side(hub_model, browser, tmp_path, no_corpora, monkeypatch):
    hub_model(settings.SMALL_MODEL, "main")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    notebook = nbformat.read(ROOT / "examples" / "loaded_model.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    candidates, *views, resolved = [one.data["text/html"] for one in outputs if "text/html" in one.get("data", ())]
    assert "true_antecedent" in candidates and "confidence" in resolved and len(views) == 2
    (tmp_path / "page.html").write_text(f'<meta charset="utf-8">{"".join(views)}')
    with browser.new_page() as page:
        faults = []
        page.on("pageerror", lambda fault: faults.append(fault))
        page.goto((tmp_path / "page.html").as_uri())
        first, second = (page.frame_locator("iframe").nth(n) for n in range(2))
        first.locator('[data-mention="3"]').click()
        second.locator('[data-mention="5"]').click()
        expect(first.locator('[data-mention][aria-pressed="true"]')).to_have_text("He")
        expect(second.locator('[data-mention][aria-pressed="true"]')).to_have_text("she")
        expect(second.locator(".inspector")).to_contain_text("B: ")
        first.locator('[data-head="3.1"]').click()
        expect(first.locator("h1")).to_contain_text("L3 H1")
        expect(second.locator("h1")).not_to_contain_text("L3 H1")
        assert not faults
