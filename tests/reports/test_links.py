import csv
import io

import pytest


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
