"""Loading a Hugging Face model, and scanning passages with it."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
import transformers
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from linklens.arrays import Floats
from linklens.attention.alignment import Aligner
from linklens.attention.alterations import alterations_of_the_process
from linklens.attention.batching import batches
from linklens.attention.eager_check import agrees_with_eager
from linklens.attention.hardware import SPREAD, memory_advice
from linklens.attention.hook import IMPLEMENTATION, watching
from linklens.attention.kernels import quick_kernels
from linklens.attention.logits import widen_output_layer
from linklens.attention.reduction import LinkRecorder
from linklens.coreference.links import PassageLinks
from linklens.corpora.passage import Passage
from linklens.corpora.prepare import cut_to_fit
from linklens.errors import LinklensError, first_line
from linklens.head import Head
from linklens.hub_kernels import NO_HUB_KERNELS, without_hub_kernels
from linklens.kept import Slot
from linklens.models import ModelRef, is_bidirectional

TESTED_FAMILIES = ("llama", "qwen2", "qwen3", "gpt2", "gpt_neox", "gemma2", "gemma3_text", "mistral", "bert", "roberta")
_POSITIONS_AFTER_PADDING = ("roberta", "xlm-roberta", "camembert")
_CONFIGURATION: Slot[Any] = Slot()
_TOKENIZER: Slot[Any] = Slot()
_NETWORK: Slot[Any] = Slot()


class Model:
    """The configuration and tokenizer load at once; the weights only when a passage has to be run."""

    def __init__(self, ref: ModelRef, *, dtype: str, device: str, with_logits: bool = False) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.ref = ref
        self.dtype = dtype
        self.device = device
        self._with_logits = with_logits
        with self._explained("configuration"):
            whole = _CONFIGURATION.get(ref, self._load_configuration)
        self._whole_config = whole
        self.config = whole.get_text_config()
        self.checkpoint_dtype: torch.dtype = whole.dtype or self.config.dtype or torch.float32
        self.family: str = whole.model_type
        if getattr(whole, "is_encoder_decoder", False) or not getattr(self.config, "num_attention_heads", None):
            raise self._unsupported("it is not a plain stack of self-attention layers")
        self.shape: tuple[int, int] = (self.config.num_hidden_layers, self.config.num_attention_heads)
        is_decoder = self.family not in MODEL_FOR_MASKED_LM_MAPPING_NAMES or getattr(whole, "is_decoder", False)
        self.causal = is_decoder and not is_bidirectional(vars(whole) | vars(self.config))
        if with_logits:
            self.require_decoder("it predicts no next token, whose loss or odds could be measured")
        with self._explained("tokenizer"):
            tokenizer = _TOKENIZER.get(ref, self._load_tokenizer)
        if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
            raise LinklensError(f"{ref.name}: a tokenizer with character offsets (tokenizer.json) is needed.")
        configured = getattr(self.config, "bos_token_id", None)
        configured = configured if isinstance(configured, int) and 0 <= configured < len(tokenizer) else None
        self.aligner = Aligner.of(tokenizer, causal=self.causal, configured_start=configured)
        # How the input differs from a plain decoder's or encoder's, which the links' key has to cover.
        self.reading: tuple[str, ...] = ()
        if is_decoder and not self.causal:
            self.reading = ("bidirectional",)
        elif self.causal and self.aligner.prefix[0] not in (tokenizer.bos_token_id, tokenizer.eos_token_id):
            self.reading = (f"start token {self.aligner.prefix[0]}",)
        self.context: int = getattr(self.config, "max_position_embeddings", None) or tokenizer.model_max_length
        if self.family in _POSITIONS_AFTER_PADDING:
            self.context -= self.config.pad_token_id + 1

    def _load_configuration(self) -> Any:
        config = transformers.AutoConfig.from_pretrained(self.ref.name, **self.ref.source)
        return without_hub_kernels(config, self.ref.name)

    def _load_tokenizer(self) -> Any:
        return transformers.AutoTokenizer.from_pretrained(self.ref.name, **self.ref.source)

    @contextmanager
    def _explained(self, part: str) -> Iterator[None]:
        try:
            with memory_advice(f"loading {self.ref.name}", self.dtype):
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

    def require_decoder(self, otherwise: str) -> None:
        if not self.causal:
            raise LinklensError(f"{self.ref.name} is an encoder, so {otherwise}. Choose a decoder, such as gpt2.")

    def usual_dtype(self, has_bfloat16: bool) -> str:
        """Rounding a model that was not trained in bfloat16 can change many of its links."""
        return "bfloat16" if has_bfloat16 and self.checkpoint_dtype == torch.bfloat16 else "float32"

    @cached_property
    def skeleton(self) -> Any:
        """The network with no weights, for counting them."""
        with self._explained("configuration"), torch.device("meta"):
            config = copy.deepcopy(self._whole_config)
            return transformers.AutoModel.from_config(config, attn_implementation="eager", trust_remote_code=False)

    def _load_weights(self) -> Any:
        """With eager attention."""
        kind = transformers.AutoModelForCausalLM if self._with_logits else transformers.AutoModel
        network, report = kind.from_pretrained(
            self.ref.name,
            config=copy.deepcopy(self._whole_config),
            dtype=getattr(torch, self.dtype),
            device_map="auto" if self.device == SPREAD else self.device,
            attn_implementation="eager",
            output_loading_info=True,
            **NO_HUB_KERNELS,
            **self.ref.source,
        )
        missing = sorted(name for name in report["missing_keys"] if "pooler" not in name)
        if missing:
            raise LinklensError(f"{self.ref.name}: the checkpoint lacks {len(missing)} weights, such as {missing[0]}.")
        return network

    @cached_property
    def network(self) -> Any:
        return _NETWORK.get((self.ref, self.dtype, self.device, self._with_logits), self._ready_network)

    @torch.inference_mode(False)  # weights that are made under it can never give a gradient
    def _ready_network(self) -> Any:
        with self._explained("weights"):
            network = self._load_weights()
        if self.family not in TESTED_FAMILIES:
            self._check_against_eager(network.eval())
        if self._with_logits:
            with self._explained("output layer"):
                widen_output_layer(network)
        network.set_attn_implementation(IMPLEMENTATION)
        self._check_alterations(network.eval())
        return network

    def _check_alterations(self, network: Any) -> None:
        if found := alterations_of_the_process(network):
            raise LinklensError(
                f"This process has {found[0]}, whose results would be stored as those of the plain {self.ref.name}. "
                "Take it off, or load the model yourself and pass that."
            )

    def run_layers(self, ids: torch.Tensor) -> None:
        """For an observer that ends the pass. An altered model may do something before its first layer."""
        (self.network if self.ref.is_altered else self.network.base_model)(ids, use_cache=False)

    def quick_kernels(self) -> AbstractContextManager[None]:
        """They go round some modules, and so round an alteration of those."""
        return nullcontext() if self.ref.is_altered else quick_kernels(self.network)

    def load(self) -> None:
        self.network  # noqa: B018

    def _check_against_eager(self, network: Any) -> None:
        try:
            with memory_advice(f"checking {self.ref.name}", self.dtype):
                agree = agrees_with_eager(network, self.shape[0])
        except LinklensError:
            raise
        except Exception as error:
            raise self._unsupported(f"its attention cannot be observed ({first_line(error)})") from error
        if not agree:
            self._require_finite_weights(network)
            raise self._unsupported("its attention cannot be observed, or is not a plain softmax of queries and keys")

    def require_finite(self, values: Floats, where: str) -> None:
        """Of what the model has given. The weights are searched only once that is found to be wrong."""
        if np.isfinite(values).all():
            return
        self._require_finite_weights(self.network)
        if self.dtype != "float32":
            raise LinklensError(f"{self.ref.name} overflowed in {self.dtype} on {where}. Try --dtype float32.")
        raise LinklensError(
            f"{self.ref.name} gives NaN or infinity on {where}, even in float32. Its weights are finite, so look for "
            "very large ones, or for a fault in its configuration or hooks."
        )

    def _require_finite_weights(self, network: Any) -> None:
        for name, weight in network.named_parameters():
            if weight.is_meta or not weight.is_floating_point() or weight.float().isfinite().all():
                continue
            holds_nan = weight.isnan().any()
            if not holds_nan and self.dtype == "float16" and self.checkpoint_dtype != torch.float16:
                raise LinklensError(f"{self.ref.name}: the weight {name} overflowed in float16. Try --dtype float32.")
            raise LinklensError(
                f"{self.ref.name}: the weight {name} holds {'NaN' if holds_nan else 'infinity'}, so no precision can "
                "run it. Its training may have diverged, or its file may be damaged."
            )

    def fit(self, passage: Passage) -> list[Passage]:
        room = self.context - len(self.aligner.prefix) - len(self.aligner.suffix)
        return cut_to_fit(passage, self.aligner.token_starts, room)

    def as_input(self, *inputs: list[int]) -> torch.Tensor:
        """Shorter inputs are padded at the end, where none of a decoder's real tokens can see it."""
        if max(map(max, inputs)) >= self.config.vocab_size:
            raise LinklensError(
                f"{self.ref.name}: the tokenizer has more tokens than the model. Do they belong together?"
            )
        longest = max(map(len, inputs))
        return torch.tensor([ids + ids[-1:] * (longest - len(ids)) for ids in inputs], device=self.network.device)

    def scan(self, passage: Passage) -> PassageLinks:
        return self._scan_batch([passage])[0]

    def scan_heads(self, passage: Passage, heads: Sequence[Head]) -> PassageLinks:
        """Just these, in this order. The pass stops at the highest of them."""
        links = self._scan_batch([passage], heads)[0]
        return links.take([sorted(set(heads)).index(head) for head in heads])

    def scan_all(self, passages: Sequence[Passage]) -> Iterator[tuple[Passage, PassageLinks]]:
        """In any order. Only float32 is batched: in less precision a passage's links could depend on its neighbours."""
        if self.dtype == "float32" and not self.ref.is_altered:  # a hook may let one passage sway another
            lengths = [len(self.aligner.encode(passage).needed_ids) for passage in passages]
            groups = [[passages[n] for n in batch] for batch in batches(lengths, may_pad=self.causal)]
        else:
            groups = [[passage] for passage in passages]
        for group in groups:
            yield from zip(group, self._scan_batch(group), strict=True)

    def _scan_batch(self, passages: Sequence[Passage], only: Sequence[Head] | None = None) -> list[PassageLinks]:
        inputs = [self.aligner.encode(passage) for passage in passages]
        if self.ref.is_altered:  # a hook may count from the end
            inputs = [replace(one, needed_ids=one.ids) for one in inputs]
        for passage, one in zip(passages, inputs, strict=True):
            if len(one.ids) > self.context:
                raise LinklensError(
                    f"{passage.id} has {len(one.ids):,} tokens; {self.ref.name} reads {self.context:,}."
                )
        ids = self.as_input(*(one.needed_ids for one in inputs))
        layers = max(only).layer + 1 if only else self.shape[0]
        recorder = LinkRecorder(inputs, stop_after=layers, only=only)
        others = f" and {len(passages) - 1} more" if len(passages) > 1 else ""
        with (
            memory_advice(f"scanning {passages[0].id}{others} ({ids.numel():,} tokens)", self.dtype),
            watching(recorder) as watch,
            self.quick_kernels(),
        ):
            self.run_layers(ids)
        if watch.layers_seen != layers:
            raise self._unsupported(f"only {watch.layers_seen} of its {self.shape[0]} layers could be observed")
        found = recorder.links()
        for passage, links in zip(passages, found, strict=True):
            self.require_finite(links.mention_share, passage.id)
        return found
