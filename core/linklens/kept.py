"""What a worker keeps loaded from one job to the next. Any other process loads afresh each time."""

import gc
import sys
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from typing import Any, Generic, TypeVar, cast

Loaded = TypeVar("Loaded")
is_keeping: ContextVar[bool] = ContextVar("is keeping", default=False)
_held: dict["Slot[Any]", tuple[Hashable, object]] = {}


class Slot(Generic[Loaded]):
    """Holds one thing. Those who get it must leave it as they found it."""

    def get(self, key: Hashable, load: Callable[[], Loaded]) -> Loaded:
        """`key` must cover all that `load` depends on."""
        if not is_keeping.get():
            return load()
        if self in _held and _held[self][0] != key:
            del _held[self]
            _collect()  # first, since there may be no room for both
        if self not in _held:
            _held[self] = key, load()
        return cast(Loaded, _held[self][1])


def release_all() -> None:
    if _held:
        _held.clear()
        _collect()


def _collect() -> None:
    gc.collect()
    return_spare_gpu_memory()


def return_spare_gpu_memory() -> None:
    """Torch holds on to what it has freed, out of other programs' reach."""
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        torch.cuda.empty_cache()
