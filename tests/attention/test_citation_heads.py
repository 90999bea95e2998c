import numpy as np
import pytest
import torch
import transformers

from linklens import LinklensError
from linklens.attention import citation_heads
from linklens.models import resolve
from linklens.studies.models import open_model

SENTENCES = ["The ferry left at dawn.", "Marit kept the ledger.", "Nobody paid."]
CITANCES = ["She kept a ledger of the crossings.", "It left."]


def one_at_a_time(folder, citance):
    """(heads, sentences), from the whole eager map of the paper followed by this citance alone."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder, attn_implementation="eager")
    texts = [*(f" {one}" for one in SENTENCES), citation_heads.LEAD_IN, f" {citance}"]
    parts = [[0], *tokenizer(texts, add_special_tokens=False).input_ids]
    with torch.no_grad():
        maps = model(torch.tensor([[token for part in parts for token in part]]), output_attentions=True).attentions
    from_citance = torch.cat(maps, dim=1)[0, :, -len(parts[-1]) :].mean(dim=1)
    return torch.stack([part.sum(dim=1) for part in from_citance.split(list(map(len, parts)), dim=1)[1:-2]], dim=1)


@pytest.mark.parametrize("family", ["llama", "gpt2", "mistral", "gemma2", "qwen2", "olmo"])
def test_reading_a_paper_once_equals_reading_it_for_each_citance(tiny, family, monkeypatch):
    model = open_model(resolve(tiny(family)), dtype="float32", device="cpu")
    empty = one_at_a_time(tiny(family), "N/A")
    expected = np.stack([one_at_a_time(tiny(family), citance) - empty for citance in CITANCES], axis=1)
    np.testing.assert_allclose(citation_heads.attention_to_sentences(model, (SENTENCES, CITANCES)), expected, atol=1e-5)
    monkeypatch.setattr(citation_heads, "_CITANCE_TOKENS_AT_ONCE", 20)
    np.testing.assert_allclose(citation_heads.attention_to_sentences(model, (SENTENCES, CITANCES)), expected, atol=1e-5)


def test_a_paper_longer_than_the_context_is_read_in_windows(tiny):
    model = open_model(resolve(tiny("gpt2")), dtype="float32", device="cpu")
    found = citation_heads.attention_to_sentences(model, (SENTENCES * 60, CITANCES))
    assert found.shape == (12, 2, 180) and (found != 0).any(axis=0).all()


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_a_model_whose_tokens_mix_outside_attention_is_refused(tiny, dtype):
    mixing, plain = (open_model(resolve(tiny(one)), dtype=dtype, device="cpu") for one in ("falcon_h1", "olmo"))
    with pytest.raises(LinklensError, match=r"'falcon_h1' cannot read a paper once.*mix outside attention"):
        citation_heads.attention_to_sentences(mixing, (SENTENCES, CITANCES))
    assert citation_heads.attention_to_sentences(plain, (SENTENCES, CITANCES)).shape == (12, 2, 3)
    assert {weight.dtype for weight in plain.network.parameters()} == {getattr(torch, dtype)}
