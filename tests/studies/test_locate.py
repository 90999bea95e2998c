import json

import pytest

from linklens import LinklensError
from linklens.citations.encoder import Encoder
from linklens.corpora.papers import read_paper
from linklens.studies.locate import WEIGHTS_FILE

PAPER = """Counting Moths by Lamplight

1 Introduction
We propose a lamp that counts moths with a camera. Earlier traps, cf. Fig. 2, killed the in-
sects they caught. Our lamp runs on one small battery.

2 Results
Rain lowered the nightly count by 41.5 percent. The café's roof gave the best view.
"""


CITANCES = ["Lee et al. (2020) found that rain lowers counts by 41.5 percent.", "A camera can count moths (Lee, 2020)."]


@pytest.fixture
def locating(tmp_path):
    (tmp_path / "paper.txt").write_text(PAPER, encoding="cp1252")
    (tmp_path / "citances.txt").write_text("\r\n".join(CITANCES), encoding="utf-16")
    return ["locate", tmp_path / "paper.txt", "--citances", tmp_path / "citances.txt"]


def test_text_is_split_into_sentences_and_sections(locating):
    sentences = read_paper(locating[1]).sentences
    assert [sentence.section for sentence in sentences] == ["", *["Introduction"] * 3, "Results", "Results"]
    assert sentences[2].text == "Earlier traps, cf. Fig. 2, killed the insects they caught."


def test_locate_with_the_real_encoder_needs_no_corpus(cli, locating, no_corpora, hub_model):
    hub_model(*json.loads(WEIGHTS_FILE.read_bytes())["encoder"].values())
    found = cli(*locating, "--top", 2)
    assert [len(picks) for picks in found] == [2, 2] and found[0][0]["sid"] == 4 and found[1][0]["sid"] in (0, 1)
    assert "lexical" not in cli.stderr and 1 >= found[0][0]["score"] > found[0][1]["score"] >= 0


def test_locate_falls_back_and_says_so(cli, locating, no_corpora, monkeypatch):
    def refuse(_self):
        raise LinklensError("No network.")

    monkeypatch.setattr(Encoder, "load", refuse)
    expected = cli(*locating, "--ranker", "fusion-lexical")
    assert cli(*locating) == expected and "Using fusion-lexical" in cli.stderr


def test_pdfs_and_empty_input(cli, locating, browser):
    page = browser.new_page()
    page.set_content(f"<pre>{PAPER}</pre>")
    locating[1].write_bytes(page.pdf())
    assert cli(*locating, "--ranker", "bm25")[0][0]["text"] == "Rain lowered the nightly count by 41.5 percent."
    page.set_content('<div style="height:9cm;border:9px solid"></div>')
    locating[1].write_bytes(page.pdf())
    page.close()
    assert "looks scanned" in cli(*locating, fails=True)
    locating[1].write_text(" \n")
    assert "the paper is empty" in cli(*locating, fails=True)
    locating[3].write_text("\n")
    assert "the file is empty" in cli(*locating, fails=True)
