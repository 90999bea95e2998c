import json
import math
from itertools import permutations

import numpy as np
import pytest

from linklens import LinklensError
from linklens.citations import xts
from linklens.citations.catalogue import RANKERS, ranker_class
from linklens.citations.encoder import Encoder
from linklens.citations.features import as_if_alone, pair_features
from linklens.citations.lexical import bm25
from linklens.citations.results import Result, compare
from linklens.citations.wording import own_clauses, without_markers
from linklens.corpora.papers import Paper, Sentence, read_paper
from linklens.corpora.scisumm import SETS, Citance, Topic, load_topics, read_topic
from linklens.studies import citations as study
from linklens.studies.locate import WEIGHTS_FILE

PAPER = """Counting Moths by Lamplight

1 Introduction
We propose a lamp that counts moths with a camera. Earlier traps, cf. Fig. 2, killed the in-
sects they caught. Our lamp runs on one small battery.

2 Results
Rain lowered the nightly count by 41.5 percent. The café's roof gave the best view.
"""
CITANCES = ["Lee et al. (2020) found that rain lowers counts by 41.5 percent.", "A camera can count moths (Lee, 2020)."]


def topic(name, set_name="tac2014", seed=0):
    """Each citance repeats some words of its target."""
    generator = np.random.default_rng(seed)
    texts = [" ".join(f"w{word}x" for word in generator.integers(0, 60, 6)) for _ in range(14)]
    citances = [
        Citance(f"{name}:{n}", texts[target][:19], "P", (int(target),))
        for n, target in enumerate(generator.integers(0, 14, 6), 1)
    ]
    return Topic(Paper(name, tuple(Sentence(n, text, "") for n, text in enumerate(texts))), tuple(citances), set_name)


TOPICS = [topic(f"T{n}", set_name, n) for n, set_name in enumerate(["tac2014"] * 3 + ["dsa2016"] * 2 + ["extra"])]


@pytest.fixture
def small_corpus(monkeypatch):
    monkeypatch.setattr(study, "load_topics", lambda: (TOPICS, []))
    monkeypatch.setattr(study, "is_downloaded", lambda _: True)


def test_first_hits_by_hand_and_ties_go_to_the_earlier_sentence():
    order = xts.order_of(np.array([0.5, 0, 0, 0.1, 0, 0, 0, 0, 0.5, 0]))
    assert order[:4].tolist() == [0, 8, 3, 1]
    assert xts.first_hits(order, [5], 10).tolist() == [7, 6, 3, 2, 2, 1]


def test_chance_is_the_mean_over_every_order_and_the_closed_form():
    every = np.mean(
        [xts.measures_of(xts.first_hits(np.array(order), [1], 6)) for order in permutations(range(6))], axis=0
    )
    assert xts.chance([1], 6) == pytest.approx(every)
    assert xts.chance([3, 9], 200)[0, 0] == pytest.approx(2 / 199 * sum(1 / n for n in range(2, 201)))


def test_bm25_by_hand():
    idf = math.log(1 + 2.5 / 1.5)
    expected = idf * 2 * 2.2 / (2 + 1.2 * (0.25 + 0.75 * 3 / 2))
    assert bm25(["the moth moth"], ["moth moth lamp", "lamp rain", "rain"]).tolist() == [
        pytest.approx([expected, 0, 0])
    ]


def test_markers_go_and_the_own_clause_is_found():
    assert (
        without_markers("As Lee et al. (2020) and others [3, 4] show (Kim, 1999; Roe and Doe, 2001a), it works.")
        == "As and others show , it works."
    )
    citances = ["Traps kill them all (Kim, 1999), but lamps only count moths (Lee, 2020).", "See Lee (2020)."]
    assert own_clauses(citances)[0] == ", but lamps only count moths ."


def test_a_citance_alone_has_the_features_that_the_docs_measure():
    paper = TOPICS[0].paper
    citances = [f"{paper.texts[2]} (Kim, 1999) but {paper.texts[5]} (Lee, 2020).", f"{paper.texts[5]} (Lee, 2020)"]
    together, alone = as_if_alone(pair_features(paper, citances)), pair_features(paper, citances[:1])
    for name, values in alone.items():
        np.testing.assert_allclose(together[name][0], values[0], atol=1e-5, err_msg=name)


def test_an_untidy_topic_is_read_and_what_is_unusable_is_reported(tmp_path):
    for name, text in {
        "Reference_XML/X.xml": '<PAPER>\r<S sid="0">Café &amp;amp; tea</S><SECTION title="One">'
        '<SUBSECTION><S sid="">No id.</S>'
        '<S sid ="2" ssid = "1">a < b</S></SUBSECTION><S sid="3">End.</S></SECTION></PAPER>',
        "annotation/X.ann.txt": "Citance Number: 1 | Citation Text: obsolete | Reference Offset: ['3-9'] |",
        "annotation/X.annv3.txt": 'Citation Number: 1 | Citation Text: <S sid ="4">P(a | b) '
        "| Reference Offset: ['2' '3', '2'] |\r\n"
        "Citance Number: 1 | Citation Text: Lost | Reference Offset: ['77'] |",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode("cp1252"))
    warnings = []
    read = read_topic(tmp_path, "tac2014", warnings)
    assert read.paper.sentences == ((0, "Café & tea", ""), (2, "a < b", "One"), (3, "End.", "One"))
    assert [(citance.text, citance.targets) for citance in read.citances] == [("P(a | b)", (1, 2))]
    assert len(warnings) == 3 and "record 2: it has no target" in warnings[2]


def test_the_real_sets(corpora):
    topics, _ = load_topics()
    sizes = {
        name: np.sum(
            [(len(t.paper.sentences), len(t.citances), t.triplets) for t in topics if t.set == name], axis=0
        ).tolist()
        for name in SETS
    }
    assert sizes == {"tac2014": [2183, 135, 53510], "dsa2016": [2232, 219, 83293], "srd2016": [2285, 350, 122998]}
    assert len({topic.id for topic in topics}) == len(topics) == 40


def test_no_ranker_trains_on_the_topic_it_scores():
    seen = {name: [t.id for t in study.training_topics(ranker_class(name)(), TOPICS[0], TOPICS)] for name in RANKERS}
    assert seen["nn1"] == seen["rsvm"] == ["T1", "T2"] and seen["fusion"] == ["T1", "T2", "T3", "T4", "T5"]
    assert not any("T0" in ids for ids in seen.values())


@pytest.mark.parametrize(("name", "widths"), [("nn0", [60]), ("nn1", [60, 500]), ("nn2", [60, 500, 300, 200, 100, 10])])
def test_the_networks_have_the_papers_shape_and_learn(name, widths):
    ranker = ranker_class(name)()
    scores = study.held_out_scores(ranker, TOPICS[0], TOPICS)
    assert [layer.units for layer in ranker.network.layers if hasattr(layer, "units")] == widths
    assert ranker.losses[-3:].mean() < 0.9 * ranker.losses[0] and scores.std() > 0


def test_the_triplet_loss_by_hand():
    import torch

    from linklens.citations.networks import triplet_loss

    vectors = torch.tensor([[1.0], [2.0], [0.5], [1.5]])  # a citance, then its target and two other sentences
    assert triplet_loss(vectors, np.array([[1.0, 0, 0]], dtype=np.float32)).item() == pytest.approx((0 + 0.5) / 2)


def test_the_papers_svm_ignores_the_citance_and_ours_does_not(small_corpus, cli):
    orders = xts.order_of(study.held_out_scores(ranker_class("rsvm")(), TOPICS[0], TOPICS))
    assert (orders == orders[0]).all()
    mrr = cli("citations", "--sets", "tac2014", "--rankers", "rsvm-pair,fusion-lexical,random")["tac2014"]["mrr"]
    assert min(mrr["rsvm-pair"][0], mrr["fusion-lexical"][0]) > 0.8 > mrr["random"][0]


def test_a_stopped_experiment_resumes(small_corpus, monkeypatch):
    scored, original = [], study.held_out_scores

    def stop_at_the_third(ranker, topic, *rest):
        scored.append(topic.id)
        if len(scored) == 3:
            raise KeyboardInterrupt
        return original(ranker, topic, *rest)

    monkeypatch.setattr(study, "held_out_scores", stop_at_the_third)
    with pytest.raises(KeyboardInterrupt):
        study.evaluate("tac2014", "bm25")
    assert len(study.evaluate("tac2014", "bm25")["tac2014"]["bm25"].picks) == 18
    assert scored == ["T0", "T1", "T2", "T2"]


def test_a_trec_run_is_scored_and_kept(small_corpus, cli, tmp_path):
    first, second = (citance.targets[0] for citance in TOPICS[0].citances[:2])
    run = tmp_path / "mine.run"
    run.write_text(
        f"T0:1 Q0 {first} 1 2.5 mine\r\nT0:2\tQ0\t{(second + 7) % 14}\t1\t9\tmine\n\nT0:2 Q0 {second} 2 -1e-2 mine\n"
    )
    assert cli("citations", "--sets", "tac2014", "--rankers", "random", "--run", run)["tac2014"]["mrr"]["mine"][
        0
    ] == pytest.approx(1.5 / 18)
    assert "16 of tac2014's 18 citances are not ranked" in cli.stderr
    assert "mine" in study.browse()["tac2014"]
    run.write_text("T0:1 Q0 1 1 2 mine\nT0:1 Q0 99 2 1 mine")
    assert "line 2: T0 has no sentence" in cli(
        "citations", "--sets", "tac2014", "--rankers", "random", "--run", run, fails=True
    )


def test_two_rankers_are_compared_pair_by_pair():
    def result(reciprocal_ranks):
        measures = np.tile(np.array(reciprocal_ranks)[None, :, None, None], (1, 1, 6, 4))
        return Result({"topics": [{"id": "a", "citances": 1}, {"id": "b", "citances": 3}]}, measures, np.zeros((4, 10)))

    paired = compare(result([0.5, 1, 1, 0.5]), result([1, 0.5, 0.5, 0.25]), 0)
    assert paired["difference"] == pytest.approx(0.75 / 4) and paired["citances"] == {"first": 3, "second": 1}
    assert (paired["low"], paired["high"]) == pytest.approx((-0.5, 1.25 / 3)) == tuple(paired["topics"].values())


@pytest.fixture
def files(tmp_path):
    (tmp_path / "paper.txt").write_text(PAPER, encoding="cp1252")
    (tmp_path / "citances.txt").write_text("\r\n".join(CITANCES), encoding="utf-16")
    return ["locate", tmp_path / "paper.txt", "--citances", tmp_path / "citances.txt"]


def test_text_is_split_into_sentences_and_sections(files):
    sentences = read_paper(files[1]).sentences
    assert [sentence.section for sentence in sentences] == ["", *["Introduction"] * 3, "Results", "Results"]
    assert sentences[2].text == "Earlier traps, cf. Fig. 2, killed the insects they caught."


def test_locate_with_the_real_encoder_needs_no_corpus(cli, files, no_corpora, hub_model):
    hub_model(*json.loads(WEIGHTS_FILE.read_bytes())["encoder"].values())
    found = cli(*files, "--top", 2)
    assert [len(picks) for picks in found] == [2, 2] and found[0][0]["sid"] == 4 and found[1][0]["sid"] in (0, 1)
    assert "lexical" not in cli.stderr and 1 >= found[0][0]["score"] > found[0][1]["score"] >= 0


def test_locate_falls_back_and_says_so(cli, files, no_corpora, monkeypatch):
    def refuse(_self):
        raise LinklensError("No network.")

    monkeypatch.setattr(Encoder, "load", refuse)
    expected = cli(*files, "--ranker", "fusion-lexical")
    assert cli(*files) == expected and "Using the lexical fusion" in cli.stderr


def test_pdfs_and_empty_input(cli, files, browser):
    page = browser.new_page()
    page.set_content(f"<pre>{PAPER}</pre>")
    files[1].write_bytes(page.pdf())
    assert cli(*files, "--ranker", "bm25")[0][0]["text"] == "Rain lowered the nightly count by 41.5 percent."
    page.set_content('<div style="height:9cm;border:9px solid"></div>')
    files[1].write_bytes(page.pdf())
    page.close()
    assert "looks scanned" in cli(*files, fails=True)
    files[1].write_text(" \n")
    assert "the paper is empty" in cli(*files, fails=True)
    files[3].write_text("\n")
    assert "the file is empty" in cli(*files, fails=True)
