"""Small random models of every family, and an independent reading of the definitions from eager attention."""

from functools import cache

import numpy as np

COMMON = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 3, "num_attention_heads": 4}
GROUPED = COMMON | {"num_key_value_heads": 2, "head_dim": 8}
MIXED = {"sliding_window": 12, "layer_types": ["sliding_attention", "full_attention", "sliding_attention"]}
FAMILIES = {
    "llama": GROUPED,
    "qwen2": GROUPED | MIXED | {"use_sliding_window": True},
    "qwen3": GROUPED,
    "mistral": GROUPED | {"sliding_window": 12},
    "gemma2": GROUPED | MIXED | {"attn_logit_softcapping": 6.0, "query_pre_attn_scalar": 4},
    "gemma3_text": GROUPED | MIXED,
    "gpt2": {"n_embd": 32, "n_layer": 3, "n_head": 4, "scale_attn_by_inverse_layer_idx": True},
    "gpt_neox": COMMON,
    "bert": COMMON,
    "roberta": COMMON | {"max_position_embeddings": 514},
    "olmo": GROUPED,  # not on the tested list: let in by the check at loading
}
OTHERS = {
    "bloom": {"hidden_size": 32, "n_layer": 2, "n_head": 4},
    "deberta-v2": COMMON,
    "t5": {"d_model": 32, "d_ff": 48, "num_layers": 2, "num_heads": 4},
    "mamba": {"hidden_size": 32, "num_hidden_layers": 2},
    "gemma3n_text": GROUPED
    | {
        "num_hidden_layers": 4,
        "num_kv_shared_layers": 2,
        "layer_types": ["sliding_attention", "full_attention"] * 2,
        "activation_sparsity_pattern": [0.0] * 4,
        "vocab_size_per_layer_input": 512,
        "hidden_size_per_layer_input": 8,
        "laurel_rank": 4,
    },
    "falcon_h1": GROUPED
    | {"mamba_d_ssm": 32, "mamba_n_heads": 4, "mamba_d_head": 8, "mamba_d_state": 8, "mamba_chunk_size": 16},
    "short": {"n_embd": 32, "n_layer": 2, "n_head": 4, "n_positions": 40},
}
ENCODERS = ("bert", "roberta", "deberta-v2")


@cache
def tokenizer(encoder=False):
    from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast

    from linklens.corpora.load import load_corpus

    core = Tokenizer(models.BPE())
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=500, special_tokens=["<s>", "<pad>", "</s>"], initial_alphabet=alphabet, show_progress=False
    )
    core.train_from_iterator([passage.text for passage in load_corpus("samples").passages], trainer)
    # Like Llama's, it adds a start token of its own, which must not make two.
    template = "<s> $A </s>" if encoder else "<s> $A"
    core.post_processor = processors.TemplateProcessing(single=template, special_tokens=[("<s>", 0), ("</s>", 2)])
    return PreTrainedTokenizerFast(tokenizer_object=core, bos_token="<s>", pad_token="<pad>", eos_token="</s>")


def save(family, folder, seed=0, dtype="float32", **changes):
    import torch
    import transformers

    torch.manual_seed(seed)
    shared = {"vocab_size": 512, "initializer_range": 0.3, "bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    config = transformers.AutoConfig.for_model(
        "gpt2" if family == "short" else family, **(FAMILIES | OTHERS)[family] | shared | changes
    )
    kind = transformers.AutoModel if family in (*ENCODERS, "t5") else transformers.AutoModelForCausalLM
    kind.from_config(config).to(getattr(torch, dtype)).save_pretrained(folder)
    tokenizer(family in ENCODERS).save_pretrained(folder)
    return str(folder)


def save_like_qwen(folder):
    """As in Qwen2.5-Instruct: the tokenizer has no BOS and its EOS ends a turn; the configuration has a BOS."""
    from tokenizers import pre_tokenizers
    from transformers import Qwen2Tokenizer

    save("qwen2", folder, vocab_size=151936, bos_token_id=151643, eos_token_id=151645, pad_token_id=None)
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    unused = (f"unused{number}" for number in range(len(letters), 151643))
    tokens = [*letters, *unused, "<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    special = {"bos_token": None, "unk_token": None, "eos_token": "<|im_end|>", "pad_token": "<|endoftext|>"}
    Qwen2Tokenizer({token: number for number, token in enumerate(tokens)}, [], **special).save_pretrained(folder)
    return str(folder)


def eager_scores(name, passage, *, encoder=False, revision=None):
    """(heads, mentions, mentions) scores, -1 for a non-candidate; and each mention's tokens."""
    import torch
    import transformers

    tokens_of = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
    model = transformers.AutoModel.from_pretrained(
        name, revision=revision, attn_implementation="eager", dtype=torch.float32
    )
    encoding = tokens_of(passage.text, add_special_tokens=encoder, return_offsets_mapping=True)
    ids, offsets = encoding["input_ids"], encoding["offset_mapping"]
    if not encoder:
        ids, offsets = [tokens_of.bos_token_id, *ids], [(0, 0), *offsets]
    with torch.no_grad():
        maps = torch.cat(model.eval()(torch.tensor([ids]), output_attentions=True).attentions, dim=1)[0].numpy()
    mentions = passage.mentions
    tokens = [[n for n, (start, end) in enumerate(offsets) if start < m.end and end > m.start] for m in mentions]
    scores = np.full((len(maps), len(mentions), len(mentions)), -1.0)
    for i, mention in enumerate(mentions):
        contains = any(
            other != mention and mention.start <= other.start and other.end <= mention.end for other in mentions
        )
        rows = tokens[i][-1:] if contains else tokens[i]
        for j, candidate in enumerate(mentions):
            if candidate.start < mention.start:
                columns = [token for token in tokens[j] if token < tokens[i][0]]
                scores[:, i, j] = maps[:, rows][:, :, columns].max(axis=(1, 2), initial=0)
    return scores, tokens


def best_candidates(scores, passage):
    """(heads, mentions), by score, then shortness, then nearness; -1 with no candidate."""
    order = sorted(range(len(passage.mentions)), key=lambda j: (len(passage.strings[j]), -passage.mentions[j].start))
    return np.where(scores.max(axis=2) < 0, -1, np.array(order)[scores[:, :, order].argmax(axis=2)])
