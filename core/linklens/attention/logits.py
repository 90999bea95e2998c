"""Float32 logits from a model of any precision. In bfloat16, one between 8 and 16 is rounded to 1/16 nat."""

from typing import Any

import torch
from torch import Tensor, nn


def widen_output_layer(network: Any) -> None:
    """The layer gets float32 weights of its own, so the input embeddings that it is tied to stay as they are."""
    head = network.get_output_embeddings()
    weights = list(head.parameters())
    # A quantised or offloaded weight is more than its data.
    is_plain = all(type(one) is nn.Parameter and one.is_floating_point() and not one.is_meta for one in weights)
    if not is_plain or all(one.dtype == torch.float32 for one in weights):
        return
    for part in head.modules():
        for name, weight in list(part.named_parameters(recurse=False)):
            setattr(part, name, nn.Parameter(weight.detach().float(), requires_grad=False))
    head.register_forward_pre_hook(_widen_input)


def _widen_input(_module: object, inputs: tuple[Tensor]) -> Tensor:
    return inputs[0].float()
