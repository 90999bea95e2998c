import json
import re
from contextlib import suppress

import pytest

import linklens
from helpers import own_runs, partition
from linklens import settings
from linklens.corpora.load import load_corpus
from linklens.errors import collecting_warnings
from linklens.studies.resolving.sources import usual_source

STORY = "Hannah met Marcus at the station. She had missed the train, so he drove her home. Later Hannah thanked him."


@pytest.fixture
def run(cli, scan):
    cli(*scan)
    return own_runs()[0]


def test_a_real_model_resolves_plain_text_with_no_corpus(cli, tmp_path, hub_model, no_corpora, encoder):
    model = "HuggingFaceTB/SmolLM2-360M-Instruct"  # the 135M model takes "She" for Marcus
    hub_model(model, usual_source(model).model.revision)
    (tmp_path / "story.txt").write_text(STORY.replace("Later Hannah", "Hannah"))
    outputs = [part for suffix in ("jsonl", "conll", "csv") for part in ("--output", tmp_path / f"out.{suffix}")]
    found = cli("resolve", tmp_path / "story.txt", "--model", model, *outputs)
    mentions = found["passages"][0]["mentions"]
    named = {one["text"]: one["name"] for one in mentions}
    assert [named[word] for word in ("She", "her", "he", "him")] == ["Hannah", "Hannah", "Marcus", "Marcus"]
    assert all(0 < one["confidence"] <= 1 for one in mentions) and "the trained finder" in found["source"]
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
    assert "Resolving: 4 of 4" in cli.stderr and passage.text == f"{STORY} " * 6
    assert passage.strings.count("Marcus") == 6 and len(partition(passage)) == len(passage.entity_names)


def test_rough_mentions_do_not_pass_for_the_real_thing(cli, run, tmp_path, monkeypatch):
    monkeypatch.setattr("linklens.corpora.proposals.PIPELINE", "no_such_pipeline")
    (tmp_path / "story.txt").write_text(STORY)
    found = cli("resolve", tmp_path / "story.txt", "--from", run.key)
    assert "rough rules" in found["source"] and "python -m spacy download" in found["warnings"][1]
    assert "finder is not at hand" in found["warnings"][0] and "roberta-base, cannot be loaded" in found["warnings"][0]
    assert "Downloading roberta-base (50" in cli.stderr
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


BOOK = """*** START OF THE PROJECT GUTENBERG EBOOK THE FERRY ***\r\n\r\nTHE FERRY\r\n\r\nCHAPTER I. Over the Sound\r\n\r
Ida was sick of rowing. Poor Miss Penn!--I felt for her. _She_ never\r
slept, and _her_ father knew it.--Mr. Penn said that _he_ would mend the violin.\r\n\r
*** END OF THE PROJECT GUTENBERG EBOOK THE FERRY ***\r\nYou may copy it.\r\n"""


def test_a_book_as_downloaded_gives_clean_mentions_and_things_only_if_asked(cli, tmp_path, encoder, pipeline):
    (tmp_path / "book.txt").write_bytes(BOOK.encode("utf-8-sig"))
    found = [one["text"] for one in cli("mentions", tmp_path / "book.txt")]
    assert [one.removeprefix("Poor ") for one in found] == [
        "Ida", "Miss Penn", "I", "her", "She", "her", "father", "Mr. Penn", "he",
    ]  # fmt: skip
    every = [one["text"] for one in cli("mentions", tmp_path / "book.txt", "--all-mentions")]
    assert set(found) | {"the violin", "it"} <= set(every) and not re.search("_|--|FERRY|Sound|You", " ".join(every))


def test_a_real_dialogue_follows_its_turns(cli, tmp_path, encoder, hub_model):
    hub_model(settings.SMALL_MODEL, usual_source(settings.SMALL_MODEL).model.revision)
    turns = [
        "Mrs. Penn found her husband in the garden.",
        "“Have you heard the news, Mr. Penn?” said she.",
        "“I have not.”",
        "“Then I shall tell you.”",
        "“You always do, and I always listen.”",
    ]
    resolved = linklens.resolve("\n\n".join(turns), settings.SMALL_MODEL).mentions()
    names = resolved[resolved.text.isin(["I", "you", "You"])].name.str.removesuffix(". Penn")
    assert names.tolist() == ["Mr", "Mr", "Mrs", "Mr", "Mrs", "Mr"]


def test_a_cast_names_and_joins_its_people_and_says_who_never_appears(cli, run, tmp_path):
    (tmp_path / "story.txt").write_text(STORY.replace("Later Hannah", "Later, tired, nan"))
    (tmp_path / "cast.txt").write_text("Hannah Roth: Hannah, nan\nMarcus\nUna")
    command = ["resolve", tmp_path / "story.txt", "--from", run.key, "--cast", tmp_path / "cast.txt"]
    found = cli(*command)
    named = {one["text"]: one["name"] for one in found["passages"][0]["mentions"]}
    assert [named[name] for name in ("Hannah", "nan", "Marcus")] == ["Hannah Roth", "Hannah Roth", "Marcus"]
    assert found["warnings"][-1].endswith("of the cast: Una.")
    cast = {"Hannah Roth": ["Hannah", "nan"], "Marcus": []}
    frame = linklens.resolve(tmp_path / "story.txt", source=run.key, cast=cast).mentions()
    assert frame.name.tolist() == [one["name"] for one in found["passages"][0]["mentions"]]


def test_text_in_another_language_is_said_to_be(cli, run, tmp_path):
    (tmp_path / "conte.txt").write_text("Marie a vu Paul devant la gare. Elle lui a souri, puis elle est partie.")
    found = cli("resolve", tmp_path / "conte.txt", "--from", run.key)
    assert "not English (its language seems to be “fr”)" in found["warnings"][0] and "not English" in found["source"]
    cli("mentions", tmp_path / "conte.txt")
    assert "not English" in cli.stderr
    with collecting_warnings() as warnings, suppress(linklens.LinklensError):
        linklens.resolve("太郎は花子に会った。", source=run.key)
    assert "“ja”" in warnings[0]
    with pytest.raises(linklens.LinklensError, match="the text is empty"):
        linklens.resolve("", source=run.key)


@pytest.mark.parametrize(
    "text", ["Hannah handed Marcus the violin today. He tuned it at once.", "Zoë said no and left."]
)
def test_a_name_that_opens_a_text_is_found(cli, tmp_path, encoder, text):
    (tmp_path / "story.txt").write_text(text)
    assert cli("mentions", tmp_path / "story.txt")[0]["text"] == text.split()[0]
