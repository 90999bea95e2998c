"""Skipping the layers below an intervention, whose output is the same in every pass over one input."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from torch import nn

from linklens.attention.eager_check import layer_stack
from linklens.attention.model import TESTED_FAMILIES, Model


def skippable_layers(model: Model) -> list[nn.Module]:
    """In other families a layer may leave more behind than its output, such as keys that later layers share.

    So may a hook, which would also act a second time on the output that is replayed.
    """
    is_plain = model.family in TESTED_FAMILIES and not model.ref.is_altered
    return layer_stack(model.network, model.shape[0]) if is_plain else []


@contextmanager
def recording(layers: Sequence[nn.Module]) -> Iterator[list[Any]]:
    outputs: list[Any] = []
    hooks = [layer.register_forward_hook(lambda _layer, _inputs, output: outputs.append(output)) for layer in layers]
    try:
        yield outputs
    finally:
        for hook in hooks:
            hook.remove()


@contextmanager
def replaying(layers: Sequence[nn.Module], outputs: Sequence[Any]) -> Iterator[None]:
    """Each layer gives the last of `outputs` at once."""
    replaced = [vars(layer).get("forward") for layer in layers]  # accelerate has its own there
    try:
        for layer in layers:
            layer.forward = lambda *_args, **_options: outputs[-1]
        yield
    finally:
        for layer, forward in zip(layers, replaced, strict=True):
            del layer.forward
            if forward:
                layer.forward = forward
