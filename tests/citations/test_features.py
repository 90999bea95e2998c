import numpy as np

from linklens.citations.features import as_if_alone, pair_features
from linklens.citations.wording import own_clauses, without_markers
from topics import TOPICS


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
