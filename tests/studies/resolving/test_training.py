"""The finder and a resolver are trained on made-up books, with tiny models, and then used and scored."""

import json
import shutil

import numpy as np
import pytest

import linklens
import tiny_models
from helpers import typed
from linklens.attention.model import Model
from linklens.corpora.passage import Corpus
from linklens.store import trained as shipped

WOMEN, MEN = ["Ada", "Una", "Clara", "Hannah"], ["Tom", "Marcus", "Bo", "Ned"]
SENTENCES = [
    "[{w}|w] met [{m}|m] at noon.",
    "Then [she|w] saw [him|m] run.",
    "Later [he|m] thanked [her|w].",
    "“[I|w] like [you|m],” said [{w}|w].",
    "“[You|w] know [me|m],” said [{m}|m].",
    "Soon [the boys|b] came, and [they|b] sang.",
    "At last [one|{either}] left.",
    "Rain fell on [the town|t].",
]


def story(seed, sentences=14):
    random = np.random.default_rng(seed)
    marked = " ".join([SENTENCES[0], *random.choice(SENTENCES, sentences)])
    return marked.format(w=random.choice(WOMEN), m=random.choice(MEN), either=random.choice(["w", "m"]))


@pytest.fixture
def trained(cli, scan, tiny, tmp_path, monkeypatch):
    books = tuple(typed(story(seed)) for seed in range(15))
    books = tuple(book.cut(0, len(book.text), f"{number}_book") for number, book in enumerate(books))
    monkeypatch.setattr("linklens.studies.resolving.books.load_corpus", lambda *_, **__: Corpus("made", books, "user"))
    monkeypatch.setattr("linklens.finder.encoder.LAYERS", (1, 2))
    monkeypatch.setattr("linklens.finder.training._STRETCH_WORDS", 12)
    monkeypatch.setattr(shipped, "FOLDER", shutil.copytree(shipped.FOLDER, tmp_path / "trained"))
    cli(*scan)
    encoder = tiny_models.save("roberta", tmp_path / "encoder", hidden_size=128, initializer_range=0.02)
    cli("train-finder", "--encoder", encoder, as_json=False)
    for model in (tiny(), shipped.NO_ATTENTION):
        cli("train-resolver", "--model", model, "--top", 1, as_json=False)
    return tiny()


def test_what_is_trained_finds_and_resolves_unseen_books_and_resumes(cli, trained, tmp_path, monkeypatch):
    assert shipped.read_finder().meta.held_out == ["4_book", "9_book", "14_book"]
    rows = {row["chain"]: row for row in cli("score-resolver", "--model", trained, "--passage-words", 60)}
    assert all(row["books"] == 3 and row["f1"] > 0.9 and row["conll_f1"] > 0.8 for row in rows.values())
    assert rows["whole"]["low"] <= rows["whole"]["conll_f1"] <= rows["whole"]["high"] and len(rows) == 5

    key = typed(story(99, 60))
    (tmp_path / "long.txt").write_text(key.text)
    found = {(one["start"], one["end"]) for one in cli("mentions", tmp_path / "long.txt")}
    assert len(found ^ {one[:2] for one in key.mentions}) < 0.1 * len(found)

    scanned = []
    scan_heads = Model.scan_heads

    def stopping_once(model, passage, heads):
        scanned.append(passage.id)
        if len(scanned) == 3:
            raise KeyboardInterrupt
        return scan_heads(model, passage, heads)

    monkeypatch.setattr(Model, "scan_heads", stopping_once)
    with pytest.raises(KeyboardInterrupt):
        linklens.resolve(tmp_path / "long.txt", trained, passage_words=100)
    resumed = cli("resolve", tmp_path / "long.txt", "--model", trained, "--passage-words", 100)
    assert scanned[:4] == ["long#1", "long#2", "long#3", "long#3"] and "the shipped resolver" in resumed["source"]
    monkeypatch.setenv("LINKLENS_CACHE", str(tmp_path / "afresh"))
    assert cli("resolve", tmp_path / "long.txt", "--model", trained, "--passage-words", 100) == resumed
    assert json.dumps(resumed).count(f'"name": "{key.strings[0]}"') > 0.8 * (key.entities == key.entities[0]).sum()


def test_a_model_with_no_shipped_resolver_cannot_be_scored(cli, monkeypatch):
    monkeypatch.setattr("linklens.studies.resolving.scoring.split_books", lambda: ([], []))
    assert "No resolver is shipped" in cli("score-resolver", "--model", "gpt2", fails=True)
