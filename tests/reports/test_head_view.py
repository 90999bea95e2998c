"""What the first sentence may claim."""

import itertools
import json

import numpy as np
import pytest

import linklens
from linklens.reports.head_view import head_view
from linklens.store.runs import get_run


def blind_corpus(path, seed):
    """Which of two people “she” means is decided by a coin."""
    generator, jobs = np.random.default_rng(seed), ["baker", "pilot", "clerk", "nurse", "judge", "cook"]
    with path.open("w") as file:
        for first, second in itertools.permutations(jobs, 2):
            clusters = [[[0, 1]], [[3, 4]]]
            clusters[generator.integers(2)].append([6, 6])
            words = f"The {first} paid the {second} before she left .".split()
            print(json.dumps({"doc_key": first + second, "sentences": [words], "clusters": clusters}), file=file)
    return path


@pytest.mark.parametrize("seed", range(4))
def test_no_head_wins_on_labels_that_are_a_blind_guess(cli, tiny, tmp_path, seed):
    ranking = cli("heads", "--model", tiny(), "--corpus", blind_corpus(tmp_path / "c.jsonl", seed), "--no-filter")[
        "ranking"
    ]
    assert ranking["winners"] == [] and ranking["finding"].startswith(("No head is above chance", "None of the"))
    assert all(row["beats_baseline"] for row in ranking["heads"])  # the rules make no link at all here


def test_a_winner_clears_the_strongest_baseline_by_both_measures():
    run = get_run("efb77232")
    view, by_links = head_view(run), head_view(run, "link_f1")
    assert [bar.baseline for bar in view.bars] == ["rules", "nearest"]
    assert (view.beats.sum(), by_links.beats.sum()) == (151, 4)
    np.testing.assert_array_equal(view.winners, by_links.beats)
    hard = head_view(run, slice_name="hard")
    assert hard.beats.all() and hard.bars[0].baseline == "random"
    assert 0 < hard.winners.sum() < (hard.head_values > hard.value("random")).sum()


def test_few_passages_give_no_interval(cli, scan, tiny):
    run = cli(*scan, "--limit", 2)
    rows = [
        *run["ranking"]["heads"],
        *cli("profile", "--run", run["run"])["slices"],
        cli("combine", "--run", run["run"], "--method", "max")["against"],
        *cli("compare", "--run", run["run"], "--with", tiny("gpt2")),
        *(effect["excess"] for effect in cli("ablate", "--run", run["run"], "--draws", 2)["effects"]),
    ]
    assert {(row["low"], row["high"]) for row in rows} == {(None, None)} and run["ranking"]["winners"] is None
    assert "There is no interval" in cli(*scan, "--limit", 2, as_json=False)


def test_with_no_anaphor_nothing_is_scored(cli, tiny, tmp_path):
    (corpus := tmp_path / "c.txt").write_text("[Ada|a] met [Bo|b] and [Cy|c].")
    assert "no anaphor and nothing to score" in cli("baselines", "--corpus", corpus, fails=True)
    with pytest.raises(linklens.LinklensError, match="nothing to score"):
        linklens.scan_heads(tiny(), corpus)


def test_heads_are_ranked_and_combined_by_link_f1(cli):
    run = get_run("23471133")
    by_links = [str(run.heads[index]) for index in head_view(run, "link_f1").ranking[:5]]
    combining = ["combine", "--run", run.key, "--method", "max"]
    assert cli(*combining, "--rank-by", "link_f1")["heads"] == by_links != cli(*combining)["heads"]
    assert cli("profile", "--run", run.key, "--rank-by", "link_f1")["head"] == by_links[0]
    assert "not ranked by 'spearman'" in cli(*combining, "--rank-by", "spearman", fails=True)
