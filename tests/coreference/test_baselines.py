import pytest

from helpers import typed
from linklens.coreference import baselines
from linklens.corpora.load import load_corpus
from linklens.corpora.prepare import select
from linklens.reports.heads import baseline_report


def test_baselines_by_hand():
    passage = typed(
        "[Mrs. Hale|h] saw [the old dog|d]. [[Her|h] son|s] fed [THE DOG|d], and [he|s] told [me|m] about [it|d]."
    )
    assert passage.strings[2:4] == ["Her", "Her son"]
    assert baselines.rules(passage).tolist() == [-1, -1, 0, -1, 1, 3, -1, -1]
    assert baselines.nearest(passage).tolist() == [-1, 0, 1, 1, 2, 4, 5, 6]
    drawn = baselines.random(passage)
    assert drawn[0] == -1 and (passage.spans[drawn[1:], 0] < passage.spans[1:, 0]).all()


@pytest.mark.parametrize(
    ("name", "passages", "anaphors", "nearest"),
    [("bookcoref-predicted", 129, 19314, (0.455, 0.575)), ("litbank", 99, 21001, (0.395, 0.570))],
)
def test_the_real_corpora(corpora, name, passages, anaphors, nearest):
    report = baseline_report(select(load_corpus(name)).passages)
    scores = report["baselines"]["nearest"]
    assert (report["passages"], report["anaphors"]) == (passages, anaphors)
    assert (scores["link_f1"], scores["conll_f1"]) == pytest.approx(nearest, abs=0.001)
