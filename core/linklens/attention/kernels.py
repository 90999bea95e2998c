"""Quicker ways to the same float32 arithmetic on a CPU. They are lent to a model for one pass and then taken back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import SiLUActivation
from transformers.pytorch_utils import Conv1D

# Each computes down(act(gate(x)) * up(x)) and nothing else.
_GATED_BLOCKS = ("LlamaMLP", "MistralMLP", "Qwen2MLP", "Qwen3MLP")


@cache
def prefers_onednn() -> bool:
    """MKL, torch's default, leaves AVX-512 unused on AMD processors. On those without it the two are level."""
    features = torch.cpu.get_capabilities()
    is_amd = str(features.get("cpu_name", "")).startswith("AMD")
    return is_amd and bool(features.get("avx512_f")) and torch.backends.mkldnn.is_available()


def _onednn_linear(weight: Tensor, bias: Tensor | None, inputs: Tensor) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


def _onednn_gated(block: Any, inputs: Tensor) -> Tensor:
    product = torch.ops.mkldnn._linear_pointwise
    gate = product(inputs, block.gate_proj.weight, None, "swish", [], "")
    return block.down_proj(product.binary(inputs, gate, block.up_proj.weight, None, "mul"))


class _GatedInPlace:
    """Every layer works in the same two buffers. Fresh ones of this size are paged in anew each time."""

    def __init__(self) -> None:
        self._buffers = torch.empty(0)

    def __call__(self, block: Any, inputs: Tensor) -> Tensor:
        gate, up = self._buffers.resize_(2, *inputs.shape[:-1], block.gate_proj.out_features)
        torch.matmul(inputs, block.gate_proj.weight.T, out=gate)
        torch.matmul(inputs, block.up_proj.weight.T, out=up)
        return block.down_proj(nn.functional.silu(gate, inplace=True).mul_(up))


def _is_plain_gated(module: Any) -> bool:
    """An adapter, a hook or a bias on either input projection would be lost by reading its weight alone."""
    return (
        type(module).__name__ in _GATED_BLOCKS
        and isinstance(module.act_fn, SiLUActivation | nn.SiLU)
        and all(type(part) is nn.Linear and part.bias is None for part in (module.gate_proj, module.up_proj))
        and not any(part._forward_hooks or part._forward_pre_hooks for part in module.children())
    )


def _replacements(network: Any) -> Iterator[tuple[Any, Callable[[Tensor], Tensor]]]:
    onednn = prefers_onednn()
    gated = _onednn_gated if onednn else _GatedInPlace()
    for module in network.modules():
        if _is_plain_gated(module):
            yield module, partial(gated, module)
        elif onednn and type(module) is nn.Linear:
            yield module, partial(_onednn_linear, module.weight, module.bias)
        elif onednn and type(module) is Conv1D:  # GPT-2's linear layer, stored transposed
            yield module, partial(_onednn_linear, module.weight.T, module.bias)


@contextmanager
def quick_kernels(network: Any) -> Iterator[None]:
    """For inference only. A module whose `forward` someone else has replaced, as accelerate does, is left alone."""
    applies = all(weight.is_cpu and weight.dtype == torch.float32 for weight in network.parameters())
    lent = [pair for pair in _replacements(network) if "forward" not in vars(pair[0])] if applies else []
    try:
        for module, forward in lent:
            module.forward = forward
        yield
    finally:
        for module, _ in lent:
            del module.forward
