import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scorch import scores as scorch

from helpers import typed
from linklens.coreference import metrics


def counts_of(key, response):
    return np.array([0, 0, 0, *metrics.cluster_counts(np.array(key), np.array(response))], dtype=float)


def test_the_worked_example_of_the_reference_scorer():
    # Key {a b c} {d e f g}; response {a b} {c d} {f g h i}.
    counts = counts_of([0, 0, 0, 1, 1, 1, 1, -1, -1], [0, 0, 1, 1, -1, 2, 2, 2, 2])
    assert metrics.precision_recall(counts, "muc") == pytest.approx((0.4, 0.4))
    assert metrics.precision_recall(counts, "b3") == pytest.approx((0.5, 35 / 84))
    assert metrics.precision_recall(counts, "ceafe") == pytest.approx((1.3 / 3, 0.65))


@given(st.lists(st.tuples(st.integers(-1, 4), st.integers(-1, 5)), max_size=30), st.booleans())
def test_agrees_with_scorch(pairs, sparse):
    key, response = zip((0, 0), (0, 0), *pairs, strict=True)
    as_sets = [
        [{n for n, e in enumerate(side) if e == entity} for entity in set(side) - {-1}] for side in (key, response)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(metrics, "_DENSE_CELLS", 0 if sparse else 1000)
        counts = counts_of(key, response)
    for name, theirs in (("muc", scorch.muc), ("b3", scorch.b_cubed), ("ceafe", scorch.ceaf_e)):
        recall, precision, f1 = theirs(*as_sets)
        assert (*metrics.precision_recall(counts, name), metrics.f1(counts, name)) == pytest.approx(
            (precision, recall, f1)
        )


def test_only_anaphors_link_and_a_missing_link_costs_recall_alone():
    passage = typed("[Ada|a] met [Bo|b]; [she|a] hugged [him|b] and [her|a] dog.")
    counts = metrics.link_counts(passage, np.array([[-1, 0, 0, 2, -1]]))[:, 0]
    assert counts[:3].tolist() == [1, 2, 3]
    assert metrics.f1(counts, "link") == pytest.approx(0.4)
    assert metrics.closure(np.array([[-1, -1, 0, 2, 3, 1]])).tolist() == [[0, 1, 0, 0, 0, 1]]
