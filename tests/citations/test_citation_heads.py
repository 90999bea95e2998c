"""Fitting `fusion-attention`, with made-up attention."""

from dataclasses import replace

import numpy as np
import pytest

from linklens.citations.citation_heads import FusionAttention
from linklens.citations.fusion import Fusion
from linklens.citations.ranker import Parts, Trained, target_mask
from linklens.citations.xts import reciprocal_ranks
from topics import TOPICS

HEADS = 6
# The citances of another topic say nothing about this one's targets.
WORDLESS = [
    replace(one, citances=tuple(replace(a, text=b.text) for a, b in zip(one.citances, other.citances, strict=True)))
    for one, other in zip(TOPICS, [*TOPICS[1:], TOPICS[0]], strict=True)
]


def attention(knowing_head=None):
    """Noise, but for one head that looks at the target."""

    def reader(paper, citances):
        number, topic = next((n, one) for n, one in enumerate(TOPICS) if one.paper is paper)
        assert topic.set != "extra", "the papers that are only trained on are never read"
        shares = np.random.default_rng(number).random((HEADS, len(citances), len(paper.texts))) / 100
        if knowing_head is not None:
            shares[knowing_head] += target_mask(topic) / 10
        return shares

    return Parts(reader=reader)


def mrr_on_the_first(ranker, topics):
    ranker.fit(topics[1:], 0)
    scores = ranker.score(topics[0].paper, topics[0].queries)
    return reciprocal_ranks(scores, target_mask(topics[0]) > 0).mean()


def test_a_head_that_knows_is_found_where_the_words_say_nothing():
    ranker = FusionAttention(attention(knowing_head=4))
    assert mrr_on_the_first(ranker, WORDLESS) == 1 and mrr_on_the_first(Fusion(), WORDLESS) < 0.5
    assert ranker.trained.heads[0] == 4 and sorted(ranker.trained.heads) == list(range(HEADS))


def test_heads_that_know_nothing_add_nothing_and_take_nothing_from_the_words():
    assert mrr_on_the_first(FusionAttention(attention()), WORDLESS) < 0.5
    assert mrr_on_the_first(FusionAttention(attention()), TOPICS) == mrr_on_the_first(Fusion(), TOPICS) > 0.8


def test_fusions_weights_keep_their_proportions_among_the_heads():
    alone, together = Fusion(), FusionAttention(attention(knowing_head=4))
    for ranker in (alone, together):
        ranker.fit(TOPICS, 0)
    plain, mixed = alone.trained.weights, together.trained.weights
    largest = max(plain, key=plain.get)
    share = mixed[largest] / plain[largest]
    assert 0 < share < 1 and {name: mixed[name] for name in plain} == pytest.approx(
        {name: share * weight for name, weight in plain.items()}
    )
    added = {name.removeprefix("attention.") for name in mixed.keys() - plain}
    assert added == {*(f"head_{n}" for n in range(1, HEADS + 1)), "best_4", "log_rank_4"}


def test_what_it_learned_is_all_that_a_new_ranker_needs():
    parts, topic = attention(knowing_head=4), TOPICS[0]
    fitted = FusionAttention(parts)
    fitted.fit(WORDLESS[1:], 0)
    fitted.fit(TOPICS[1:], 0)
    fresh = FusionAttention(parts)
    fresh.fit(TOPICS[1:], 0)
    stored = Trained(dict(fresh.trained.weights), list(fresh.trained.heads))
    ready = FusionAttention(replace(parts, trained=stored))
    assert fitted.needs_fitting and not ready.needs_fitting
    np.testing.assert_allclose(ready.score(topic.paper, topic.queries), fitted.score(topic.paper, topic.queries))
