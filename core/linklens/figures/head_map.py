"""Every head's links on one passage, packed small enough to travel with the page. assets/head_links.js reads them."""

import base64
import threading
import zlib

import numpy as np
from cachetools import LRUCache, cached

from linklens.coreference.anaphors import is_anaphor
from linklens.coreference.head_scores import hidden_antecedents
from linklens.coreference.links import PassageLinks
from linklens.corpora.passage import Passage
from linklens.figures.view_data import PackedMap
from linklens.store.compact import LEVEL_WEIGHTS, steps_back, weight_levels
from linklens.store.links import Detail
from linklens.store.runs import Run

# With the script, the text and the page's lists, this keeps a passage under 400 kB.
MAX_PACKED_CHARACTERS = 205_000
# A crowded passage makes room by merging so many neighbouring levels of weight. Its links are never thinned.
_MERGES = (1, 2, 4, 8, 16)
# Half the time of zlib's usual level, for 2% more bytes.
_EFFORT = 4


def head_map(run: Run, passage: Passage) -> PackedMap | None:
    """None where some head's links are not stored, or there is no anaphor to link."""
    stored = run.link_store.find(passage.input_key, run.heads, Detail.COARSE, runners_up=False)
    if stored is None or not is_anaphor(passage).any():
        return None
    return pack_map(f"{run.link_store.key}-{passage.key}", run.shape, passage, stored.links)


@cached(LRUCache(16), key=lambda key, *_: key, lock=threading.Lock())
def pack_map(key: str, shape: tuple[int, int], passage: Passage, links: PassageLinks) -> PackedMap:
    anaphors = is_anaphor(passage)
    high, low = np.divmod(steps_back(links)[:, anaphors].astype(np.uint16), 256)
    levels = weight_levels(links.weights[:, anaphors, 0])
    after_steps = zlib.compressobj(_EFFORT)
    steps = after_steps.compress(np.stack([low, high]).astype(np.uint8).tobytes())
    for merged in _MERGES:
        rest = after_steps.copy()
        packed = base64.b64encode(steps + rest.compress((levels // merged).tobytes()) + rest.flush()).decode()
        if len(packed) <= MAX_PACKED_CHARACTERS:
            break
    weights = np.median(LEVEL_WEIGHTS.reshape(-1, merged), axis=1)
    return {
        "key": key,
        "shape": shape,
        "packed": packed,
        "levelWeights": [float(f"{weight:.3g}") for weight in weights],
        "hidden": [np.flatnonzero(layer).tolist() for layer in hidden_antecedents(passage, links)],
    }
