"""Choosing a device, and explaining when memory runs out."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from linklens.errors import LinklensError, first_line

SPREAD = "spread"
# As torch words it for a GPU, for Linux and macOS, and for Windows.
_NO_MEMORY = re.compile("out of memory|allocate memory|not enough memory|bad_alloc|bad allocation", re.IGNORECASE)


def choose_device(device: str | None) -> str:
    """`spread` lays the model's layers over every GPU."""
    if device in (None, "auto"):
        return "cuda" if torch.cuda.is_available() else "cpu"
    if device != SPREAD:
        try:
            torch.zeros(1, device=device).cpu()
        except Exception as error:  # torch has a different class for each way that a device can be absent
            raise LinklensError(f"The device {device!r} cannot be used here: {first_line(error)}") from error
    return str(device)


def has_bfloat16(device: str) -> bool:
    """Whether the hardware computes it natively."""
    if device.startswith("cuda") or (device == SPREAD and torch.cuda.is_available()):
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    return device in ("cpu", SPREAD) and bool(features.get("amx_bf16") or features.get("avx512_bf16"))


@contextmanager
def memory_advice(doing: str, dtype: str | None = None) -> Iterator[None]:
    """`dtype` is the precision in use, where a lower one could help."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not _NO_MEMORY.search(str(error)):
            raise
        halved = "--dtype bfloat16 (half the size, stored as a run of its own), " if dtype == "float32" else ""
        raise LinklensError(
            f"Out of memory while {doing}. Finished passages are kept, and the same command goes on from them. "
            f"Free some memory, or try {halved}--device {SPREAD} (several GPUs), --device cpu, or a smaller model."
        ) from error
