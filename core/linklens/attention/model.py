"""Loading a Hugging Face model, and scanning passages with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import torch
import transformers
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from linklens.attention.alignment import Aligner
from linklens.attention.hardware import SPREAD, memory_advice
from linklens.attention.hook import IMPLEMENTATION, LayerAttention, Observer, watching
from linklens.attention.reduction import LinkRecorder
from linklens.coreference.links import PassageLinks
from linklens.corpora.passage import Passage
from linklens.corpora.prepare import cut_to_fit
from linklens.errors import LinklensError, first_line
from linklens.store.models import ModelRef

TESTED_FAMILIES = ("llama", "qwen2", "qwen3", "gpt2", "gpt_neox", "gemma2", "gemma3_text", "mistral", "bert", "roberta")
_POSITIONS_AFTER_PADDING = ("roberta", "xlm-roberta", "camembert")


class Model:
    """The configuration and tokenizer load at once; the weights only when a passage has to be run."""

    def __init__(self, ref: ModelRef, *, dtype: str, device: str, with_logits: bool = False) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.ref, self.dtype, self.device, self._with_logits = ref, dtype, device, with_logits
        with self._explained("configuration"):
            whole = transformers.AutoConfig.from_pretrained(ref.name, **self.ref.source)
        self.config = whole.get_text_config()
        self.family: str = whole.model_type
        if getattr(whole, "is_encoder_decoder", False) or not getattr(self.config, "num_attention_heads", None):
            raise self._unsupported("it is not a plain stack of self-attention layers")
        self.shape: tuple[int, int] = (self.config.num_hidden_layers, self.config.num_attention_heads)
        self.causal = self.family not in MODEL_FOR_MASKED_LM_MAPPING_NAMES or getattr(whole, "is_decoder", False)
        if with_logits and not self.causal:
            raise LinklensError(f"{ref.name} is an encoder, so it has no next-token loss to measure.")
        with self._explained("tokenizer"):
            tokenizer = transformers.AutoTokenizer.from_pretrained(ref.name, **self.ref.source)
        if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
            raise LinklensError(f"{ref.name}: a tokenizer with character offsets (tokenizer.json) is needed.")
        self.aligner = Aligner.of(tokenizer, causal=self.causal)
        self.context: int = getattr(self.config, "max_position_embeddings", None) or tokenizer.model_max_length
        if self.family in _POSITIONS_AFTER_PADDING:
            self.context -= self.config.pad_token_id + 1

    @contextmanager
    def _explained(self, part: str) -> Iterator[None]:
        try:
            with memory_advice(f"loading {self.ref.name}"):
                yield
        except LinklensError:
            raise
        except Exception as error:  # the hub, safetensors and each architecture raise their own kinds
            raise LinklensError(f"{self.ref.name}: its {part} cannot be loaded. {first_line(error)}") from error

    def _unsupported(self, why: str) -> LinklensError:
        return LinklensError(
            f"{self.ref.name}: the architecture '{self.family}' is not supported, because {why}. "
            f"Tested families: {', '.join(TESTED_FAMILIES)}."
        )

    @cached_property
    def network(self) -> Any:
        kind = transformers.AutoModelForCausalLM if self._with_logits else transformers.AutoModel
        with self._explained("weights"):
            network, report = kind.from_pretrained(
                self.ref.name,
                dtype=getattr(torch, self.dtype),
                device_map="auto" if self.device == SPREAD else self.device,
                attn_implementation="eager",
                output_loading_info=True,
                **self.ref.source,
            )
        missing = sorted(name for name in report["missing_keys"] if "pooler" not in name)
        if missing:
            raise LinklensError(f"{self.ref.name}: the checkpoint lacks {len(missing)} weights, such as {missing[0]}.")
        if self.family not in TESTED_FAMILIES:
            self._check_against_eager(network.eval())
        network.set_attn_implementation(IMPLEMENTATION)
        return network.eval()

    def load(self) -> None:
        self.network  # noqa: B018

    def _check_against_eager(self, network: Any) -> None:
        """An untested family is let in only if our weights equal its own on a short input."""
        ids = torch.arange(3, 19, device=network.device)[None]
        maps = _FullMaps()
        try:
            with torch.inference_mode():
                expected = network(ids, output_attentions=True, use_cache=False).attentions
            network.set_attn_implementation(IMPLEMENTATION)
            with watching(maps):
                network(ids, use_cache=False)
            agree = len(maps.layers) == self.shape[0] and all(
                torch.allclose(ours, theirs[0].float(), atol=1e-4 if self.dtype == "float32" else 0.05)
                for ours, theirs in zip(maps.layers, expected, strict=True)
            )
        except Exception as error:
            raise self._unsupported(f"its attention cannot be observed ({first_line(error)})") from error
        if not agree:
            raise self._unsupported("its attention cannot be observed, or is not a plain softmax of queries and keys")

    def fit(self, passage: Passage) -> list[Passage]:
        room = self.context - len(self.aligner.prefix) - len(self.aligner.suffix)
        return cut_to_fit(passage, self.aligner.token_starts, room)

    def as_input(self, ids: list[int]) -> torch.Tensor:
        if max(ids) >= self.config.vocab_size:
            raise LinklensError(
                f"{self.ref.name}: the tokenizer has more tokens than the model. Do they belong together?"
            )
        return torch.tensor([ids], device=self.network.device)

    def scan(self, passage: Passage) -> PassageLinks:
        encoded = self.aligner.encode(passage)
        if len(encoded.ids) > self.context:
            raise LinklensError(
                f"{passage.id} has {len(encoded.ids):,} tokens; {self.ref.name} reads {self.context:,}."
            )
        # Nothing after the last mention can change a decoder's links.
        ids = self.as_input(encoded.ids[: encoded.tokens.max()] if self.causal else encoded.ids)
        recorder = LinkRecorder(passage.spans, encoded, stop_after=self.shape[0])
        with memory_advice(f"scanning {passage.id} ({len(encoded.ids):,} tokens)"), watching(recorder) as watch:
            self.network.base_model(ids, use_cache=False)
        if watch.layers_seen != self.shape[0]:
            raise self._unsupported(f"only {watch.layers_seen} of its {self.shape[0]} layers could be observed")
        links = recorder.links()
        if not np.isfinite(links.mention_share).all():
            raise LinklensError(f"{passage.id}: the model overflowed in {self.dtype}. Try --dtype float32.")
        return links


class _FullMaps(Observer):
    def __init__(self) -> None:
        self.layers: list[torch.Tensor] = []

    def before(self, layer: int, attention: LayerAttention) -> None:
        tokens = attention.query.shape[1]
        self.layers.append(attention.weights(torch.arange(tokens, device=attention.query.device), tokens))
