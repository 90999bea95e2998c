"""What a download will cost, in words."""

import math
from contextlib import AbstractContextManager, nullcontext

from linklens.models import ModelRef, has_weights, short_name
from linklens.progress import duration, working_on
from linklens.store.trained import read_finder

_BYTES_A_SECOND = 100e6 / 8


def in_bytes(size: float) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{math.ceil(size / 1e3)} kB"


def download_cost(name: str, size: float) -> str:
    return f"{name} is downloaded first: {in_bytes(size)}, or {duration(size / _BYTES_A_SECOND)} at 100 Mbit/s."


def encoder_download() -> str:
    """Of the finder's. Empty if it is here."""
    finder = read_finder(header_only=True)
    name = f"The mention finder's encoder, {short_name(finder.meta.encoder)},"
    return "" if has_weights(finder.encoder) else download_cost(name, finder.meta.encoder_bytes)


def downloading(model: ModelRef, size: float) -> AbstractContextManager[None]:
    """Around loading it. The size is said first, unless it is here already."""
    return (
        nullcontext() if has_weights(model) else working_on(f"Downloading {short_name(model.name)} ({in_bytes(size)})")
    )
