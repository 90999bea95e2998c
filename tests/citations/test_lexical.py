import math

import pytest

from linklens.citations.lexical import bm25


def test_bm25_by_hand():
    idf = math.log(1 + 2.5 / 1.5)
    expected = idf * 2 * 2.2 / (2 + 1.2 * (0.25 + 0.75 * 3 / 2))
    assert bm25(["moth moth lamp", "lamp rain", "rain"])(["the moth moth"]).tolist() == [
        pytest.approx([expected, 0, 0])
    ]
