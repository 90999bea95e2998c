"""Keeping transformers from fetching compiled kernels from the hub and running them.

They are code that no revision pins, they cannot be had offline, and some have no backward pass.
"""

from typing import Any

from linklens.errors import LinklensError

# For `from_pretrained`, which otherwise swaps them in on a GPU.
NO_HUB_KERNELS = {"use_kernels": False}
# These fetch one whatever they are told: families as they are built, and quantisations as they run.
_FAMILIES = ("mra", "rwkv", "yoso")
_QUANTISATIONS = ("eetq", "nvfp4")
# These do so unless their weights are unpacked in loading.
_UNPACKABLE = ("fp8", "metal", "mxfp4", "mxfp8")


def without_hub_kernels(config: Any, name: str) -> Any:
    """A model's configuration, cleared of all that asks for one."""
    for part in (config, config.get_text_config()):
        quantisation = getattr(part, "quantization_config", None) or {}
        method = quantisation.get("quant_method")
        if part.model_type in _FAMILIES or method in _QUANTISATIONS:
            needs = f"quantisation '{method}'" if method in _QUANTISATIONS else f"architecture '{part.model_type}'"
            raise LinklensError(f"{name}: the {needs} is not supported, because it runs code from the hub.")
        if method in _UNPACKABLE:
            quantisation["dequantize"] = True
    config._attn_implementation = None
    config._experts_implementation = None
    return config
