"""Every view of every page, through app.py, on shipped results and with no browser. So no JavaScript runs."""

import html
import json
import re

import pytest

from drawn_page import Page
from helpers import ROOT
from linklens.settings import SMALL_MODEL

# For each page, the address of each of its views and something that this view alone shows.
VIEWS = {
    "heads": {
        "details=layers": "L14 H16: CoNLL F1 0.786, rank 1",
        "details=slices": "L14 H16 does best on “Names” (link F1 0.914)",
        "details=habits": "L14 H16 picks the nearest mention 10% of the time",
        "details=paper": "The paper ran Qwen2.5-1.5B-Instruct",
        "details=run": "SmolLM2-1.7B-Instruct @ 31b70e2e869a",
    },
    "passage": {"": "so this is a sample story"},
    "findings": {
        "view=combine": "the resolver reaches CoNLL F1 0.781",
        "view=compare": "2 of the top 10 heads on bookcoref-predicted are also in the top 10 on litbank",
        "view=pairs": "L12 H11 has link F1 0.179 for pro, 0.632 for anti",
    },
    "evidence": {
        "view=patching": "carry 48%",
        "view=ablate": "on 20 passages, switching off L14 H16",
    },
    "text": {"": "Ranked by link F1 of SmolLM2-360M-Instruct"},
    "runs": {"": "winobias-test"},
    "citations": {
        "view=table": "random (chance): A random order",
        "view=pair": "fusion is ahead of bm25: +0.139 MRR",
        "view=citances": "Download scisumm",
        "view=heads": "480 heads, L20 H11 ranks best",
        "view=data": "122,998",
        "view=own": "CITANCE Q0 SID RANK SCORE TAG",
    },
    "locate": {
        "view=locate": "Try an example",
        "view=check": "Nothing leaves this machine",
    },
}


@pytest.fixture
def open_page(app_test, monkeypatch):
    monkeypatch.setenv("LINKLENS_ALLOW_JOBS", "1")

    def opened(page, address=""):
        app = Page(app_test, f"/{page}?{address}").app
        assert [fault.value for fault in (*app.exception, *app.error)] == []
        return app

    return opened


def text_of(app):
    sentences = [html.unescape(re.sub("<.*?>", "", element.value)) for element in app.get("html")]
    labels = [button.label for button in app.button]
    return "\n".join(sentences + labels)


def test_things_need_a_pipeline_that_a_quick_test_lacks_and_the_page_says_how_to_get_it(open_page):
    (warning,) = open_page("text", "things=1").warning
    assert "python -m spacy download en_core_web_sm" in warning.value


def test_every_page_is_listed_here():
    assert set(VIEWS) == {script.stem for script in (ROOT / "pages").glob("*.py")}


@pytest.mark.parametrize(("page", "address"), [(page, address) for page in VIEWS for address in VIEWS[page]])
def test_a_view_shows_the_shipped_results(open_page, page, address):
    app = open_page(page, address)
    assert app.session_state["page"] == ("" if page == "heads" else page), "app.py does not lead to this page"
    assert VIEWS[page][address] in text_of(app)
    assert not app.warning

    tabs = [group for group in app.button_group if group.key in ("address-view", "address-details")]
    assert [f"{group.key.removeprefix('address-')}={group.value}" for group in tabs] == ([address] if address else [])
    assert not any(group.value in group.options for group in tabs), "a tab shows its key, and not its title"
    assert all(len(group.options) == len(VIEWS[page]) for group in tabs), "a view is not listed here"


def test_the_arrow_view_is_given_the_passage_that_the_address_names(open_page):
    app = open_page("passage", "corpus=samples&passage=the_ferry_ledger&head=3.4")
    arrows = json.loads(app.get("bidi_component")[0].proto.json)
    assert arrows["id"] == "the_ferry_ledger" and "Marit Oller" in arrows["text"]
    assert [system["label"] for system in arrows["systems"]] == ["L3 H4"]


def test_the_navigation_carries_the_run_and_the_head_to_the_next_page(open_page):
    app = open_page("heads", f"model={SMALL_MODEL}&corpus=litbank&head=3.4")
    app.query_params = {}
    app.switch_page("pages/passage.py").run()
    assert app.selectbox(key="chosen-model").value == SMALL_MODEL
    assert app.selectbox(key="address-head").value == "3.4"
