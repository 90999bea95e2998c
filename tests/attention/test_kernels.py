import pytest
import torch
import transformers

from linklens.attention import kernels

IDS = torch.arange(3, 83).view(2, 40)


@pytest.mark.parametrize(
    ("family", "onednn"), [("llama", False), ("qwen3", False), ("llama", True), ("gpt2", True), ("bert", True)]
)
def test_quick_kernels_give_the_models_own_output_and_are_taken_back(family, onednn, tiny, monkeypatch):
    monkeypatch.setattr(kernels, "prefers_onednn", lambda: onednn)
    network = transformers.AutoModel.from_pretrained(tiny(family)).eval()

    def lent():
        return [module for module in network.modules() if "forward" in vars(module)]

    with torch.inference_mode():
        expected = network(IDS)[0]
        with pytest.raises(KeyError), kernels.quick_kernels(network):
            assert lent()
            torch.testing.assert_close(network(IDS)[0], expected, atol=2e-4, rtol=0)
            raise KeyError
    assert not lent()


@pytest.mark.parametrize("change", [{"mlp_bias": True}, {"hidden_act": "gelu"}])
def test_a_block_that_computes_something_else_is_left_alone(change, tiny, monkeypatch):
    monkeypatch.setattr(kernels, "prefers_onednn", lambda: False)
    network = transformers.AutoModel.from_config(transformers.AutoConfig.from_pretrained(tiny(), **change))
    with kernels.quick_kernels(network):
        assert not any("forward" in vars(module) for module in network.modules())


@pytest.mark.parametrize(
    ("name", "avx512", "preferred"), [("AMD EPYC", True, True), ("AMD EPYC", False, False), ("Intel Xeon", True, False)]
)
def test_onednn_is_for_amd_with_avx512(name, avx512, preferred, monkeypatch):
    assert {"cpu_name", "architecture"} <= torch.cpu.get_capabilities().keys()
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"cpu_name": name, "avx512_f": avx512})
    assert kernels.prefers_onednn.__wrapped__() is preferred
