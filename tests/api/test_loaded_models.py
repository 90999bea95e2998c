import copy

import pandas as pd
import peft
import pytest
import torch
import transformers

import linklens
from linklens import LinklensError
from linklens.attention.reduction import LinkRecorder
from linklens.corpora.formats import jsonl
from linklens.corpora.load import load_corpus


def load(folder, **options):
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, **options)
    return model, transformers.AutoTokenizer.from_pretrained(folder)


def with_lora(model):
    torch.manual_seed(0)
    targets = ["q_proj", "k_proj", "gate_proj"]
    return peft.get_peft_model(
        model, peft.LoraConfig(r=2, target_modules=targets, init_lora_weights=False, lora_dropout=0.5)
    )


def weights(study):
    return study.links("2.1").weight.tolist()


def state(model, tokenizer):
    modules = [
        (name, type(one), one.training, set(vars(one)), len(one._forward_hooks), len(one._forward_pre_hooks))
        for name, one in model.named_modules()
    ]
    tensors = [
        (one.dtype, one.data_ptr(), one.requires_grad, one.grad is None, one.float().sum().item())
        for one in (*model.parameters(), *model.buffers())
    ]
    rest = tokenizer.backend_tokenizer.to_str(), torch.get_rng_state().tolist(), torch.is_grad_enabled()
    return modules, tensors, copy.deepcopy(vars(model.config)), rest


@pytest.mark.parametrize("family", ["llama", "gpt2", "olmo"])
def test_a_loaded_model_gives_what_its_folder_gives(tiny, stories, family):
    model, tokenizer = load(tiny(family))
    for given in (model.train(), model.base_model):
        study = linklens.scan_heads(given, stories, tokenizer=tokenizer)
        assert weights(study) == pytest.approx(weights(linklens.scan_heads(tiny(family), stories)), abs=1e-5)
    assert "(in memory) @ weights-" in study.source


def test_an_adapter_counts_unless_it_is_switched_off(tiny, stories):
    model, tokenizer = load(tiny())
    plain = weights(linklens.scan_heads(model, stories, tokenizer=tokenizer))
    adapted = with_lora(model).train()
    changed = weights(linklens.scan_heads(adapted, stories, tokenizer=tokenizer))
    with adapted.disable_adapter():
        assert weights(linklens.scan_heads(adapted, stories, tokenizer=tokenizer)) == pytest.approx(plain, abs=1e-5)
    merged = weights(linklens.scan_heads(adapted.merge_and_unload(), stories, tokenizer=tokenizer))
    assert changed == pytest.approx(merged, abs=1e-4) and changed != pytest.approx(plain, abs=1e-2)


def test_the_model_is_left_as_it_was_even_after_an_error(tiny, stories, monkeypatch):
    model, tokenizer = load(tiny(), dtype=torch.bfloat16)
    model.activation_checkpointing_enable()
    model = with_lora(model).train()
    tokenizer(["a", "b c"], padding=True, truncation=True, max_length=5)
    before = state(model, tokenizer)
    study = linklens.scan_heads(model, stories, tokenizer=tokenizer)
    assert "dtype bfloat16" in study.source and len(study.ablate("0.1", draws=2)) == 5
    linklens.scan_heads(model, stories, tokenizer=tokenizer, dtype="float32")
    pair = {"prompt": "A 1", "answer": " a", "other_prompt": "A 2", "other_answer": " b"}
    linklens.patch(model, pair, tokenizer=tokenizer)
    assert state(model, tokenizer) == before
    monkeypatch.setattr(LinkRecorder, "before", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        linklens.scan_heads(model, stories, tokenizer=tokenizer, force=True)
    assert state(model, tokenizer) == before


def test_changed_weights_never_get_a_stale_result(tiny, stories):
    model, tokenizer = load(tiny())
    first = linklens.scan_heads(model, stories, tokenizer=tokenizer)
    assert linklens.scan_heads(model, stories, tokenizer=tokenizer).source == first.source
    model.model.embed_tokens.weight.data[300, 0] += 1e-6
    assert linklens.scan_heads(model, stories, tokenizer=tokenizer).source != first.source
    with pytest.raises(LinklensError, match="not loaded here as it was"):
        first.ablate("0.1")
    assert len(first.links())


def test_what_cannot_be_scanned_is_explained(tiny, stories):
    model, tokenizer = load(tiny())
    prompted = peft.get_peft_model(
        load(tiny())[0], peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2)
    )
    for given, options, cause in [
        (model, {}, "needs its Hugging Face tokenizer"),
        (torch.nn.Linear(2, 2), {"tokenizer": tokenizer}, "not Linear"),
        (3, {}, "not int"),
        (tiny(), {"tokenizer": tokenizer}, "goes with a loaded model"),
        (prompted, {"tokenizer": tokenizer}, "PROMPT_TUNING"),
        (model, {"tokenizer": tokenizer, "scheduler": "127.0.0.1:9"}, "cannot be sent to a cluster"),
    ]:
        with pytest.raises(LinklensError, match=cause):
            linklens.scan_heads(given, stories, **options)


def test_a_corpus_in_memory_gives_what_its_file_gives(tiny, stories):
    rows = [jsonl.as_record(passage) for passage in load_corpus(stories).passages]
    texts = [part.partition("\n")[2] for part in stories.read_text().split("# doc")[1:]]
    expected = weights(linklens.scan_heads(tiny(), stories))
    for corpus in (stories.read_text(), texts, rows, pd.DataFrame(rows), pd.Series(texts), [texts[0], *rows[1:]]):
        assert weights(linklens.scan_heads(tiny(), corpus)) == expected
    for wrong in (3, None, b"[a|b]", [], [3], {"text": 3}, ["Ada fed her cat."], pd.DataFrame({"a": [1]})):
        with pytest.raises(LinklensError, match=r"^.{10,200}$"):
            linklens.scan_heads(tiny(), wrong)


def test_candidates_give_the_link_its_runners_up_and_the_truth(tiny):
    study = linklens.scan_heads(tiny(), "[Ada|a] met [Bo|b] and [Cy|c], and [she|a] waved.", use_filter=False)
    found = study.candidates("1.1")
    assert found["rank"].tolist() == [1, 2, 3] and found.weight.is_monotonic_decreasing
    assert found.weight[0] == study.links("1.1").weight.item() and set(found.true_antecedent) == {"Ada"}
