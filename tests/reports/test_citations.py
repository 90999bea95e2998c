import csv
import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from answers import brief
from linklens.citations.catalogue import RANKERS
from linklens.citations.match import NOTHING_MATCHES
from linklens.citations.xts import measures_of
from linklens.corpora.papers import example_paper
from linklens.corpora.public.scisumm import load_topics
from linklens.figures.citation_colours import colours_of
from linklens.figures.citation_names import spread
from linklens.figures.citations import curves
from linklens.reports import locating
from linklens.reports.citation_answers import best_ranker, pair
from linklens.reports.citations import close_findings, first_hit
from linklens.store.citations import Ranking
from linklens.studies.citations.experiment import browse, with_pooled
from linklens.studies.citations.locating import LocateRequest


def test_a_first_hit_past_the_stored_picks_is_among_the_sentences_named(corpora):
    ranking, topics = browse()["tac2014"]["position"], {topic.id: topic for topic in load_topics()[0]}
    rows = [(topics[listed.id], one) for listed in ranking.meta.topics for one in topics[listed.id].citances]
    ranks = []
    for number, (topic, citance) in enumerate(rows):
        for width in (0, 3):
            rank, among = first_hit(ranking, number, citance.targets, width, len(topic.paper.sentences))
            assert rank - 1 in among and len(among) <= 2 * len(citance.targets)  # this ranker keeps the paper's order
            ranks.append(rank)
    assert max(ranks) > 100


def ranking(name, ranks, since="2026"):
    """One citance a topic, whose first right sentence has these ranks at every width."""
    meta = browse()["tac2014"]["bm25"].meta
    topics = [meta.topics[0].model_copy(update={"id": f"T{n}", "citances": 1}) for n in range(len(ranks))]
    provenance = meta.provenance.model_copy(update={"created": since})
    measures = measures_of(np.tile(np.array(ranks, dtype=float)[:, None], 6))[None]
    own = meta.model_copy(update={"ranker": name, "topics": topics, "provenance": provenance})
    return Ranking(own, measures, np.zeros((len(ranks), 10), dtype=int))


def found(**ranks):
    return {name: ranking(name, own) for name, own in ranks.items()}


@pytest.mark.parametrize(
    ("ranks", "words"),
    [
        (
            {"mine": [1] * 6, "tfidf": [2, 4] * 3, "random": [9] * 6},
            (
                "The best ranker, mine, puts a cited sentence in its top three 100% of the time; "
                "word matching (tfidf) manages 50%, chance 0%."
            ),
        ),
        ({"mine": [1, 1, 1, 1, 1, 2], "other": [2, 2, 1, 1, 1, 1], "random": [9] * 6}, "One other ranker is not"),
        ({"mine": [9] * 6, "random": [2] * 6}, "No ranker clearly beats chance. The only ranker, mine,"),
        ({"mine": [1] * 4, "random": [9] * 4}, "With so few papers, that may be luck."),
    ],
)
def test_the_answer_carries_the_caveat_that_changes_it(ranks, words):
    assert brief(best_ranker(found(**ranks), 0)).count(words) == 1


def test_the_rivals_that_an_answer_counts_are_named_one_step_away():
    results = found(mine=[1, 1, 1, 1, 1, 2], near=[2, 2, 1, 1, 1, 1], also=[1, 1, 2, 2, 1, 1], far=[9] * 6)
    assert best_ranker(results, 0).endswith("Two other rankers are not clearly worse.")
    assert sorted(said.split(":")[0] for said in close_findings(results, 0)) == [
        "At ±0, mine is not clearly apart from also",
        "At ±0, mine is not clearly apart from near",
    ]
    assert close_findings(found(mine=[1] * 4, near=[2] * 4), 0) == []


def test_the_best_of_many_random_rankers_is_seldom_said_to_beat_chance():
    generator = np.random.default_rng(0)
    chance = ranking("random", [5 / sum(1 / rank for rank in range(1, 6))] * 8)
    template = ranking("any", [1] * 8)

    def drawn():
        return replace(template, measures=measures_of(np.tile(generator.integers(1, 6, (8, 1)), 6))[None])

    answers = [best_ranker({str(n): drawn() for n in range(12)} | {"random": chance}, 0) for _ in range(40)]
    assert sum(not one.startswith("No ranker clearly beats chance") for one in answers) <= 2


def test_every_shipped_answer_is_brief():
    for own, width in product(with_pooled(browse()).values(), range(6)):
        assert "-Instruct)" in brief(pair(own, "attention", "fusion-attention", width))
        assert "so far" in brief(best_ranker(own, width, is_finished=False, on="tac2014"))


def test_no_uploaded_ranker_looks_like_another_or_recolours_one():
    own = [ranking(f"mine-{9 - number}", [1], since=f"202{number}") for number in range(6)]
    colours = colours_of(own)
    assert all(colours_of(own[:count]).items() <= colours.items() for count in range(6))
    assert set(RANKERS) <= set(colours)
    shades = {name: np.array(list(bytes.fromhex(colour[1:]))) for name, colour in colours.items()}
    distances = [
        np.linalg.norm(shades[one.name] - shades[other]) for one in own for other in shades if other != one.name
    ]
    assert min(distances) > 55


def test_names_move_apart_evenly_and_stay_in_the_panel():
    assert spread(np.array([0, 50, 50, 100.0]), np.array([10, 10, 10, 20.0]), 100).tolist() == [5, 45, 55, 90]


def test_a_caption_names_only_the_marks_that_are_drawn():
    pooled = {"pooled": with_pooled(browse())["pooled"]}
    bare = curves(pooled, ["nn0", "attention"], intervals=False, paper=True)
    assert [trace.name for trace in bare.data] == ["nn0", "attention (SmolLM2-360M-Instruct)"]
    assert not re.search("[Bb]and|Whiskers|Dotted", bare.layout.meta["source"])
    chosen = curves(pooled, ["nn0", "attention"], intervals=False, chosen="nn0")
    assert [trace.name for trace in chosen.data if trace.fill] == ["nn0"]
    assert "interval of nn0 over topics. Whiskers span 3 seeds." in chosen.layout.meta["source"]


def test_the_command_saves_the_curves_and_keeps_the_ids_in_its_csv(cli, no_corpora, tmp_path):
    cli("citations", "--rankers", "bm25,random", "--chart", tmp_path / "c.html", "--output", tmp_path / "c.csv")
    page = (tmp_path / "c.html").read_text(encoding="utf-8")
    assert "Bands are 95% intervals" in page and "bm25 at " in page and "random (chance)" in page
    assert "pooled,random," in (tmp_path / "c.csv").read_text(encoding="utf-8")


def test_an_invented_citance_is_said_to_match_nothing_in_every_form(cli, tmp_path):
    (tmp_path / "citing.txt").write_text(f"{example_paper.CITANCES[0]}\n{example_paper.CITANCES[-1]}")
    command = ["locate", example_paper.PAPER, "--citances", tmp_path / "citing.txt", "--ranker", "bm25", "--top", 1]
    printed = cli(*command, "--output", tmp_path / "found.csv")
    assert [picks[0]["note"] for picks in printed] == ["", NOTHING_MATCHES]
    with (tmp_path / "found.csv").open(encoding="utf-8") as file:
        assert [row["note"] for row in csv.DictReader(file)] == ["", NOTHING_MATCHES]
    citances = tuple((tmp_path / "citing.txt").read_text().splitlines())
    located = LocateRequest(paper=example_paper.PAPER, citances=citances, ranker="bm25").perform()
    assert [row["status"] for row in locating.narrow_table(located, 1).rows] == ["on topic", "matches nothing"]
    assert brief(locating.answer(located, 0)).endswith("Nothing matches your other citation.")
    unsure = replace(located, picks=[[replace(located.picks[0][0], match=0.4)]])
    assert locating.answer(unsure, 0).endswith("doubtful that it is about this paper.")
    blank = replace(located, picks=[[replace(located.picks[0][0], match=0.4, score=0)]])
    assert locating.answer(blank, 0).startswith("No sentence stands out")
    assert brief(locating.answer(located, 1)).startswith("Nothing in the paper matches this citation.")
