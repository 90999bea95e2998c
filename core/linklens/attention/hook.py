"""The attention function that lets us watch, and edit, every layer while the model runs on its fused kernel."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

IMPLEMENTATION = "linklens"
_SOFTCAP_ROWS = 128


@dataclass(frozen=True)
class LayerAttention:
    """One layer's attention, held as its ingredients so that any rows of the map can be made alone."""

    query: Tensor  # (heads, tokens, width)
    key: Tensor  # (key heads, tokens, width)
    mask: Tensor | None  # (tokens, tokens), True where visible
    causal: bool
    scaling: float
    softcap: float | None

    def weights(self, rows: Tensor, keys: int) -> Tensor:
        """(heads, rows, keys) in float32. `keys` must cover all that these rows can see."""
        heads, _, width = self.query.shape
        grouped = (self.query[:, rows].float() * self.scaling).reshape(len(self.key), -1, width)
        logits = (grouped @ self.key[:, :keys].float().transpose(1, 2)).view(heads, len(rows), keys)
        if self.softcap:
            logits.div_(self.softcap).tanh_().mul_(self.softcap)
        if self.mask is not None:
            logits += torch.where(self.mask[rows, :keys], 0.0, -torch.inf)
        elif self.causal:
            logits += torch.where(torch.arange(keys, device=rows.device) <= rows[:, None], 0.0, -torch.inf)
        return logits.softmax(dim=-1)

    @property
    def window(self) -> int:
        """How many tokens the last one sees, or 0 if it sees them all."""
        return 0 if self.mask is None or bool(self.mask[-1].all()) else int(self.mask[-1].sum())


class Observer:
    """Told of each layer in turn."""

    def before(self, layer: int, attention: LayerAttention) -> None:
        """May raise `Finished` to skip the rest of the model."""

    def after(self, layer: int, output: Tensor) -> None:
        """May edit the heads' output, (tokens, heads, width), in place."""


class Finished(Exception):
    """Nothing further in the forward pass is needed."""


@dataclass
class Watch:
    observers: tuple[Observer, ...]
    layers_seen: int = 0


_watch: ContextVar[Watch | None] = ContextVar("watch", default=None)


@contextmanager
def watching(*observers: Observer, first_layer: int = 0) -> Iterator[Watch]:
    """Wraps one forward pass."""
    watch = Watch(observers, first_layer)
    token = _watch.set(watch)
    try:
        with torch.inference_mode():
            yield watch
    except Finished:
        pass
    finally:
        _watch.reset(token)


def _attend(
    module: torch.nn.Module, query: Tensor, key: Tensor, value: Tensor, attention_mask: Tensor | None, **options: Any
) -> tuple[Tensor, None]:
    causal, scaling = options.get("is_causal"), options.get("scaling")
    attention = LayerAttention(
        query=query[0],
        key=key[0],
        mask=None if attention_mask is None else attention_mask[0, 0],
        causal=getattr(module, "is_causal", True) if causal is None else causal,
        scaling=query.shape[-1] ** -0.5 if scaling is None else scaling,
        softcap=options.get("softcap"),
    )
    watch = _watch.get() or Watch(())
    layer = watch.layers_seen
    watch.layers_seen += 1
    for observer in watch.observers:
        observer.before(layer, attention)
    if attention.softcap:
        output = _softcapped_output(attention, value[0])[None]
    else:
        output, _ = sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    for observer in watch.observers:
        observer.after(layer, output[0])
    return output, None


def _softcapped_output(attention: LayerAttention, value: Tensor) -> Tensor:
    """The fused kernel cannot cap logits, so go through the map a few rows at a time."""
    heads, tokens, _ = attention.query.shape
    blocks = []
    for rows in torch.arange(tokens, device=value.device).split(_SOFTCAP_ROWS):
        weights = attention.weights(rows, tokens).to(value.dtype).view(len(value), -1, tokens)
        blocks.append((weights @ value).view(heads, len(rows), -1).transpose(0, 1))
    return torch.cat(blocks)


AttentionInterface.register(IMPLEMENTATION, _attend)
# Without a mask function of the same name, transformers builds no mask and sliding windows vanish.
AttentionMaskInterface.register(IMPLEMENTATION, sdpa_mask)
