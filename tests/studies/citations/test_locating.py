import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import linklens
from helpers import ROOT
from linklens import LinklensError
from linklens.citations.encoder import Encoder
from linklens.citations.features import pair_features
from linklens.citations.match import NO_MATCH_BELOW, WHAT_A_MATCH_IS
from linklens.corpora.papers.load import read_paper
from linklens.corpora.public.scisumm import load_topics
from linklens.studies.citations.ready_rankers import ready_ranker
from linklens.studies.citations.shipped_weights import WEIGHTS_FILE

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


def test_too_many_citances_are_refused_before_the_paper_is_read():
    with pytest.raises(linklens.LinklensError, match="1,001 citances is over the limit of 1,000"):
        linklens.locate("no-such-paper.txt", ["Moths like lamps."] * 1001)


def test_citances_in_blocks_score_as_they_do_at_once(corpora, monkeypatch):
    topic, (name, ranker) = load_topics()[0][0], ready_ranker("fusion-lexical", None, lambda _, compute: compute())
    whole = pair_features(topic.paper, topic.queries)
    expected = softmax(sum(weight * whole[feature] for feature, weight in ranker.trained.weights.items()), axis=1)
    monkeypatch.setattr("linklens.citations.features._CELLS_AT_ONCE", 3 * len(topic.paper.sentences))
    np.testing.assert_allclose(ranker.score(topic.paper, topic.queries), expected, atol=1e-5, err_msg=name)


def test_an_invented_citation_matches_nothing(cli, locating, hub_model):
    hub_model(*json.loads(WEIGHTS_FILE.read_bytes())["encoder"].values())
    locating[1].write_bytes((ROOT / "core" / "linklens" / "corpora" / "papers" / "example_paper.txt").read_bytes())
    real = read_paper(locating[1]).texts[4].replace("We ", "Lee (2020) ")
    locating[3].write_text(f"{real}\nBananas ripen faster in a paper bag (Lee, 2020).")
    for ranker in ("fusion", "bm25"):
        (own, *_), (invented, *_) = cli(*locating, "--ranker", ranker)
        assert invented["match"] < NO_MATCH_BELOW < 0.5 < own["match"] <= 1 and own["page"] is None
    printed = cli(*locating, as_json=False)
    assert printed.lower().count("nothing in this paper matches") == 1 and WHAT_A_MATCH_IS in printed


@pytest.mark.parametrize(
    "form",
    [
        lambda texts: " ".join(texts),
        list,
        pd.Series,
        lambda texts: {"sentences": texts},
        lambda texts: {"text": " ".join(texts)},
        lambda texts: [{"text": text} for text in texts],
        lambda texts: pd.DataFrame({"sid": range(3), "text": texts}),
    ],
)
def test_a_paper_in_memory(form):
    texts = ["We built a lamp.", "Rain cut the count of <S> moths &amp; flies.", "It was cheap."]
    citances = pd.DataFrame({"citance": ["Rain cuts the count."]})
    found = linklens.locate(form(texts), citances, top=1, ranker="bm25")
    assert (found.sid.item(), found.text.item()) == (1, texts[1])


@pytest.mark.parametrize(("paper", "citances"), [(3, "A."), ([3], "A."), ({"title": "A"}, "A."), ("A b. C d.", 3)])
def test_a_wrong_type_gets_a_short_message(paper, citances):
    with pytest.raises(LinklensError, match=r"^The .{10,150}$"):
        linklens.locate(paper, citances)
