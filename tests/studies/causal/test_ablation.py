import numpy as np

from linklens.head import Head
from linklens.studies.causal.ablation import token_regions
from linklens.studies.causal.controls import random_controls


def test_an_empty_set_changes_nothing(cli, tiny, stories):
    effects = cli("ablate", "--model", tiny(), "--corpus", stories, "--heads", "")["effects"]
    assert [effect["chosen"]["change"] for effect in effects] == [0] * 5 and effects[0]["intact"] > 1


def test_controls_come_from_the_same_layers_and_regions_do_not_overlap():
    chosen = [Head(2, 0), Head(2, 5), Head(7, 1)]
    controls = random_controls(chosen, 9, 6, seed=0)
    assert all([head.layer for head in draw] == [2, 2, 7] and not set(draw) & set(chosen) for draw in controls)
    assert len({tuple(draw) for draw in controls}) > 1
    assert all(len(set(draw)) == 3 for draw in random_controls([Head(0, n) for n in range(3)], 4, 5, seed=0))
    assert token_regions(np.array([[2, 4], [5, 6]]), 11).argmax(axis=0)[1:].tolist() == [2, 0, 0, 1, 0, 1, 1, 1, 2, 2]
