"""A model that the user has loaded. All work is done on a copy that shares its weights, so it is never touched."""

import copy
import hashlib
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
import transformers
from accelerate.hooks import remove_hook_from_module
from torch import nn

from linklens import settings
from linklens.attention.alterations import alterations, hooks_on, is_library_code
from linklens.attention.hardware import SPREAD, choose_device, memory_advice
from linklens.attention.hook import watching
from linklens.attention.model import Model
from linklens.attention.twin import twin_of
from linklens.errors import LinklensError, first_line
from linklens.keys import digest
from linklens.models import ALTERED_ENDING, MEMORY_PREFIX, ModelRef, not_loaded, short_name

_PROBE_TOKENS = 8
# These say nothing of what a module computes in evaluation mode.
_PASSING_SETTINGS = ("training", "gradient_checkpointing", "activation_checkpointing")


class _Loan(NamedTuple):
    network: Callable[[], Any]  # a weak reference, so that `del model` still frees its memory
    fingerprint: str
    tokenizer: Any


_lent: dict[str, _Loan] = {}  # by revision
_tokenizers: dict[str, Any] = {}  # by their contents


def borrow(model: object, tokenizer: object) -> ModelRef:
    """Names the model as it is now, and lets `BorrowedModel` find it by that name.

    An altered model gets a name that was never used before, so no stored result is its own, and it replaces none.
    """
    network = _unwrapped(model)
    _require_plain_wrappers(model, network)
    if not isinstance(tokenizer, transformers.PreTrainedTokenizerBase):
        given = "" if tokenizer is None else f", not {type(tokenizer).__name__}"
        raise LinklensError(f"A loaded model needs its Hugging Face tokenizer as tokenizer=…{given}.")
    if not tokenizer.is_fast:
        raise LinklensError("A tokenizer with character offsets (tokenizer.json) is needed.")
    own_tokenizer = copy.deepcopy(tokenizer)  # using one resets its padding and truncation
    own_tokenizer.backend_tokenizer.no_padding()
    own_tokenizer.backend_tokenizer.no_truncation()
    identity = digest(own_tokenizer.backend_tokenizer.to_str(), own_tokenizer.bos_token_id, own_tokenizer.eos_token_id)
    found = alterations(network)
    fingerprint = _fingerprint(network, found)
    adapted = " with adapter" if getattr(network, "peft_config", None) else ""
    name = short_name(network.config.name_or_path.rstrip("/\\")) or network.config.model_type
    ending = ALTERED_ENDING if found else "(in memory)"
    ref = ModelRef(f"{name}{adapted} {ending}", MEMORY_PREFIX + digest(fingerprint, identity)).for_new_work()
    _lent[ref.revision] = _Loan(weakref.ref(network), fingerprint, _tokenizers.setdefault(identity, own_tokenizer))
    return ref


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


def _require_plain_wrappers(model: Any, network: Any) -> None:
    inside = set(network.modules())
    for wrapper in (module for module in model.modules() if module not in inside):
        replaced = None if is_library_code(vars(wrapper).get("forward")) else "a replaced forward"
        if found := next(hooks_on(wrapper), replaced):
            raise LinklensError(
                f"The {type(wrapper).__name__} around the model has {found}, which would be left out. Put it on the "
                f"{type(network).__name__} inside, or on one of its layers."
            )


def _probe_ids(network: Any) -> torch.Tensor:
    return torch.arange(_PROBE_TOKENS, device=network.device)[None]


def _settings(network: Any) -> list[tuple[str, dict[str, object]]]:
    """Such as a layer's window, which a short input may not bring into play."""

    def counts(name: str, value: object) -> bool:
        return isinstance(value, int | float | str) and not name.startswith("_") and name not in _PASSING_SETTINGS

    return [
        (type(module).__name__, {name: value for name, value in vars(module).items() if counts(name, value)})
        for module in network.modules()
    ]


def _fingerprint(network: Any, altered_by: list[str]) -> str:
    """Of every weight, and of what the model computes: an adapter that is switched off changes only that.

    An altered model's output may differ from one call to the next, so its alterations are only named.
    """
    found = hashlib.sha256(digest(network.config.to_json_string(), altered_by or _settings(network)).encode())
    try:
        with memory_advice("reading the model"), watching():
            tensors = network.state_dict()
            if not altered_by:
                twin = twin_of(network)
                whole = twin.base_model if twin.get_output_embeddings() is None else twin
                tensors["probe"] = whole(_probe_ids(twin), use_cache=False)[0]
            for name, values in tensors.items():
                found.update(f"{name} {values.dtype} {values.shape}".encode())
                found.update(values.cpu().contiguous().view(-1).view(torch.uint8).numpy())
    except LinklensError:
        raise
    except Exception as error:  # each architecture raises its own kinds
        raise LinklensError(f"The loaded model cannot be run on token ids alone: {first_line(error)}") from error
    return found.hexdigest()


class BorrowedModel(Model):
    """By default it runs in the precision and on the device that it was loaded in."""

    def __init__(self, ref: ModelRef, *, dtype: str | None, device: str | None, with_logits: bool = False) -> None:
        loan = _lent.get(ref.revision)
        if loan is None or (lent := loan.network()) is None:
            raise not_loaded(ref)
        self._altered_by = alterations(lent)
        if _fingerprint(lent, self._altered_by) != loan.fingerprint:
            raise not_loaded(ref)
        self._tokenizer = loan.tokenizer
        if with_logits and lent.get_output_embeddings() is None:
            raise LinklensError(f"{ref.name} has no language-model head. Load it with AutoModelForCausalLM.")
        try:
            with memory_advice("copying the model"):
                self._twin = twin_of(lent)
        except LinklensError:
            raise
        except Exception as error:  # a hook can be any object
            raise LinklensError(f"{ref.name} cannot be copied, to be left untouched: {first_line(error)}") from error
        self._in_training = {id(module) for module in lent.modules() if module.training}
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
        if self._moves:
            remove_hook_from_module(self._twin, recurse=True)  # with them, `to` would move the original
            self._twin.to(self.device)
        return self._twin

    def _check_alterations(self, network: Any) -> None:
        """A replaced `forward` may hold on to the original's modules, and run those in place of the copy's."""
        if not self._altered_by:
            return
        called: set[int] = set()
        noting = nn.modules.module.register_module_forward_pre_hook(lambda module, _: called.add(id(module)))
        try:
            with noting, memory_advice(f"checking {self.ref.name}", self.dtype), watching() as watch:
                network(_probe_ids(network), use_cache=False)
        except LinklensError:
            raise
        except Exception as error:  # the user's code can raise anything
            raise self._refusal(f"it fails on {_PROBE_TOKENS} tokens in {self.dtype}: {first_line(error)}") from error
        if watch.layers_seen != self.shape[0]:
            raise self._refusal(
                f"{watch.layers_seen} layers can be observed in a pass, where it has {self.shape[0]}. Linklens runs a "
                "copy, which a replaced forward must not bypass. Use a hook, or call `type(self).forward` in a method."
            )
        if called & self._in_training:
            raise self._refusal("it runs modules that are in training mode. Call `eval()` on the model first.")

    def _refusal(self, why: str) -> LinklensError:
        more = f" and {len(self._altered_by) - 1} more" if self._altered_by[1:] else ""
        return LinklensError(f"{self.ref.name} has {self._altered_by[0]}{more}, and {why}")
