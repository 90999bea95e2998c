"""Finding the code in a model that its libraries did not put there. What such code does cannot be hashed."""

import sys
from collections.abc import Iterator
from functools import partial
from types import FunctionType, MethodType
from typing import Any

from torch import nn
from torch._dynamo.eval_frame import OptimizedModule, innermost_fn

_LIBRARIES = {"torch", "transformers", "peft", "accelerate", "kernels", "bitsandbytes", "huggingface_hub"}
_KNOWN = _LIBRARIES | sys.stdlib_module_names | {"typing_extensions"}
_HOOK_LISTS = ("_forward_pre_hooks", "_forward_hooks", "_backward_pre_hooks", "_backward_hooks")
# The libraries leave these on an ordinary model, and they change no value.
_IDLE_HOOKS = ("output_capturing_hook", "make_inputs_require_grads", "make_inputs_require_grad")


def alterations(network: nn.Module) -> list[str]:
    """Each in a few words. There are none where the weights and settings say all that the model computes."""
    found = list(_global_hooks())
    for place, module in network.named_modules():
        found += [f"{what} on {place or 'the model'}" for what in (*hooks_on(module), *_replaced_on(module))]
    classes = _classes(network)
    for kind in classes:
        found += _foreign_functions(kind) if is_library_code(kind) else [f"the class {kind.__qualname__}"]
    for file in dict.fromkeys(kind.__module__ for kind in classes):
        if file.startswith("transformers.models."):
            found += _foreign_functions(sys.modules[file])
    return found


def alterations_of_the_process(network: nn.Module) -> list[str]:
    """Those that reach even a model that has just been loaded."""
    ours = (kind for kind in _classes(network) if is_library_code(kind))
    patched = (kind for kind in ours if not is_library_code(vars(kind).get("forward")))
    return [*_global_hooks(), *(f"a replaced {kind.__name__}.forward" for kind in patched)]


def hooks_on(module: nn.Module) -> Iterator[str]:
    for hooks in _HOOK_LISTS:
        for hook in getattr(module, hooks).values():
            if not (_name(hook) in _IDLE_HOOKS and is_library_code(hook)):
                yield f"the hook {_name(hook)}"


def runs_its_own_forward(module: Any) -> bool:
    """Even if that is compiled, moved between devices by accelerate, or swapped for a kernel from the hub."""
    own = vars(module)
    if "forward" not in own or isinstance(module, OptimizedModule):
        return True
    forward: Any = innermost_fn(own["forward"])
    if isinstance(forward, partial) and _package(forward.func) == "accelerate":
        if type(own.get("_hf_hook")).__name__ != "AlignDevicesHook" or not is_library_code(type(module._hf_hook)):
            return False
        forward = innermost_fn(module._old_forward)
    if not isinstance(forward, MethodType) or forward.__self__ is not module:
        return False
    kernel = getattr(own.get("_kernel_repo"), "layer_name", None)
    kind: Any = type(module)
    return forward.__func__ is kind.forward or forward.__qualname__ == f"{kernel}.forward"


def is_library_code(code: Any) -> bool:
    """Through partials, bound methods and decorators. What is not code at all passes."""
    if isinstance(code, partial):
        return all(map(is_library_code, (code.func, *code.args, *code.keywords.values())))
    if isinstance(code, MethodType | staticmethod | classmethod):
        return is_library_code(code.__func__)
    if not callable(code) or isinstance(code, nn.Module):
        return True
    return _package(code) in _KNOWN and is_library_code(getattr(code, "__wrapped__", None))


def _package(code: Any) -> str:
    if isinstance(code, FunctionType):  # whose __module__ is another's after functools.wraps
        home = code.__globals__.get("__name__", "")
    else:
        home = (code if isinstance(code, type) else type(code)).__module__
    return str(home).partition(".")[0]


def _name(code: Any) -> str:
    return getattr(code, "__name__", type(code).__name__)


def _global_hooks() -> Iterator[str]:
    for hooks in _HOOK_LISTS:
        for hook in getattr(nn.modules.module, f"_global{hooks}").values():
            yield f"the global hook {_name(hook)}"


def _replaced_on(module: nn.Module) -> Iterator[str]:
    for name, value in vars(module).items():
        if not (runs_its_own_forward(module) if name in ("forward", "_old_forward") else is_library_code(value)):
            yield f"a replaced {name}"


def _classes(network: nn.Module) -> list[type]:
    return list(dict.fromkeys(kind for module in network.modules() for kind in type(module).__mro__))


def _foreign_functions(owner: Any) -> list[str]:
    """Of a library's class or file."""
    return [f"a replaced {owner.__name__}.{name}" for name, value in vars(owner).items() if not is_library_code(value)]
