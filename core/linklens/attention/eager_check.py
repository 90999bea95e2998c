"""An untested family is let in only if the weights that we observe equal its own eager attention's."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn

from linklens.attention.hook import IMPLEMENTATION, LayerAttention, Observer, watching

_TOLERANCE = 1e-3
# Even in float32, a logit of 100,000 is rounded enough to move a weight.
_TOLERANCE_A_LOGIT = 2e-6


class _FullMaps(Observer):
    def __init__(self) -> None:
        self.layers: list[torch.Tensor] = []
        self.largest_logit = 0.0

    def before(self, layer: int, attention: LayerAttention) -> None:
        tokens = attention.query.shape[1]
        self.layers.append(attention.weights(torch.arange(tokens, device=attention.query.device), slice(0, tokens)))
        lengths = (float(states.norm(dim=-1).max()) for states in (attention.query, attention.key))
        self.largest_logit = max(self.largest_logit, next(lengths) * next(lengths) * attention.scaling)


def layer_stack(network: Any, layers: int) -> list[nn.Module]:
    stacks = (part for part in network.base_model.modules() if isinstance(part, nn.ModuleList))
    return list(next((stack for stack in stacks if len(stack) == layers), []))


@contextmanager
def in_float32(network: Any, layers: int) -> Iterator[None]:
    """So that rounding cannot fail the check. One layer is widened at a time, as the whole model may not fit."""
    stack = layer_stack(network, layers)
    inside = {part for layer in stack for part in layer.modules()}
    originals: dict[nn.Parameter, torch.Tensor] = {}

    def widen(module: nn.Module, _inputs: object) -> None:
        for weight in module.parameters(recurse=module in inside):
            if weight.is_floating_point():
                originals.setdefault(weight, weight.data)
                weight.data = weight.data.float()

    def narrow(module: nn.Module, *_: object) -> None:
        for weight in module.parameters(recurse=module in inside):
            weight.data = originals.pop(weight, weight.data)

    units = [*stack, *(part for part in network.modules() if part not in inside)]
    hooks = [unit.register_forward_pre_hook(widen) for unit in units]
    hooks += [unit.register_forward_hook(narrow, always_call=True) for unit in units]
    try:
        yield
    finally:
        for hook in hooks:
            hook.remove()


def agrees_with_eager(network: Any, layers: int) -> bool:
    """On a short input. The network comes with eager attention, and is left with ours."""
    ids = torch.arange(3, 19, device=network.device)[None]
    maps = _FullMaps()
    with in_float32(network, layers):
        with watching(mode=torch.no_grad):
            expected = network.base_model(ids, output_attentions=True, use_cache=False).attentions
        network.set_attn_implementation(IMPLEMENTATION)
        with watching(maps, mode=torch.no_grad):
            network.base_model(ids, use_cache=False)
    tolerance = _TOLERANCE + _TOLERANCE_A_LOGIT * maps.largest_logit
    return len(maps.layers) == layers and all(
        torch.allclose(ours, theirs[0].float(), atol=tolerance)
        for ours, theirs in zip(maps.layers, expected, strict=True)
    )
