import numpy as np
import pytest
import torch
import transformers

import linklens
from linklens.attention.ablation import OutputSums, SwitchOff, ablated_passes, forward
from linklens.corpora.load import load_corpus
from linklens.head import Head
from linklens.models import resolve
from linklens.studies.causal.ablation import ABLATION_METHOD
from linklens.studies.models import open_model

STORY = load_corpus("samples").passages[0].cut(0, 400, "story")


def test_one_query_head_goes_without_its_group(tiny):
    model = open_model(resolve(tiny()), dtype="float32", device="cpu", with_logits=True)
    ours, _ = forward(model, STORY, SwitchOff([Head(1, 2)], None))
    ids = torch.tensor([model.aligner.encode(STORY).ids])

    def losses_without(columns):
        def erase(_module, inputs):
            inputs[0][:, 1:, columns] = 0

        network = transformers.AutoModelForCausalLM.from_pretrained(tiny(), attn_implementation="eager")
        network.model.layers[1].self_attn.o_proj.register_forward_pre_hook(erase)
        with torch.no_grad():
            return torch.nn.functional.cross_entropy(network(ids).logits[0, :-1], ids[0, 1:], reduction="none").numpy()

    np.testing.assert_allclose(ours[1:], losses_without(slice(16, 24)), atol=1e-3)
    assert np.abs(ours[1:] - losses_without(slice(16, 32))).max() > 0.1  # heads 2 and 3 share their keys


@pytest.mark.parametrize("family", ["llama", "gpt2", "gemma2", "gpt_neox"])
def test_reusing_the_lower_layers_changes_nothing(family, tiny):
    model = open_model(resolve(tiny(family)), dtype="float32", device="cpu", with_logits=True)
    sums = OutputSums()
    intact, _ = forward(model, STORY, sums)
    means, sets = np.stack(sums.layers) / (len(intact) - 1), [[Head(1, 0)], [Head(1, 3), Head(2, 1)]]
    for heads, (losses, links) in zip(sets, list(ablated_passes(model, STORY, sets, means)), strict=True):
        after = OutputSums()
        expected, expected_links = forward(model, STORY, SwitchOff(heads, means), after)
        np.testing.assert_array_equal(losses, expected)
        np.testing.assert_array_equal(links.weights[-4:], expected_links.weights[-4:])
        np.testing.assert_allclose(after.layers[1], sums.layers[1], atol=1e-3)  # the mean stands in for the head
        assert not np.allclose(losses, intact)


def test_the_last_layer_of_a_model_whose_layers_share_keys(cli, tiny, stories):
    ablating = ["ablate", "--model", tiny("gemma3n_text"), "--corpus", stories, "--heads", "3.1", "--mode", "zero"]
    found = cli(*ablating, "--draws", 2, "--sample", 1)
    assert found["effects"][0]["chosen"]["change"] != 0 != found["effects"][0]["random"]["change"]


def test_in_bfloat16_the_loss_comes_from_float32_logits(tiny):
    model = open_model(resolve(tiny()), dtype="bfloat16", device="cpu", with_logits=True)
    head = transformers.AutoModelForCausalLM.from_pretrained(tiny(), dtype=torch.bfloat16).lm_head
    ids = torch.tensor([model.aligner.encode(STORY).ids])
    with torch.no_grad():
        logits = model.network.base_model(ids)[0][0, :-1].double() @ head.weight.double().T
    expected = torch.nn.functional.cross_entropy(logits, ids[0, 1:], reduction="none")
    np.testing.assert_allclose(forward(model, STORY)[0][1:], expected, atol=2e-5)


@pytest.mark.parametrize(("dtype", "is_served"), [("float32", True), ("bfloat16", False)])
def test_an_ablation_with_rounded_logits_is_computed_again(tiny, stories, monkeypatch, dtype, is_served):
    study = linklens.scan_heads(tiny(), stories, dtype=dtype, limit=1)
    with monkeypatch.context() as earlier:
        earlier.setitem(ABLATION_METHOD, dtype, 1)
        earlier.setattr("linklens.attention.model.widen_output_layer", lambda _: None)
        old = study.ablate("0.1", draws=2)
    assert study.ablate("0.1", draws=2).equals(old) is is_served
