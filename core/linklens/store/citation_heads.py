"""Every head of a model as a citation ranker, under citation-heads/."""

import zipfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from linklens import settings
from linklens.arrays import Floats, Ints
from linklens.citations.xts import WIDTHS
from linklens.errors import LinklensError, log
from linklens.files import Stamp, stamp, write_atomically
from linklens.store.layout import Layout
from linklens.store.schema import CitationHeadsMeta

SHADES = 15

_LAYOUT = Layout(
    CitationHeadsMeta,
    axes={
        "mrr": ("head", "width"),
        "held_out": ("width",),
        "chance": ("width",),
        "shown": ("shown head",),
        "shades": ("shown head", "citance and sentence"),
    },
    labels={"width": tuple(map(str, WIDTHS))},
)


@dataclass(frozen=True, eq=False)
class CitationHeads:
    meta: CitationHeadsMeta
    mrr: Floats  # (heads, WIDTHS)
    held_out: Floats  # (WIDTHS,): of the best head, when it is chosen without the topic scored; NaN with one topic
    chance: Floats  # (WIDTHS,)
    # The best heads' attention, for drawing: up to SHADES, which is a citance's largest. Topics lie end to end.
    shown: Ints
    shades: Ints

    def shades_of(self, head: int, topic_id: str) -> Ints | None:
        """(citances, sentences), if that head's are kept."""
        start = 0
        for topic in self.meta.topics if head in self.shown else ():
            end = start + topic.citances * topic.sentences
            if topic.id == topic_id:
                return self.shades[self.shown.tolist().index(head), start:end].reshape(topic.citances, -1)
            start = end
        return None


def as_shades(attention: Floats) -> Ints:
    """Along the last axis. Less attention than the empty citance gets is no shade."""
    return np.round(SHADES * attention.clip(0) / attention.max(axis=-1, keepdims=True).clip(1e-12)).astype(np.uint8)


@lru_cache(maxsize=16)
def _read(path: Path, _stamp: Stamp) -> CitationHeads:
    meta, arrays, _ = _LAYOUT.read(path)
    cells = {"citance and sentence": sum(topic.citances * topic.sentences for topic in meta.topics)}
    _LAYOUT.check_sizes(arrays, path, head=meta.model.layers * meta.model.heads, **cells)
    return CitationHeads(meta, **arrays)


def stored_citation_heads() -> list[CitationHeads]:
    """The user's first."""
    found: dict[str, CitationHeads] = {}
    for path in (path for root in settings.result_roots() for path in sorted(root.glob("citation-heads/*.npz"))):
        try:
            found.setdefault(path.stem, _read(path, stamp(path)))
        except LinklensError as error:
            log.warning(f"{error} It is left out until it is computed again.")
    return list(found.values())


def save_citation_heads(result: CitationHeads, root: Path | None = None) -> None:
    data = _LAYOUT.write(result.meta, {name: getattr(result, name) for name in _LAYOUT.axes}, zipfile.ZIP_LZMA)
    write_atomically((root or settings.cache_dir()) / "citation-heads" / f"{result.meta.key}.npz", data)
