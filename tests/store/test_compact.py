import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import made_up_links
from linklens.errors import DamagedFileError
from linklens.store.compact import LEVEL_WEIGHTS, pack_first_choices, weight_levels
from linklens.store.links import Detail, pack_links, read_links
from linklens.store.schema import LinksMeta


@given(st.floats(2.2e-5, 1))
def test_a_coarse_weight_is_within_19_percent_and_stays_put(weight):
    coarse = LEVEL_WEIGHTS[weight_levels(np.float32([weight]))]
    assert coarse[0] == pytest.approx(weight, rel=0.19)
    assert LEVEL_WEIGHTS[weight_levels(coarse)] == coarse


def test_levels_by_hand():
    assert weight_levels(np.float32([1, 0.8, 0.6, 0.26, 1e-9, 0])).tolist() == [0, 0, 1, 3, 31, 31]


@pytest.mark.parametrize("mentions", [1, 200, 700])
@pytest.mark.parametrize("coarse", [True, False])
def test_first_choices_are_kept_exactly_however_far_back(mentions, coarse):
    generator = np.random.default_rng(0)
    choices = generator.integers(-1, np.arange(mentions), size=(3, mentions))
    links = made_up_links(choices, generator.uniform(0.001, 1, choices.shape))
    stored = read_links(pack_links(LinksMeta(), pack_first_choices(links, coarse=coarse)), "made up")
    assert stored.detail == (Detail.COARSE if coarse else Detail.FIRST_CHOICES)
    np.testing.assert_array_equal(stored.links.candidates, links.candidates)
    np.testing.assert_allclose(stored.links.weights, links.weights, rtol=0.19 if coarse else 1e-4)


@pytest.mark.parametrize("change", [{"back": np.uint8([[0, 2]])}, {"levels": np.uint8([[0, 99]])}])
def test_first_choices_that_make_no_sense_are_damage(change):
    arrays = pack_first_choices(made_up_links([[-1, 0]], [[0, 1]]), coarse=True)
    with pytest.raises(DamagedFileError, match="made up is damaged"):
        read_links(pack_links(LinksMeta(), arrays | change), "made up")
