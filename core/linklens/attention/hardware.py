"""Choosing a device and a precision, and explaining when memory runs out."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from linklens.errors import LinklensError, first_line

SPREAD = "spread"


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


def choose_dtype(device: str) -> str:
    """bfloat16 changes a few links, so it is chosen only where the hardware computes it natively."""
    if device.startswith("cuda") or (device == SPREAD and torch.cuda.is_available()):
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        native = device in ("cpu", SPREAD) and bool(features.get("amx_bf16") or features.get("avx512_bf16"))
    return "bfloat16" if native else "float32"


@contextmanager
def memory_advice(doing: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        message = str(error).lower()
        if isinstance(error, RuntimeError) and "out of memory" not in message and "allocate memory" not in message:
            raise
        raise LinklensError(
            f"Out of memory while {doing}. Finished passages are kept, and the same command goes on from them. "
            "Free some memory, or try --dtype bfloat16 (half the size, stored as a run of its own), "
            f"--device {SPREAD} (several GPUs), --device cpu, or a smaller model."
        ) from error
