import numpy as np

from linklens.citations.catalogue import RANKERS
from linklens.corpora.public.scisumm import load_topics
from linklens.figures.citations import colours_of
from linklens.reports.citations import first_hit
from linklens.studies.citations.experiment import browse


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


def test_no_uploaded_ranker_looks_like_another():
    own = [f"mine-{number}" for number in range(6)]
    colours = {name: np.array(list(bytes.fromhex(colour[1:]))) for name, colour in colours_of(own).items()}
    assert (
        min(np.linalg.norm(colours[one] - colours[other]) for one in own for other in [*RANKERS, *own] if one != other)
        > 55
    )
