import json
import re

import pytest

from helpers import own_runs, partition
from linklens.corpora.load import load_corpus
from linklens.studies.resolving.text import usual_source

STORY = "Hannah met Marcus at the station. She had missed the train, so he drove her home. Later Hannah thanked him."


@pytest.fixture
def run(cli, scan):
    cli(*scan)
    return own_runs()[0]


def test_a_real_model_resolves_plain_text_with_no_corpus(cli, tmp_path, hub_model, no_corpora, pipeline):
    model = "HuggingFaceTB/SmolLM2-360M-Instruct"  # the 135M model takes "She" for Marcus
    hub_model(model, usual_source(model).model.revision)
    (tmp_path / "story.txt").write_text(STORY.replace("Later Hannah", "Hannah"))
    outputs = [part for suffix in ("jsonl", "conll", "csv") for part in ("--output", tmp_path / f"out.{suffix}")]
    found = cli("resolve", tmp_path / "story.txt", "--model", model, *outputs)
    mentions = found["passages"][0]["mentions"]
    named = {one["text"]: one["name"] for one in mentions}
    assert [named[word] for word in ("She", "her", "he", "him")] == ["Hannah", "Hannah", "Marcus", "Marcus"]
    assert all(0 < one["confidence"] <= 1 for one in mentions) and "from spaCy" in found["source"]
    read_back = cli("inspect", tmp_path / "out.jsonl")["passages"][0]["mentions"]
    assert read_back == [{name: one[name] for name in ("start", "end", "entity")} for one in mentions]
    assert cli("score", tmp_path / "out.jsonl", tmp_path / "out.conll")["conll_f1"] == 1


def test_given_mentions_are_kept_and_given_groups_are_not_read(cli, run, tiny, tmp_path):
    spans = [list(found.span()) for found in re.finditer(r"Hannah|Marcus|the train|\b(She|he|her|him)\b", STORY)]
    found = []
    for row in ({"mentions": spans}, {"clusters": [spans]}, {"clusters": [[span] for span in reversed(spans)]}):
        (tmp_path / "text.jsonl").write_text(json.dumps({"text": STORY} | row))
        found.append(cli("resolve", tmp_path / "text.jsonl", "--model", tiny())["passages"])
    assert found[0] == found[1] == found[2]
    assert [[one["start"], one["end"]] for one in found[0][0]["mentions"]] == spans


def test_a_long_text_is_read_in_passages_and_comes_back_whole(cli, run, tmp_path):
    (tmp_path / "long.txt").write_text(f"{STORY} " * 6)
    cli("resolve", tmp_path / "long.txt", "--from", run.key, "--passage-words", 50, "--output", tmp_path / "out.jsonl")
    (passage,) = load_corpus(tmp_path / "out.jsonl").passages
    assert "several passages" in cli.stderr and passage.text == f"{STORY} " * 6
    assert passage.strings.count("Marcus") == 6 and len(partition(passage)) == len(passage.entity_names)


def test_rough_mentions_do_not_pass_for_the_real_thing(cli, run, tmp_path, monkeypatch):
    monkeypatch.setattr("linklens.corpora.proposals.PIPELINE", "no_such_pipeline")
    (tmp_path / "story.txt").write_text(STORY)
    found = cli("resolve", tmp_path / "story.txt", "--from", run.key)
    assert "rough rules" in found["source"] and "python -m spacy download" in found["warnings"][0]
    cli("mentions", tmp_path / "story.txt")
    assert "pipeline is missing" in cli.stderr


def test_what_cannot_be_resolved_is_explained(cli, run, tiny, stories, tmp_path):
    assert "No run of" in cli("resolve", stories, "--model", tiny("gpt2"), fails=True)
    assert "another model's" in cli("resolve", stories, "--model", tiny("gpt2"), "--from", run.key, fails=True)
    assert "cannot be saved as" in cli("resolve", stories, "--output", tmp_path / "out.docx", fails=True)
    for text, cause in (
        (" ", "is empty"),
        ("...", "no mention was found"),
        ('```\n{"text": "Ada left."}\n```', "line 2: this looks like JSON Lines"),
        ('{"text": "A", "mentions": [[0, 9]]}', "outside"),
    ):
        (tmp_path / "bad.txt").write_text(text)
        assert cause in cli("resolve", tmp_path / "bad.txt", "--from", run.key, fails=True)


@pytest.mark.parametrize("method", ["learned", "resolver"])
def test_weights_carry_to_a_single_passage_but_not_to_text_they_saw(cli, run, tiny, tmp_path, method):
    (tmp_path / "one.txt").write_text("[Ada|a] met [Bo|b]. [She|a] waved at [him|b].")
    combine = ["combine", "--model", tiny(), "--dtype", "float32", "--method", method, "--from", run.key]
    assert 0 < cli(*combine, "--corpus", tmp_path / "one.txt")["conll_f1"] <= 1
    assert "would have seen" in cli(*combine, "--corpus", run.corpus, fails=True)


def test_the_whole_chain_is_measured_against_the_labels(cli, run, pipeline):
    given, kept, every, rough = cli("measure-resolve", "--run", run.key)
    assert given["f1"] == 1 and given["conll_f1"] == pytest.approx(
        cli("combine", "--run", run.key, "--method", "resolver", "--rank-by", "link_f1")["conll_f1"]
    )
    assert kept["recall"] <= every["recall"] > 0.9 and rough["conll_f1"] is None
