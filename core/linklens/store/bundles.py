"""Many short passages' links in one file, for shipping. Alone, each would be mostly its own header."""

import zipfile
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np

from linklens.coreference.links import PassageLinks
from linklens.errors import DamagedFileError
from linklens.files import Stamp
from linklens.store.compact import pack_first_choices, unpack_first_choices
from linklens.store.layout import Layout
from linklens.store.schema import BundleMeta, LinksMeta

_LAYOUT = Layout(
    BundleMeta,
    axes={
        "heads": ("head", "layer and number"),
        "level_weights": ("level",),
        "back": ("head", "mention"),
        "levels": ("head", "mention"),
        "tokens": ("mention", "first and end"),
        "mentions": ("passage",),
        "windows": ("passage", "layer"),
        "length": ("passage",),
    },
)


def pack_bundle(meta: LinksMeta, by_input: Mapping[str, PassageLinks]) -> bytes:
    """First choices with coarse weights. Every passage has the same heads."""
    parts = [pack_first_choices(links, coarse=True) for links in by_input.values()]
    arrays = (
        {name: parts[0][name] for name in ("heads", "level_weights")}
        | {name: np.hstack([part[name] for part in parts]) for name in ("back", "levels")}
        | {name: np.stack([part[name] for part in parts]) for name in ("windows", "length")}
        | {"tokens": np.vstack([part["tokens"] for part in parts])}
        | {"mentions": np.array([len(part["tokens"]) for part in parts])}
    )
    return _LAYOUT.write(BundleMeta(**dict(meta), inputs=list(by_input)), arrays, zipfile.ZIP_LZMA)


@lru_cache(maxsize=8)
def read_bundle(path: Path, _stamp: Stamp) -> tuple[LinksMeta, dict[str, PassageLinks]]:
    meta, arrays, _ = _LAYOUT.read(path)
    _LAYOUT.check_sizes(arrays, path, passage=len(meta.inputs))
    ends = arrays["mentions"].cumsum()
    by_input = {}
    try:
        for n, input_key in enumerate(meta.inputs):
            own = slice(ends[n] - arrays["mentions"][n], ends[n])
            of_mentions = {name: arrays[name][:, own] for name in ("back", "levels")} | {
                "tokens": arrays["tokens"][own]
            }
            of_passage = {name: arrays[name][n] for name in ("windows", "length")}
            by_input[input_key] = unpack_first_choices(arrays | of_mentions | of_passage)
    except (TypeError, ValueError, LookupError) as error:
        raise DamagedFileError(f"{path} is damaged (its arrays are not links: {error}).") from error
    return LinksMeta(linklens=meta.linklens, device=meta.device, rounded=True), by_input
