import pytest

import linklens
from linklens.corpora.formats import jsonl
from linklens.corpora.load import load_corpus


def test_shared_errors_are_those_in_the_two_heads_own_links(cli, tiny, stories):
    study = linklens.scan_heads(tiny(), stories)
    wrong = {f"L{layer} H{head}": ~study.links((layer, head)).correct for layer, head in ((0, 1), (1, 2), (2, 0))}
    pairs = study.shared_errors(heads="0.1,1.2,2.0").to_dict("records")
    assert len(pairs) == 3 and pairs[0]["overlap"] > pairs[-1]["overlap"]
    for pair in pairs:
        first, second = wrong[pair["head"]], wrong[pair["other_head"]]
        both, either = (first & second).sum(), (first | second).sum()
        assert (pair["both_wrong"], pair["either_wrong"], pair["overlap"]) == (both, either, both / either)
    printed = cli("combine", "--model", tiny(), "--corpus", stories, "--method", "max", "--heads", "0.1,1.2,2.0")
    assert printed["shared_errors"] == pairs


def test_scripts_get_every_difference_with_its_interval(cli, tiny, tmp_path):
    pieces = [
        one.cut(at, at + 900, f"{one.id}{at}") for one in load_corpus("samples").passages for at in range(0, 3600, 900)
    ]
    (tmp_path / "twelve.jsonl").write_text(jsonl.write(pieces))
    scanning = ["--model", tiny(), "--corpus", tmp_path / "twelve.jsonl", "--no-filter", "--measure", "link_f1"]
    run = cli("heads", *scanning, "--baseline", "nearest")
    best, nearest = max(head["link_f1"] for head in run["heads"]), run["baselines"]["nearest"]["link_f1"]
    leader = run["ranking"]["heads"][0]
    assert leader["difference"] == pytest.approx(best - nearest) and leader["low"] < best - nearest < leader["high"]
    for baseline, score in (("nearest", nearest), ("best-head", best)):
        oracle = cli("combine", *scanning, "--method", "oracle", "--baseline", baseline)
        against = oracle["against"]
        assert against["difference"] == pytest.approx(oracle["link_f1"] - score)
        assert against["low"] < against["difference"] < against["high"]
    said = cli("combine", *scanning, "--method", "oracle", as_json=False)
    assert f"Link F1 {oracle['link_f1']:.3f} for an oracle" in said and f"alone has {best:.3f}" in said
    alone = cli("combine", *scanning, "--method", "max", "--heads", run["ranking"]["best"], "--baseline", "best-head")
    assert [alone["against"][name] for name in ("difference", "low", "high")] == [0, 0, 0]
