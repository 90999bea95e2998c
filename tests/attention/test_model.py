import numpy as np
import pytest
import torch
import transformers

import tiny_models
from helpers import typed
from linklens import LinklensError, settings
from linklens.attention import hardware as hardware_module
from linklens.attention import hook, reduction
from linklens.attention.eager_check import layer_stack
from linklens.attention.hook import LayerAttention
from linklens.coreference.head_scores import hidden_antecedents
from linklens.corpora.load import load_corpus
from linklens.corpora.passage import make_passage
from linklens.head import Head
from linklens.models import ModelRef, resolve
from linklens.store.runs import list_runs
from linklens.studies.models import open_model

STORY = load_corpus("samples").passages[1].cut(0, 700, "story")


# Nested, sharing a start, sharing an end, crossing, and two in one token.
AWKWARD = make_passage(
    "awkward",
    "The friend of her nephew met her at the old mill, and 猫🙂 saw the mill too.",
    {
        0: [(0, 24), (54, 56)],
        1: [(14, 17), (29, 32)],
        2: [(14, 24), (4, 17)],
        3: [(36, 48), (61, 69)],
        4: [(61, 62), (62, 64), (54, 55)],
    },
    where="",
    warnings=[],
)


def scanned(name, passage, revision=None):
    return open_model(resolve(name, revision), dtype="float32", device="cpu").scan(passage)


def assert_equals_eager(links, scores, passage):
    expected = np.maximum(-np.sort(-scores, axis=2)[:, :, : links.weights.shape[2]], 0)
    np.testing.assert_allclose(links.weights, expected, atol=3e-5)
    # Where two different weights differ by less than rounding, either order is right.
    gaps = scores.max(axis=2, keepdims=True) - scores
    clear = ~((gaps > 0) & (gaps < 1e-4 * scores.max(axis=2, keepdims=True))).any(axis=2)
    assert clear.mean() > 0.95
    np.testing.assert_array_equal(links.candidates[:, :, 0][clear], tiny_models.best_candidates(scores, passage)[clear])


@pytest.mark.parametrize("family", tiny_models.FAMILIES)
def test_links_equal_eager_attention(family, tiny, monkeypatch):
    monkeypatch.setitem(reduction._BLOCK_CELLS, "cpu", 1)  # many blocks, as on a long passage
    for passage in (STORY, AWKWARD):
        scores, tokens = tiny_models.eager_scores(tiny(family), passage, encoder=family in tiny_models.ENCODERS)
        links = scanned(tiny(family), passage)
        assert links.tokens.tolist() == [[span[0], span[-1] + 1] for span in tokens]
        assert_equals_eager(links, scores, passage)


def test_links_equal_eager_attention_on_real_weights(hub_model):
    ref = next(run.model for run in list_runs() if run.model.name == settings.SMALL_MODEL)
    hub_model(ref.name, ref.revision)
    scores, _ = tiny_models.eager_scores(ref.name, STORY, revision=ref.revision)
    assert_equals_eager(scanned(ref.name, STORY, ref.revision), scores, STORY)


def test_no_full_map_is_made(tiny, monkeypatch):
    rows, original = [], LayerAttention.weights
    monkeypatch.setattr(
        LayerAttention, "weights", lambda self, at, keys: rows.append(len(at)) or original(self, at, keys)
    )
    links = scanned(tiny(), STORY)
    assert 0 < sum(rows) / 3 <= (links.tokens[:, 1] - links.tokens[:, 0]).sum() < links.length / 2


def test_antecedents_outside_a_window_are_counted(tiny):
    passage = typed(
        "[Ada|a] saw [her|a] way, which was long and wet and cold and dark and steep and slow, but [she|a] came."
    )
    links = scanned(tiny("qwen2"), passage)
    assert links.windows.tolist() == [12, 0, 12]
    assert hidden_antecedents(passage, links).tolist() == [[False, False, True], [False] * 3, [False, False, True]]
    assert (links.weights[:4, 2] == 0).all() and (links.weights[4:8, 2, 0] > 0).all()


@pytest.mark.parametrize("family", ["bloom", "deberta-v2", "t5", "mamba"])
def test_other_architectures_are_refused_by_name(family, tiny):
    with pytest.raises(LinklensError, match=f"'{family}' is not supported"):
        scanned(tiny(family), STORY)


def test_a_checkpoint_with_missing_weights_is_refused(tmp_path):
    tiny_models.save("llama", tmp_path)
    config = tmp_path / "config.json"
    config.write_text(config.read_text().replace('"num_hidden_layers": 3', '"num_hidden_layers": 4'))
    with pytest.raises(LinklensError, match="lacks 9 weights"):
        open_model(ModelRef(str(tmp_path), "sha256-0"), device="cpu").load()


@pytest.mark.parametrize(
    ("family", "change"), [("llama", {"is_causal": False}), ("gemma3_text", {"use_bidirectional_attention": True})]
)
def test_a_decoder_that_sees_both_ways_is_read_as_an_encoder(family, change, tmp_path):
    folder = tiny_models.save(family, tmp_path, **change)
    assert open_model(resolve(folder), device="cpu").reading == ("bidirectional",)
    assert_equals_eager(scanned(folder, STORY), tiny_models.eager_scores(folder, STORY, encoder=True)[0], STORY)


@pytest.mark.parametrize("family", ["llama", "qwen2"])
def test_the_way_that_grouped_queries_take_on_cuda_gives_the_same_links(family, tiny, monkeypatch):
    kernel, heads = torch.nn.functional.scaled_dot_product_attention, set()

    def watched(query, key, *rest, **options):
        heads.add((query.shape[1], key.shape[1], options.get("enable_gqa")))
        return kernel(query, key, *rest, **options)

    expected = tiny_models.eager_scores(tiny(family), STORY)[0]
    monkeypatch.setattr(hook, "_falls_to_full_maps", lambda *_: True)
    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", watched)
    assert_equals_eager(scanned(tiny(family), STORY), expected, STORY)
    assert heads == {(4, 4, None)}


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_bfloat16_is_the_default_only_for_its_own_checkpoints_on_its_own_hardware(dtype, tmp_path, monkeypatch):
    ref = resolve(tiny_models.save("llama", tmp_path, dtype=dtype))
    for hardware in (True, False):
        monkeypatch.setattr(hardware_module, "has_bfloat16", lambda _, hardware=hardware: hardware)
        assert (open_model(ref).dtype == "bfloat16") is (hardware and dtype == "bfloat16")


def test_the_check_against_eager_attention_leaves_the_weights_as_they_were(tmp_path):
    folder = tiny_models.save("olmo", tmp_path, initializer_range=1.0)
    checked = open_model(resolve(folder), dtype="bfloat16", device="cpu").network
    plain = transformers.AutoModel.from_pretrained(folder, dtype=torch.bfloat16)
    torch.testing.assert_close(checked.state_dict(), plain.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("name", "encoder"), [("EleutherAI/pythia-160m", False), ("answerdotai/ModernBERT-base", True)]
)
def test_real_models_that_rounding_upsets(name, encoder, hub_model, monkeypatch):
    hub_model(name, None)
    monkeypatch.setattr(hardware_module, "has_bfloat16", lambda _: True)
    passage, ref = STORY.cut(0, 300, "story"), resolve(name)
    expected = tiny_models.best_candidates(tiny_models.eager_scores(name, passage, encoder=encoder)[0], passage)
    assert (open_model(ref, device="cpu").scan(passage).candidates[:, :, 0] == expected).mean() > 0.99
    open_model(ref, dtype="bfloat16", device="cpu").load()  # is not refused


@pytest.mark.parametrize(
    "message", ["CUDA out of memory.", "can't allocate memory: you tried", "not enough memory: you tried to allocate"]
)
def test_running_out_of_memory_gets_advice_on_every_system(message):
    with pytest.raises(LinklensError, match="Out of memory while scanning"), hardware_module.memory_advice("scanning"):
        raise RuntimeError(f"DefaultCPUAllocator: {message}")


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16"])
def test_half_the_size_is_advised_only_in_float32(dtype, tiny, monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(reduction.LinkRecorder, "before", exhausted)
    with pytest.raises(LinklensError, match="Out of memory") as refusal:
        open_model(resolve(tiny()), dtype=dtype, device="cpu").scan(STORY)
    assert ("--dtype bfloat16" in str(refusal.value)) is (dtype == "float32")


@pytest.mark.parametrize("family", ["llama", "gpt2", "gemma2", "bert"])
def test_a_few_heads_give_the_links_of_a_whole_scan_and_no_later_layer_runs(family, tiny):
    model = open_model(resolve(tiny(family)), dtype="float32", device="cpu")
    heads = [Head(1, 3), Head(0, 1), Head(1, 0)]
    whole = model.scan(STORY)
    ran = []
    layer_stack(model.network, model.shape[0])[2].register_forward_pre_hook(lambda *_: ran.append(True))
    few, expected = model.scan_heads(STORY, heads), whole.take(whole.rows(heads))
    np.testing.assert_array_equal(few.candidates, expected.candidates)
    np.testing.assert_allclose(few.weights, expected.weights, atol=1e-6)
    assert not ran
