"""Output that leaves the product: it is right, it names its source, and users' text stays text."""

import csv
import io
import json
import re

import plotly.graph_objects as go
import pytest

import linklens
from linklens.dashboard.access import may_operate
from linklens.reports.table import Table

HOSTILE = "=1+1 </script><img src=x onerror=alert(1)> $x$ **b** 🙂"


def test_tables_keep_text_as_text():
    table = Table([{"name": HOSTILE, "difference": -0.5}, {"name": "[a_b] & 5%", "difference": None}], "@model\nv1")
    rows = list(csv.reader(io.StringIO(table.to_csv())))
    assert rows[:2] == [["name", "difference", "source"], [f"'{HOSTILE}", "-0.5", "'@model\nv1"]]
    assert "<img" not in table.to_html() and "&lt;/script&gt;" in table.to_html()
    latex = table.to_latex()
    assert latex.startswith("% @model v1\n") and r"\$x\$" in latex and r"{[}a\_b] \& 5\% & – \\" in latex


def test_exported_clusters_score_as_the_head_did(cli, tiny, stories, tmp_path):
    scanning = ["--model", tiny(), "--corpus", stories]
    cli("export", *scanning, "--head", "1.2", "--output", tmp_path / "head.conll", as_json=False)
    head = cli("heads", *scanning)["heads"][6]
    scores = cli("score", tmp_path / "head.key.conll", tmp_path / "head.conll")
    assert [scores[name]["f1"] for name in ("muc", "b3", "ceafe")] == pytest.approx(
        [head[f"{name}_f1"] for name in ("muc", "b3", "ceafe")]
    )
    links = cli("links", *scanning, "--head", "1.2", "--output", tmp_path / "links.csv")
    saved = list(csv.DictReader(io.StringIO((tmp_path / "links.csv").read_text())))
    assert sum(link["correct"] for link in links) / len(links) == pytest.approx(head["link_f1"])
    assert len(saved) == len(links) and "sha256-" in saved[0]["source"]


@pytest.mark.parametrize("method", ["oracle", "max", "learned"])
def test_a_combinations_exported_clusters_and_links_score_as_it_did(cli, tiny, stories, tmp_path, method):
    combining = ["--model", tiny(), "--corpus", stories, "--method", method, "--top", 3]
    combined, links = cli("combine", *combining), cli("links", *combining)
    cli("export", *combining, "--output", tmp_path / "all.conll", as_json=False)
    scores = cli("score", tmp_path / "all.key.conll", tmp_path / "all.conll")
    assert scores["conll_f1"] == pytest.approx(combined["conll_f1"])
    assert sum(link["correct"] for link in links) / len(links) == pytest.approx(combined["link_f1"])


def test_learned_links_from_rounded_weights_say_so(cli, tiny, stories, tmp_path, cache):
    scanning = ["--model", tiny(), "--corpus", stories]

    def source(method):
        cli("export", *scanning, "--method", method, "--output", tmp_path / "all.conll", as_json=False)
        return (tmp_path / "all.conll").read_text().splitlines()[0]

    assert "rounded" not in source("learned")
    run = next(one for one in cli("runs", "list") if not one["shipped"])
    cli("runs", "ship", run["id"], "--to", cache, as_json=False)
    assert "from rounded weights" in source("learned") and "rounded" not in source("max")
    cli("heads", *scanning, "--force")
    assert "rounded" not in source("learned")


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


@pytest.mark.parametrize(
    "arguments",
    [
        ["heads"],
        ["heads", "--slice", "hard"],
        ["links"],
        ["profile"],
        ["combine", "--curve", "--top", 2],
        ["ablate", "--heads", "0.1", "--draws", 2],
        ["estimate"],
        ["compare", "--with-corpus", "samples"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_commands_print_for_people_and_for_scripts(cli, tiny, stories, arguments):
    command = [*arguments, "--model", tiny(), "--corpus", stories]
    readable = cli(*command, as_json=False)
    assert any(character.isdigit() for character in readable) and not readable.startswith(("{", "["))
    assert cli(*command)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["heads", "--model", "/no/such/folder"], "neither a hub id nor a folder"),
        (["heads", "--model", "nobody/nothing"], "'nobody/nothing' is not a folder"),
        (["heads", "--corpus", "nowhere"], "is not a file, a folder or one of"),
        (["heads", "--dtype", "int4"], "--dtype must be"),
        (["heads", "--device", "abacus"], "'abacus' cannot be used"),
        (["heads", "--limit", 0], "--limit must be"),
        (["heads", "--shard", "3/2"], "--shard takes"),
        (["links", "--head", "best"], "LAYER.HEAD"),
        (["links", "--head", "3.0"], "layers 0 to 2"),
        (["combine", "--method", "mean"], "oracle, max, learned"),
        (["combine", "--baseline", "best"], "rules, nearest, random, best-head"),
        (["combine", "--measure", "spearman"], "no measure 'spearman'"),
        (["heads", "--baseline", "oracle"], "no baseline 'oracle'"),
        (["links", "--heads", "0.1,0.2"], "needs --method"),
        (["links", "--head", "0.1", "--method", "max"], "either --head"),
        (["export", "--output", "two.conll", "--versus", "0.1"], "must end in .html"),
        (["ablate", "--draws", 1], "at least 2"),
    ],
)
def test_bad_options_name_their_cause(cli, tiny, stories, monkeypatch, arguments, message):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert message in cli(arguments[0], "--model", tiny(), "--corpus", stories, *arguments[1:], fails=True)


def test_figures_are_valid_plotly_and_carry_their_source(tiny, stories):
    study = linklens.scan_heads(tiny(), stories)
    heatmap = study.heatmap()
    rules = study.baselines().set_index("system").conll_f1["rules"]
    assert heatmap.data[0].z[2][1] == pytest.approx(study.heads().conll_f1[6] - rules, abs=1e-4)
    for figure in (
        heatmap,
        study.heatmap(measure="spearman"),
        study.combination_curve(up_to=2),
        linklens.evaluate_citations(rankers="nn0").curves(paper=True),
    ):
        assert "Linklens" in go.Figure(json.loads(figure.to_json())).layout.meta["source"]


def test_the_offline_page_is_clickable_and_inert(tiny, tmp_path, browser):
    text = f"{HOSTILE} Ada met her friend, and she smiled."
    at = len(HOSTILE) + 1
    spans = [
        [[0, len(HOSTILE)], [at + 8, at + 18]],
        [[at, at + 3], [at + 8, at + 11], [at + 24, at + 27]],
        [[at + 4, at + 14]],
    ]
    (tmp_path / "c.json").write_text(json.dumps({"doc_key": HOSTILE, "text": text, "clusters": spans}))
    view = linklens.scan_heads(tiny(), tmp_path / "c.json").arrows()
    page = browser.new_page()
    page.set_content(view._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator('[data-mention="5"]').click()
    assert frame.locator('[aria-pressed="true"]').inner_text() == "she"
    assert frame.locator(".prose").text_content() == text and frame.locator("img").count() == 0
    assert frame.locator("[data-link]").count() == 3
    page.close()


@pytest.mark.parametrize(
    ("listening_on", "headers", "allowed"),
    [
        ("127.0.0.1", {"Host": "localhost:8501"}, True),
        ("::1", {"Host": "[::1]:8501"}, True),
        ("0.0.0.0", {"Host": "localhost:8501"}, False),
        (None, {"Host": "localhost"}, False),
        ("127.0.0.1", {"Host": "lab.example"}, False),
        ("127.0.0.1", {"Host": "localhost", "X-Forwarded-For": "127.0.0.2"}, False),
    ],
)
def test_who_may_operate(listening_on, headers, allowed, monkeypatch):
    assert may_operate(listening_on, headers) is allowed
    monkeypatch.setenv("LINKLENS_ALLOW_JOBS", "1")
    assert may_operate(listening_on, headers)
