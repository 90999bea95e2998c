import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from kernels import LayerRepository

import linklens
import tiny_models
from linklens import LinklensError
from linklens.citations.encoder import Encoder
from linklens.models import resolve
from linklens.studies.models import open_model

PAIR = {"prompt": "A 1", "answer": " a", "other_prompt": "A 2", "other_answer": " b"}


@pytest.fixture
def fetched(monkeypatch):
    """Transformers takes the device for a GPU. The kernels that it then asks for are listed, and are out of reach."""
    asked = []

    def offline(kernel, *_, **__):
        asked.append(kernel)
        raise OSError("The hub cannot be reached.")

    monkeypatch.delenv("USE_HUB_KERNELS", raising=False)
    monkeypatch.setattr("transformers.integrations.hub_kernels.get_device_type", lambda *_: "cuda")
    monkeypatch.setattr("transformers.integrations.hub_kernels.get_kernel_hub", offline)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (9, 0))
    monkeypatch.setattr(LayerRepository, "load", offline)
    return asked


def configured(folder, copy, **changes):
    path = Path(shutil.copytree(folder, copy), "config.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    return str(copy)


def test_left_to_itself_transformers_fetches_kernels_for_a_gpu(tiny, fetched):
    with pytest.raises(OSError, match="cannot be reached"):
        transformers.AutoModel.from_pretrained(tiny("qwen2"))


@pytest.mark.parametrize(
    "changes", [{}, {"attn_implementation": "kernels-community/flash-attn2"}, {"experts_implementation": "sonicmoe"}]
)
def test_on_a_gpu_models_load_offline_and_fetch_no_kernel(tiny, stories, tmp_path, fetched, changes):
    folder = configured(tiny("qwen2"), tmp_path / "model", **changes)
    assert len(linklens.scan_heads(folder, stories, limit=1).heads()) == 12
    assert linklens.patch(folder, PAIR).finding()
    assert np.isfinite(Encoder(resolve(folder)).token_states(["A ferry."])[0]).all()
    assert fetched == []


@pytest.mark.parametrize("method", ["eetq", "nvfp4"])
def test_a_quantisation_that_runs_only_on_hub_kernels_is_refused(tiny, tmp_path, method):
    folder = configured(tiny("qwen2"), tmp_path / "model", quantization_config={"quant_method": method})
    with pytest.raises(LinklensError, match=f"'{method}' is not supported, because it runs code from the hub"):
        open_model(resolve(folder))


def test_a_family_that_fetches_a_kernel_as_it_is_built_is_refused(tmp_path):
    transformers.YosoConfig().save_pretrained(tmp_path)
    with pytest.raises(LinklensError, match="'yoso' is not supported, because it runs code from the hub"):
        open_model(resolve(str(tmp_path)))


def test_fp8_weights_are_unpacked_on_a_gpu_too(tmp_path, fetched, monkeypatch):
    folder = tiny_models.save("qwen2", tmp_path, quantization_config={"quant_method": "fp8"})
    # It is this check that has them unpacked where there is no GPU.
    quantiser = "transformers.quantizers.quantizer_finegrained_fp8.FineGrainedFP8HfQuantizer"
    monkeypatch.setattr(f"{quantiser}.validate_environment", lambda *_, **__: None)
    network = open_model(resolve(folder), dtype="float32", device="cpu").network
    assert type(network.layers[0].mlp.up_proj) is torch.nn.Linear and fetched == []


def test_a_loaded_models_kernels_are_left_on_it_and_not_run(tiny, fetched, monkeypatch):
    def load(repository):
        fetched.append(repository)
        raise FileNotFoundError

    def load_norm(repository):
        if "Norm" not in repository.layer_name:
            return load(repository)

        def forward(self, hidden_states):
            pytest.fail("ran a kernel from the hub")

        forward.__qualname__ = f"{repository.layer_name}.forward"
        return type(repository.layer_name, (torch.nn.Module,), {"forward": forward})

    monkeypatch.setattr("kernels._internals.layer.layer._CACHED_LAYER", {})
    monkeypatch.setattr(LayerRepository, "load", load_norm)
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny("qwen2")).train()
    kernel = vars(model.model.norm)["forward"]
    fetched.clear()
    found = linklens.patch(model, PAIR, tokenizer=tiny_models.tokenizer())._whole
    assert found.sums == pytest.approx(linklens.patch(tiny("qwen2"), PAIR)._whole.sums, abs=1e-4)
    assert fetched == [] and not found.meta.model.ref.is_altered and vars(model.model.norm)["forward"] is kernel
