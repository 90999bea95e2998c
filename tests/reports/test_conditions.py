import pytest

import linklens
from helpers import typed
from linklens.corpora.formats import jsonl
from linklens.head import Head
from linklens.reports.conditions import group_view


@pytest.fixture
def study(tiny):
    rows = []
    for number in range(1, 13):
        for pronoun in ("she", "he"):
            passage = typed(f"[Ann|she] {'met ' * number}[Tom|he], and [{pronoun}|{pronoun}] left.")
            about = {"doc_key": f"{pronoun}-{number}", "conditions": {"pronoun": pronoun, "odd": number % 2}}
            rows.append(jsonl.as_record(passage) | about | {"pair": number})
    return linklens.scan_heads(tiny(), rows)


def test_a_groups_score_is_its_share_of_right_links(study, cli):
    assert len(study.passage_ids) == 24  # the filter for novels would have dropped them all
    links = study.links("1.2")
    expected = links.groupby(links.passage.str.partition("-")[0]).correct.mean()
    head = cli("heads", "--run", study._run.key, "--by", "pronoun")["heads"][6]
    assert (head["layer"], head["head"]) == (1, 2) and head["groups"] == pytest.approx(expected.to_dict())
    assert (
        head["gap_low"] <= head["gap"] == pytest.approx(expected["she"] - expected["he"])
        and head["gap"] <= head["gap_high"]
    )
    correct = dict(zip(links.passage, links.correct, strict=True))
    flips = {pair: flip for pair, (_, flip) in group_view(study._run, "pronoun").pairs(Head(1, 2)).items()}
    assert flips == {str(n): correct[f"she-{n}"] != correct[f"he-{n}"] for n in range(1, 13)}
    assert study.groups("pronoun", where={"odd": 1}).attrs["source"].count("she 6, he 6") == 1


def test_an_unknown_condition_is_named(study, cli, scan):
    assert "Choose from: pronoun, odd" in cli("heads", "--run", study._run.key, "--by", "gender", fails=True)
    assert 'no row of that corpus has "conditions"' in cli(*scan, "--by", "gender", fails=True)
