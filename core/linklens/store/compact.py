"""Links in less room: rounded weights, and every head's first choice without its runners-up."""

from dataclasses import replace

import numpy as np

from linklens.arrays import Arrays, Floats, Ints
from linklens.coreference.links import NO_LINK, PassageLinks

# Mantissa bits kept in rounded weights: a link's is good to 1 part in 16,000, a runner-up's to 1 in 64.
_LINK_BITS = 13
_RUNNER_UP_BITS = 5
# A coarse weight is the middle of its half-octave, so within 19% of the true one. The last level, under 2.2e-5, is 0.
LEVELS_AN_OCTAVE = 2
LEVEL_WEIGHTS = np.append(2 ** (-(np.arange(31) + 0.5) / LEVELS_AN_OCTAVE), 0).astype(np.float32)


def _keep_bits(values: Floats, bits: int) -> Floats:
    """Zeros in the low bits compress away."""
    mantissa, exponent = np.frexp(values)
    return np.ldexp(np.round(mantissa * 2 ** (bits + 1)), exponent - bits - 1).astype(values.dtype)


def rounded(links: PassageLinks) -> PassageLinks:
    weights = _keep_bits(links.weights, _RUNNER_UP_BITS)
    weights[..., 0] = _keep_bits(links.weights[..., 0], _LINK_BITS)
    return replace(
        links, weights=np.minimum(weights, weights[..., :1]), mention_share=np.zeros_like(links.mention_share)
    )


def weight_levels(weights: Floats) -> Ints:
    """Each weight's place in LEVEL_WEIGHTS."""
    octaves = -np.log2(np.maximum(weights, np.finfo(np.float32).tiny))
    return np.clip(octaves * LEVELS_AN_OCTAVE, 0, len(LEVEL_WEIGHTS) - 1).astype(np.uint8)


def steps_back(links: PassageLinks) -> Ints:
    """(heads, mentions): how many mentions back each first choice lies, 0 for none. Small numbers compress well."""
    chosen = links.candidates[:, :, 0]
    back = np.where(chosen == NO_LINK, 0, np.arange(chosen.shape[1]) - chosen)
    return back.astype(np.min_scalar_type(back.max(initial=0)))


def pack_first_choices(links: PassageLinks, *, coarse: bool) -> Arrays:
    """For every mention, not the anaphors alone: like all links, these depend on no label."""
    weights = links.weights[:, :, 0]
    strength: Arrays = (
        {"levels": weight_levels(weights), "level_weights": LEVEL_WEIGHTS}
        if coarse
        else {"first_weights": _keep_bits(weights, _LINK_BITS)}
    )
    shared = {name: getattr(links, name) for name in ("heads", "tokens", "windows", "length")}
    return {"back": steps_back(links), **strength, **shared}


def unpack_first_choices(arrays: Arrays) -> PassageLinks:
    back = arrays["back"].astype(np.int16, casting="same_kind")
    mentions = np.arange(back.shape[1], dtype=np.int16)
    if ((back < 0) | (back > mentions)).any():
        raise ValueError("a link points outside its passage")
    weights = arrays["level_weights"][arrays["levels"]] if "levels" in arrays else arrays["first_weights"]
    return PassageLinks(
        candidates=np.where(back == 0, NO_LINK, mentions - back)[:, :, None],
        weights=weights[:, :, None],
        mention_share=np.broadcast_to(np.float16(0), back.shape),
        **{name: arrays[name] for name in ("heads", "tokens", "windows", "length")},
    )
