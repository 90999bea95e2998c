import pytest

import linklens
from helpers import made_up_links
from linklens.reports.passages import opening_words, places
from linklens.store.runs import get_run, list_runs

TEXT = "[Ada|a] met [Bo|b] by the old mill. [She|a] waved, and [the lad|b] bowed to [Ada|a]. [He|b] left [her|a]."


def test_examples_by_hand(cli, tiny, tmp_path):
    (tmp_path / "one.txt").write_text(TEXT)
    run = get_run(cli("heads", "--model", tiny(), "--corpus", tmp_path / "one.txt")["run"])
    # Wrong: She, and He. Right: the lad, which the rules miss; Ada; and her.
    links = made_up_links([[-1, 0, 1, 1, 0, 4, 2]], [[0, 0.9, 0.3, 0.5, 0.8, 0.6, 0.1]])
    run.link_store.save(run.input_keys[0], links, "cpu")
    found = cli("examples", "--run", run.key, "--head", "0.0", "--top", 2)
    assert [(row["kind"], row["anaphor"], row["antecedent"], row["words_back"]) for row in found[:5]] == [
        ("confident-errors", "He", "Ada", 1),
        ("confident-errors", "She", "Bo", 5),
        ("longest-right", "Ada", "Ada", 14),
        ("longest-right", "her", "She", 10),
        ("beats-rules", "the lad", "Bo", 8),
    ]
    assert (found[0]["entity"], found[0]["weight"]) == ("b", pytest.approx(0.6))
    assert found[0]["context"] == "…old mill. She waved, and the lad bowed to Ada. [He] left her."


def test_examples_are_the_extremes_of_all_the_links(tiny, stories):
    study = linklens.scan_heads(tiny(), stories)
    errors = study.links("1.2").query("not correct").nlargest(4, "weight")
    found = study.examples("1.2", top=4).query("kind == 'confident-errors'")
    columns = ["passage", "anaphor", "antecedent", "weight"]
    assert found[columns].to_numpy().tolist() == errors[columns].to_numpy().tolist()
    with pytest.raises(linklens.LinklensError, match="1 or more"):
        study.examples(top=0)


def test_every_shipped_passage_has_a_name_of_its_own():
    named = {}
    for run in list_runs():
        assert len(set(places(run).values())) == len(run.ids), run.title
        named[run.corpus, len(run.ids)] = places(run)
    assert named["bookcoref-predicted", 129]["siddhartha_2500_split1500_S192"] == "Siddhartha 1"
    assert named["litbank", 99]["1023_bleak_house_brat"] == "Bleak House"
    assert opening_words(" Ada\nmet Bo by the old mill, late on a Monday.") == "Ada met Bo by the old mill, late on…"
