import numpy as np
import pytest
from scipy.stats import spearmanr

from helpers import made_up_links, typed
from linklens.coreference.head_scores import score_heads


def test_correlations_and_habits_by_hand():
    passage = typed("[Ada|a] [Bo|b] [she|a] [he|b] [Ada|a] [Cy|c]")
    choices, weights = [-1, 0, 0, 2, 0, 4], [0, 0.1, 0.3, 0.35, 0.2, 0.05]
    scores = score_heads([(passage, made_up_links([choices], [weights]))])
    right, distance = [0, 1, 0, 1, 0], np.array([1, 2, 1, 4, 1])  # first mentions count here, as wrong
    expected = [spearmanr(score, right).statistic for score in (weights[1:], weights[1:] * np.log(distance + 1))]
    assert scores.correlations[:, 0] == pytest.approx(expected)
    assert scores.habits[:, 0, 0] == pytest.approx([1, 1, 2, 0.85])
    assert scores.calibration[:, 0, 0].sum(axis=1).tolist() == [2, 5]
