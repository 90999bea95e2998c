import pytest

import linklens


def test_only_runs_on_the_same_passages_are_compared(tiny, stories):
    llama, gpt2, short = (linklens.scan_heads(tiny(family), stories) for family in ("llama", "gpt2", "short"))
    table, figure = linklens.compare(llama, gpt2)
    assert table.conll_f1.tolist() == [llama.heads().conll_f1.max(), gpt2.heads().conll_f1.max()]
    assert table.difference[1] == pytest.approx(table.conll_f1[1] - table.conll_f1[0])
    assert list(figure.data[0].x) == [0, 0.5, 1]
    with pytest.raises(linklens.LinklensError, match="not scored on the same passages"):
        linklens.compare(llama, short)


def test_comparing_from_a_stored_run_keeps_to_its_passages(cli, tiny, stories):
    first = cli("heads", "--model", tiny(), "--corpus", stories, "--limit", 2)
    second = cli("heads", "--model", tiny("gpt2"), "--corpus", stories, "--limit", 2)
    rows = cli("compare", "--run", first["run"], "--with", tiny("gpt2"), "--measure", "link_f1")
    assert [row["link_f1"] for row in rows] == [max(h["link_f1"] for h in run["heads"]) for run in (first, second)]


def test_models_are_not_compared_by_a_correlation(tiny, stories):
    studies = [linklens.scan_heads(tiny(family), stories) for family in ("llama", "gpt2")]
    with pytest.raises(linklens.LinklensError, match="not compared by 'spearman'"):
        linklens.compare(*studies, measure="spearman")
