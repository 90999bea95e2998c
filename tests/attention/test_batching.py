from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiny_models
from linklens.attention import batching, reduction
from linklens.attention.model import Model
from linklens.corpora.load import load_corpus
from linklens.models import resolve
from linklens.studies.models import open_model

STORY = load_corpus("samples").passages[0]
SENTENCES = [STORY.cut(start, end, str(start)) for start, end in pairwise(STORY.sentence_starts[:50])]
SENTENCES = [sentence for sentence in SENTENCES if sentence.mentions]


@given(st.lists(st.integers(1, 400), max_size=200), st.booleans())
def test_every_input_is_in_one_batch_of_bounded_size(lengths, may_pad):
    found = list(batching.batches(lengths, may_pad=may_pad))
    assert sorted(n for batch in found for n in batch) == list(range(len(lengths)))
    for sizes in ([lengths[n] for n in batch] for batch in found if len(batch) > 1):
        assert len(sizes) * max(sizes) <= batching.BATCH_TOKENS and max(sizes) <= batching.SHORT_TOKENS
        assert may_pad or min(sizes) == max(sizes)


@pytest.mark.parametrize("family", tiny_models.FAMILIES)
@pytest.mark.parametrize("cells", [1, 1 << 20])
def test_a_passage_has_the_same_links_in_a_batch_as_alone(family, cells, tiny, monkeypatch):
    monkeypatch.setitem(reduction._BLOCK_CELLS, "cpu", cells)
    model = open_model(resolve(tiny(family)), dtype="float32", device="cpu")
    sizes, original = [], Model._scan_batch
    monkeypatch.setattr(Model, "_scan_batch", lambda self, some: sizes.append(len(some)) or original(self, some))
    together = list(model.scan_all(SENTENCES))
    assert max(sizes) > 1 and sorted(one.id for one, _ in together) == sorted(one.id for one in SENTENCES)
    for passage, links in together:
        alone = model.scan(passage)
        for name in ("heads", "tokens", "windows", "length"):
            np.testing.assert_array_equal(getattr(links, name), getattr(alone, name), err_msg=name)
        np.testing.assert_array_equal(links.candidates[:, :, 0], alone.candidates[:, :, 0])
        np.testing.assert_allclose(links.weights, alone.weights, atol=3e-5)
        np.testing.assert_allclose(links.mention_share, alone.mention_share, atol=1e-3)


def test_lower_precision_is_never_batched(tiny, monkeypatch):
    sizes = []
    monkeypatch.setattr(Model, "_scan_batch", lambda _self, some: sizes.append(len(some)) or some)
    list(open_model(resolve(tiny()), dtype="bfloat16", device="cpu").scan_all(SENTENCES))
    assert sizes == [1] * len(SENTENCES)
