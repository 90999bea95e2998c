"""A copy of the user's model that shares its weights, and can be hooked and run without touching it."""

import copy
from typing import Any

import torch
from torch import Tensor, nn
from torch._dynamo.eval_frame import OptimizedModule, innermost_fn
from transformers import PreTrainedModel

from linklens.attention.alterations import is_library_code, runs_its_own_forward

# A module may keep its state in a small buffer, and change it in place. A large one is a mask or quantised weights.
_LARGEST_COPIED_BUFFER = 1 << 16
_FORWARDS = ("forward", "_old_forward")  # the second is where accelerate keeps the first


@torch.inference_mode(False)
def twin_of(network: Any) -> Any:
    """Modules, configuration and hooks of its own, in evaluation mode, neither compiled nor on kernels from the hub."""
    copies: dict[int, Any] = {}
    for module in network.modules():
        # An activation that a hook has left here may be part of a graph, which cannot be copied.
        copies |= {id(value): value.detach().clone() for value in vars(module).values() if isinstance(value, Tensor)}
    for buffer in network.buffers():
        is_large = buffer.numel() > _LARGEST_COPIED_BUFFER
        copies[id(buffer)] = _same_memory(buffer) if is_large else buffer.detach().clone()
    for weight in network.parameters():
        # A quantised weight is of a class that holds more than its data.
        copies[id(weight)] = nn.Parameter(_same_memory(weight), False) if type(weight) is nn.Parameter else weight
    twin = copy.deepcopy(network, copies)
    for module in twin.modules():
        _uncompile(module, copies)
        if isinstance(module, PreTrainedModel) and not is_library_code(type(module)):
            # Transformers decides this from the class's source file, which one made in a notebook lacks.
            vars(module)["_can_set_attn_implementation"] = lambda: True
    _drop_hub_kernels(twin)
    return twin.eval()


def _same_memory(values: Tensor) -> Tensor:
    """Unlike a view, it can take part in a backward pass even if `values` was made under `inference_mode`."""
    if not values.is_inference():
        return values.data
    empty = torch.empty(0, dtype=values.dtype, device=values.device)
    return empty.set_(values.untyped_storage(), values.storage_offset(), values.shape, values.stride())


def _uncompile(module: Any, copies: dict[int, Any]) -> None:
    """A compiled function is not copied, so it would go on running the original."""
    own = vars(module)
    if isinstance(module, OptimizedModule):
        own["forward"] = module._orig_mod.__call__
    for name in _FORWARDS:
        if name in own and (inner := innermost_fn(own[name])) is not own[name]:
            own[name] = copy.deepcopy(inner, copies)


def _drop_hub_kernels(twin: Any) -> None:
    """With them on, transformers fetches more whenever the mode changes, and gradients may be lost."""
    functions = (one for module in twin.modules() for one in vars(module).get("_kernel_funcs", {}).values())
    if not twin.use_kernels and not any("_kernel_repo" in vars(part) for part in (*twin.modules(), *functions)):
        return
    replaced = {
        module: {name: vars(module)[name] for name in _FORWARDS if name in vars(module)}
        for module in twin.modules()
        if not runs_its_own_forward(module)
    }
    twin.reset_kernels()
    for module, forwards in replaced.items():  # which the reset takes off too
        vars(module).update(forwards)
