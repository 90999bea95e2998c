import json
import re

import pytest

import linklens
from helpers import HOSTILE


def drawn(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def test_a_page_of_two_models_heads_holds_each_ones_own_links(cli, tiny, stories, tmp_path):
    llama, gpt2 = (linklens.scan_heads(tiny(family), stories) for family in ("llama", "gpt2"))
    pair = drawn(llama.arrows("1.2", versus="0.3", versus_study=gpt2).html)
    alone = [drawn(view.html)["systems"][0]["links"] for view in (llama.arrows("1.2"), gpt2.arrows("0.3"))]
    assert [system["links"] for system in pair["systems"]] == alone and alone[0] != alone[1]
    assert [system["label"] for system in pair["systems"]] == ["L1 H2", "L0 H3 of gpt2"]
    assert llama.source in pair["source"] and gpt2.source in pair["source"]

    other = cli("heads", "--model", tiny("gpt2"), "--corpus", stories)["run"]
    exporting = ["export", "--model", tiny(), "--corpus", stories, "--output", tmp_path / "pair.html"]
    cli(*exporting, "--head", "1.2", "--versus", "0.3", "--versus-run", other, as_json=False)
    assert drawn((tmp_path / "pair.html").read_text(encoding="utf-8")) == pair
    with pytest.raises(linklens.LinklensError, match="did not score the passage"):
        llama.arrows(passage=3, versus_study=linklens.scan_heads(tiny("gpt2"), stories, limit=1))


def test_a_combinations_page_names_the_heads_behind_each_link(tiny, stories):
    study = linklens.scan_heads(tiny(), stories)
    combined = drawn(study.combination_arrows("max", heads="0.1,2.3").html)["systems"][0]
    for head in ("L0 H1", "L2 H3"):
        own = drawn(study.arrows(head).html)["systems"][0]["links"]
        agrees = [mine == theirs for mine, theirs in zip(own, combined["links"], strict=True)][1:]
        assert [head in note.split("A runner-up")[0] for note in combined["notes"]][1:] == agrees
        assert any(agrees) and not all(agrees)


def test_the_offline_page_is_clickable_and_inert(tiny, tmp_path, page):
    text = f"{HOSTILE} Ada met her friend, and she smiled."
    at = len(HOSTILE) + 1
    spans = [
        [[0, len(HOSTILE)], [at + 8, at + 18]],
        [[at, at + 3], [at + 8, at + 11], [at + 24, at + 27]],
        [[at + 4, at + 14]],
    ]
    (tmp_path / "c.json").write_text(json.dumps({"doc_key": HOSTILE, "text": text, "clusters": spans}))
    view = linklens.scan_heads(tiny(), tmp_path / "c.json").arrows()
    page.set_content(view._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator('[data-mention="5"]').click()
    assert frame.locator('[aria-pressed="true"]').inner_text() == "she"
    assert frame.locator(".prose").text_content() == text and frame.locator("img").count() == 0
    assert frame.locator("[data-link]").count() == 3
