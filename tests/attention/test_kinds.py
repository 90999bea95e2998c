import numpy as np
import pytest
import torch
import transformers

import linklens
from linklens.attention.kinds import kind_scores, repeated_sequences
from linklens.models import resolve
from linklens.studies.models import open_model


@pytest.mark.parametrize("family", ["llama", "gpt2", "bert"])
def test_kinds_equal_those_read_from_eager_attention(tiny, family):
    model = open_model(resolve(tiny(family)), dtype="float32", device="cpu")
    ids, eager = (
        repeated_sequences(model),
        transformers.AutoModel.from_pretrained(tiny(family), attn_implementation="eager"),
    )
    assert all(one[1:51] == one[51:101] and len(set(one[1:51])) == 50 for one in ids)
    with torch.no_grad():
        maps = torch.cat(eager(torch.tensor(ids), output_attentions=True).attentions, dim=1).numpy()
    rows = np.arange(51, 101)
    expected = [maps[:, :, rows, rows - back].mean(axis=(0, 2)) for back in (50, 49, 1)]
    np.testing.assert_allclose(kind_scores(model), expected, atol=1e-5)


def test_the_headline_says_when_leaders_match_strings(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert "string matchers" in linklens.scan_heads("openai-community/gpt2", "litbank").finding()
