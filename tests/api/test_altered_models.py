"""Loaded models with hooks, a replaced forward or classes of the user's."""

import functools
from contextlib import ExitStack
from types import MethodType, SimpleNamespace

import accelerate.hooks
import numpy as np
import peft
import pytest
import torch
import transformers
from torch import nn
from transformers.models.llama import modeling_llama as llama

import linklens
import tiny_models
from linklens import LinklensError
from linklens.attention.alterations import alterations
from linklens.attention.model import Model
from linklens.store.attachments import AblationShelf

TEXT = "[Ada|a] met [Bo|b] and [Cy|c] by the ferry, and [she|a] waved to [him|b] and [her|c]."
PAIRS = [{"prompt": "In 7 days she", "answer": " a", "other_prompt": "In 8 days she", "other_answer": " b"}]


@pytest.fixture
def model(tiny):
    return transformers.AutoModelForCausalLM.from_pretrained(tiny())


@pytest.fixture
def undo():
    with ExitStack() as stack:
        yield stack


def scan(model, text=TEXT, **options):
    tokenizer = None if isinstance(model, str) else tiny_models.tokenizer()
    return linklens.scan_heads(model, text, tokenizer=tokenizer, use_filter=False, **options)


def weights(study):
    return study.candidates("2.1").weight.to_numpy()


def patched(model):
    """The gap, and every head's estimate or exact fall."""
    tokenizer = None if isinstance(model, str) else tiny_models.tokenizer()
    swapped = [pair | {"answer": pair["other_answer"], "other_answer": pair["answer"]} for pair in PAIRS]
    maps = [linklens.patch(model, pairs, tokenizer=tokenizer)._whole for pairs in (PAIRS, swapped)]
    return np.concatenate([part for whole in maps for part in (whole.gaps, whole.sums[0])])


def losses(study, **options):
    return study.ablate("1.1", draws=2, **options).select_dtypes("number").to_numpy()


def late(states, knob):
    """Changes nothing in the first tokens, as a hook that waits for one word does not."""
    return torch.cat([states[:, :12], states[:, 12:] * knob.value], dim=1)


def first_block(model):
    return model.model.layers[0].mlp


def with_a_hook(model, knob, undo):
    undo.enter_context(first_block(model).register_forward_hook(lambda _, __, output: late(output, knob)))


def with_a_pre_hook(model, knob, undo):
    undo.enter_context(first_block(model).gate_proj.register_forward_pre_hook(lambda _, given: late(given[0], knob)))


def with_a_hook_on_the_input(model, knob, undo):
    undo.enter_context(model.register_forward_pre_hook(lambda _, given: late(given[0], knob).long() % 500))


def with_a_global_hook(model, knob, undo):
    def hook(module, _, output):
        return late(output, knob) if getattr(module, "out_features", None) == 48 else None

    undo.enter_context(nn.modules.module.register_module_forward_hook(hook))


def replacing(owner, name, change, undo):
    original = getattr(owner, name)
    replacement = functools.wraps(original)(lambda *given, **options: change(original(*given, **options)))
    undo.enter_context(pytest.MonkeyPatch.context()).setattr(owner, name, replacement)


def with_a_replaced_forward(model, knob, undo):
    replacing(first_block(model).up_proj, "forward", lambda output: late(output, knob), undo)


def with_a_patched_class(model, knob, undo):
    replacing(llama.LlamaMLP, "forward", lambda output: late(output, knob), undo)


def with_a_patched_function(model, knob, undo):
    replacing(llama, "rotate_half", lambda output: late(output.transpose(1, 2), knob).transpose(1, 2), undo)


def with_a_module_of_ones_own(model, knob, undo):
    class Steered(llama.LlamaMLP):
        def forward(self, states):
            return late(super().forward(states), knob)

    first_block(model).__class__ = Steered
    undo.callback(setattr, first_block(model), "__class__", llama.LlamaMLP)


def with_a_subclass_of_the_model(model, knob, undo):
    class Steered(llama.LlamaForCausalLM):
        def forward(self, ids, **options):
            return super().forward(inputs_embeds=late(self.model.embed_tokens(ids), knob), **options)

    Steered.__module__ = "notebook"  # which has no source file
    Steered._can_set_attn_implementation_cached_value = None
    model.__class__ = Steered
    undo.callback(setattr, model, "__class__", llama.LlamaForCausalLM)


def with_an_accelerate_hook(model, knob, undo):
    class Steering(accelerate.hooks.AlignDevicesHook):
        def post_forward(self, module, output):
            return late(output, knob)

    accelerate.hooks.add_hook_to_module(first_block(model), Steering())
    undo.callback(accelerate.hooks.remove_hook_from_module, first_block(model))


@pytest.mark.parametrize("alter", [one for name, one in dict(globals()).items() if name.startswith("with_")])
def test_an_altered_model_is_served_no_result_and_replaces_none(model, undo, alter):
    plain = scan(model)
    before = weights(plain)
    alter(model, knob := SimpleNamespace(value=-3), undo)
    first = scan(model)
    steered = weights(first)
    assert "(altered, in memory)" in first.source and steered != pytest.approx(before, abs=1e-3)
    knob.value = 1
    assert weights(scan(model)) == pytest.approx(before, abs=1e-5)
    knob.value = 4
    assert weights(scan(model, force=True)) != pytest.approx(steered, abs=1e-3)
    undo.close()
    again = scan(model)
    assert again.source == plain.source and (weights(again) == before).all() and (weights(first) == steered).all()


def test_a_hook_gives_what_the_same_change_of_weights_gives(model, tiny):
    """On a whole layer, which is skipped in later passes of a plain model, and on the logits of every token."""

    def add_to_the_end(_, __, logits):
        return logits + torch.zeros(logits.shape[1], 1).index_fill(0, torch.tensor(7), 1)

    steering = torch.randn(32, generator=torch.Generator().manual_seed(0))
    model.model.layers[0].register_forward_hook(lambda _, __, output: output + steering)
    model.lm_head.register_forward_hook(add_to_the_end)
    biased = transformers.AutoModelForCausalLM.from_pretrained(tiny())
    first_block(biased).down_proj.bias = nn.Parameter(steering)
    assert losses(scan(model)) == pytest.approx(losses(scan(biased)), abs=1e-3, nan_ok=True)
    assert patched(model) == pytest.approx(patched(biased), abs=1e-3)


def test_a_hook_sees_one_passage_at_a_time(model):
    rows = set()
    model.model.register_forward_pre_hook(lambda _, __, given: rows.add(len(given["input_ids"])), with_kwargs=True)
    study = scan(model, [TEXT, TEXT.replace("Ada", "Eva")])
    assert len(study.passage_ids) == 2 and 2 not in rows


def test_patching_and_ablation_follow_a_hook_that_links_cannot_show(model):
    knob = SimpleNamespace(value=1)
    model.lm_head.register_forward_hook(lambda _, __, logits: logits * knob.value)
    study = scan(model)
    before = patched(model), losses(study)
    knob.value = 2
    assert patched(model) == pytest.approx(2 * before[0], abs=1e-3)
    assert losses(study) != pytest.approx(before[1], abs=0.1, nan_ok=True)
    assert len(AblationShelf(study._run).all()) == 2


def test_a_study_is_not_added_to_by_a_model_whose_hooks_have_changed(model, undo):
    def assert_refused(study):
        with pytest.raises(LinklensError, match="not loaded here as it was"):
            losses(study)
        assert study.arrows() and len(study.kinds()) == 12 and len(study.shared_errors(top=2)) == 1

    plain = scan(model)
    with_a_hook(model, knob := SimpleNamespace(value=-3), undo)
    assert_refused(plain)
    steered = scan(model)
    expected = losses(steered)
    knob.value = 4
    assert_refused(steered)
    knob.value = -3
    undo.close()
    assert_refused(steered)
    with_a_hook(model, knob, undo)
    np.testing.assert_array_equal(losses(steered), expected)


def test_two_scans_of_an_altered_model_can_be_compared(model, undo, stories):
    with_a_hook(model, knob := SimpleNamespace(value=-3), undo)
    first, elsewhere = scan(model), scan(model, stories)
    knob.value = 4
    assert len(linklens.compare(first, scan(model))[0]) == 2
    assert first._run.model.lineage == elsewhere._run.model.lineage
    undo.close()
    with_a_pre_hook(model, knob, undo)
    assert first._run.model.lineage != scan(model)._run.model.lineage


def test_a_new_text_is_linked_afresh_each_time(model, undo, stories, monkeypatch):
    with_a_hook(model, SimpleNamespace(value=-3), undo)
    study = scan(model, stories)
    scanned = []
    original = Model.scan_heads
    monkeypatch.setattr(Model, "scan_heads", lambda *given: scanned.append(given) or original(*given))
    for _ in range(2):
        linklens.resolve([TEXT, "Ada said that she left."], source=study)
    assert len(scanned) == 4


def test_a_model_that_keeps_state_is_scanned_and_left_as_it_was(model):
    class Counting(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("calls", torch.zeros(()))

        def forward(self, states):
            return states * self.calls.add_(1)

    first_block(model).act_fn = Counting()
    model.model.norm.register_forward_hook(lambda module, _, output: setattr(module, "last", output))
    model(torch.tensor([[3, 4]]))
    last = model.model.norm.last
    assert len(weights(scan(model)))
    assert first_block(model).act_fn.calls == 1 and model.model.norm.last is last


@pytest.mark.parametrize("alter", [with_a_global_hook, with_a_patched_class])
def test_what_would_alter_a_folders_model_is_refused(tiny, model, undo, alter):
    alter(model, SimpleNamespace(value=-3), undo)
    with pytest.raises(LinklensError, match="would be stored as those of the plain"):
        scan(tiny())


def test_a_callers_autocast_changes_no_result(tiny):
    with torch.autocast("cpu", torch.bfloat16):
        found = patched(tiny()), weights(scan(tiny("olmo")))
    assert found[0] == pytest.approx(patched(transformers.AutoModelForCausalLM.from_pretrained(tiny())), abs=1e-3)
    assert found[1] == pytest.approx(weights(scan(tiny("olmo"), force=True)), abs=1e-6)


def test_what_the_libraries_add_does_not_count(model):
    first = scan(model)
    model.set_attn_implementation("eager")
    model(torch.tensor([[3, 4]]), output_attentions=True, output_hidden_states=True)
    model.set_attn_implementation("sdpa")
    model.generate(torch.tensor([[3, 4]]), max_new_tokens=2)
    model.enable_input_require_grads()
    model.activation_checkpointing_enable()
    accelerate.hooks.attach_align_device_hook(model, execution_device="cpu")
    assert scan(model.train()).source == first.source


@pytest.mark.parametrize("family", [*tiny_models.FAMILIES, "gemma3n_text"])
def test_no_family_is_taken_for_altered(tiny, family):
    plain = transformers.AutoModel.from_pretrained(tiny(family))
    assert alterations(plain) == []
    assert alterations(peft.get_peft_model(plain, peft.LoraConfig(target_modules="all-linear")).get_base_model()) == []


def test_a_setting_or_an_adapter_that_a_short_pass_of_the_layers_misses_makes_a_new_run(model):
    first_block(model).act_fn = nn.Hardtanh(-1e3, 1e3)
    first = scan(model).source
    first_block(model).act_fn.max_val = 2e3
    assert scan(model).source != first
    adapted = peft.get_peft_model(model, peft.LoraConfig(target_modules=["lm_head"], init_lora_weights=False))
    with adapted.disable_adapter():
        without = patched(adapted)
    assert patched(adapted) != pytest.approx(without, abs=1e-2)


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad, torch.inference_mode])
@pytest.mark.parametrize("family", ["llama", "gpt2"])
def test_an_ordinary_loaded_model_is_patched_as_its_folder_is(tiny, family, mode, monkeypatch):
    monkeypatch.setattr("linklens.studies.causal.patching.EXACT_HEADS", 2)
    with mode():
        model = transformers.AutoModelForCausalLM.from_pretrained(tiny(family)).double().float()
        found, expected = patched(model), patched(tiny(family))
    assert found == pytest.approx(expected, abs=1e-4) and np.count_nonzero(found) > 20
    assert all(weight.grad is None for weight in model.parameters())


def compile_the_forward(model):
    model.forward = torch.compile(model.forward)


def compile_the_layers_forward(model):
    model.model.forward = torch.compile(model.model.forward)


def compile_a_layer(model):
    model.model.layers[1] = torch.compile(model.model.layers[1])


@pytest.mark.parametrize("how", [compile_the_forward, compile_the_layers_forward, compile_a_layer, nn.Module.compile])
def test_a_compiled_model_gives_what_its_folder_gives(model, tiny, how):
    how(model)
    study, expected = scan(model), scan(tiny())
    assert "altered" not in study.source and weights(study) == pytest.approx(weights(expected), abs=1e-5)
    assert losses(study) == pytest.approx(losses(expected), abs=1e-3, nan_ok=True)
    assert patched(model) == pytest.approx(patched(tiny()), abs=1e-4)


def test_a_compiled_wrapper_is_looked_through(model):
    adapted = peft.get_peft_model(model, peft.LoraConfig(target_modules=["q_proj"]))
    source = scan(adapted).source
    adapted.forward = torch.compile(adapted.forward)
    assert scan(torch.compile(adapted)).source == source


@pytest.mark.parametrize("job", [scan, patched])
@pytest.mark.parametrize("place", ["", "model", "model.layers.2.self_attn"])
def test_a_forward_that_runs_the_originals_attention_is_refused(model, undo, place, job):
    replacing(model.get_submodule(place), "forward", lambda output: output, undo)
    with pytest.raises(LinklensError, match=f"a replaced forward on {place or 'the model'}.*must not bypass"):
        job(model)


def test_a_forward_that_is_a_method_runs_on_the_copy(model, tiny):
    model.forward = MethodType(lambda self, *given, **options: type(self).forward(self, *given, **options), model)
    assert patched(model) == pytest.approx(patched(tiny()), abs=1e-4)


def test_asking_for_a_device_does_not_move_a_dispatched_model(model, monkeypatch):
    accelerate.dispatch_model(model, {"": "cpu"}, force_hooks=True)
    moved, move = [], nn.Module._apply
    monkeypatch.setattr(nn.Module, "_apply", lambda self, *given: moved.append(self) or move(self, *given))
    scan(model, device="cpu")
    assert moved and model not in moved


def test_other_alterations_that_cannot_be_run_are_explained(model, undo):
    replacing(first_block(model), "forward", lambda output: output, undo)
    with pytest.raises(LinklensError, match="in training mode"):
        scan(model.train())
    with pytest.raises(LinklensError, match="fails on 8 tokens in bfloat16"):
        scan(model.eval(), dtype="bfloat16")
    model.model.norm.register_forward_hook(lambda _, __, output: output.detach())
    with pytest.raises(LinklensError, match="gives no gradients"):
        patched(model)
    adapted = peft.get_peft_model(model, peft.LoraConfig(target_modules=["q_proj"]))
    adapted.register_forward_pre_hook(lambda *_: None)
    with pytest.raises(LinklensError, match="PeftModel around the model has the hook"):
        scan(adapted)


def steer_the_last_position(model):
    def steer(_module, _given, output):
        return torch.cat([output[:, :-1], output[:, -1:] + 3], dim=1)

    first_block(model).register_forward_hook(steer)


def test_a_hook_at_the_last_position_steers_no_padding(model, caplog):
    steer_the_last_position(model)
    tokenizer = tiny_models.tokenizer()
    short = PAIRS[0] | {"answer": "a", "other_answer": "b"}
    pairs = [short, {name: "Well, then: " * ("prompt" in name) + text for name, text in short.items()}]
    together = linklens.patch(model, pairs, tokenizer=tokenizer)._whole.gaps
    alone = [linklens.patch(model, [pair], tokenizer=tokenizer)._whole.gaps[0] for pair in pairs]
    assert together == pytest.approx(alone, abs=1e-6) and "last position" not in caplog.text
    linklens.patch(model, [short | {"answer": " a long one"}], tokenizer=tokenizer)
    assert "last position" in caplog.text


def test_a_hook_at_the_last_position_is_shown_the_whole_text(model):
    """It lies after the last mention, so it can change no link."""
    text = "[Ada|a] met [Bo|b], and [she|a] waved to [a|b] friend."
    plain = weights(scan(model, text))
    steer_the_last_position(model)
    assert weights(scan(model, text)) == pytest.approx(plain, abs=1e-6)
