"""A model that the user has loaded. All work is done on a copy that shares its weights, so it is never touched."""

import copy
import hashlib
import weakref
from collections.abc import Callable
from typing import Any

import torch
import transformers
from torch import nn

from linklens import settings
from linklens.attention.hardware import SPREAD, choose_device, memory_advice
from linklens.attention.model import Model
from linklens.errors import LinklensError, first_line
from linklens.keys import digest
from linklens.models import MEMORY_PREFIX, ModelRef, not_loaded, short_name

_PROBE_TOKENS = 8
# By revision. The reference to the model is weak, so that `del model` still frees its memory.
_lent: dict[str, tuple[Callable[[], Any], Any]] = {}


def borrow(model: object, tokenizer: object) -> ModelRef:
    """Names the model as it is now, and lets `BorrowedModel` find it by that name."""
    network = _unwrapped(model)
    if not isinstance(tokenizer, transformers.PreTrainedTokenizerBase):
        given = "" if tokenizer is None else f", not {type(tokenizer).__name__}"
        raise LinklensError(f"A loaded model needs its Hugging Face tokenizer as tokenizer=…{given}.")
    if not tokenizer.is_fast:
        raise LinklensError("A tokenizer with character offsets (tokenizer.json) is needed.")
    own_tokenizer = copy.deepcopy(tokenizer)  # using one resets its padding and truncation
    own_tokenizer.backend_tokenizer.no_padding()
    own_tokenizer.backend_tokenizer.no_truncation()
    identity = digest(own_tokenizer.backend_tokenizer.to_str(), own_tokenizer.bos_token_id, own_tokenizer.eos_token_id)
    revision = MEMORY_PREFIX + digest(_fingerprint(network), identity)
    _lent[revision] = weakref.ref(network), own_tokenizer
    adapted = " with adapter" if getattr(network, "peft_config", None) else ""
    name = short_name(network.config.name_or_path.rstrip("/\\")) or network.config.model_type
    return ModelRef(f"{name}{adapted} (in memory)", revision)


def _unwrapped(model: Any) -> Any:
    """The Hugging Face model inside torch's and PEFT's wrappers. A LoRA adapter's layers are part of it."""
    while not isinstance(model, transformers.PreTrainedModel):
        if isinstance(model, nn.DataParallel | nn.parallel.DistributedDataParallel):
            model = model.module
        elif isinstance(model, nn.Module) and hasattr(model, "_orig_mod"):  # torch.compile's
            model = model._orig_mod
        elif hasattr(model, "active_peft_config"):
            _require_plain_adapter(model.active_peft_config)
            model = model.get_base_model()
        else:
            raise LinklensError(
                f"The model must be a Hugging Face id, a folder or a transformers model, not {type(model).__name__}."
            )
    if any(weight.is_meta for weight in model.parameters()):
        raise LinklensError("Some of the model's weights are offloaded or not loaded. Scan it by its id or folder.")
    return model


def _require_plain_adapter(config: Any) -> None:
    if config.is_prompt_learning or getattr(config, "alora_invocation_tokens", None) or config.peft_type == "XLORA":
        raise LinklensError(
            f"This adapter ({config.peft_type.value}) works on the model's input from outside its layers, and would "
            "be left out. Adapters inside the layers, such as plain LoRA, can be scanned."
        )


def _twin(network: Any) -> Any:
    """Modules, configuration and hooks of its own, in evaluation mode, around the very same weights."""
    shared: dict[int, Any] = {id(buffer): buffer for buffer in network.buffers()}
    for weight in network.parameters():
        # A quantised weight is of a class that holds more than its data.
        shared[id(weight)] = nn.Parameter(weight.data, False) if type(weight) is nn.Parameter else weight
    return copy.deepcopy(network, shared).eval()


def _fingerprint(network: Any) -> str:
    """Of every weight, and of what the model computes: an adapter that is switched off changes only that."""
    found = hashlib.sha256(network.config.to_json_string().encode())
    try:
        with memory_advice("reading the model"), torch.inference_mode():
            twin = _twin(network)
            probe = twin.base_model(torch.arange(_PROBE_TOKENS, device=twin.device)[None], use_cache=False)[0]
            for name, values in [*network.state_dict().items(), ("probe", probe)]:
                found.update(f"{name} {values.dtype} {values.shape}".encode())
                found.update(values.cpu().contiguous().view(-1).view(torch.uint8).numpy())
    except LinklensError:
        raise
    except Exception as error:  # each architecture, and each hook of the user's, raises its own kinds
        raise LinklensError(f"The loaded model cannot be run on token ids alone: {first_line(error)}") from error
    return found.hexdigest()


class BorrowedModel(Model):
    """By default it runs in the precision and on the device that it was loaded in."""

    def __init__(self, ref: ModelRef, *, dtype: str | None, device: str | None, with_logits: bool = False) -> None:
        if ref.revision not in _lent:
            raise not_loaded(ref)
        reference, self._tokenizer = _lent[ref.revision]
        if (lent := reference()) is None or borrow(lent, self._tokenizer).revision != ref.revision:
            raise not_loaded(ref)
        if with_logits and lent.get_output_embeddings() is None:
            raise LinklensError(f"{ref.name} has no language-model head. Load it with AutoModelForCausalLM.")
        self._twin = _twin(lent)
        self._moves = device not in (None, SPREAD)
        own = str(lent.dtype).removeprefix("torch.")
        super().__init__(
            ref,
            dtype=dtype or (own if own in settings.DTYPES else "float32"),
            device=choose_device(device) if self._moves else str(lent.device),
            with_logits=with_logits,
        )
        self.checkpoint_dtype = lent.dtype

    def _load_configuration(self) -> Any:
        return copy.deepcopy(self._twin.config)

    def _load_tokenizer(self) -> Any:
        return self._tokenizer

    def _load_weights(self) -> Any:
        wanted = getattr(torch, self.dtype)
        # Buffers keep their precision, as they do in loading: rounded rotary frequencies would move the links.
        for weight in self._twin.parameters() if wanted != self.checkpoint_dtype else ():
            if type(weight) is nn.Parameter and weight.is_floating_point():
                weight.data = weight.data.to(wanted)
        self._twin.set_attn_implementation("eager")
        return self._twin.to(self.device) if self._moves else self._twin
