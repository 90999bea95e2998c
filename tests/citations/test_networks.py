import numpy as np
import pytest

from linklens.citations.catalogue import ranker_class
from linklens.studies.citations import experiment as study
from topics import TOPICS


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
