"""Every head of a model as a citation ranker, under citation-heads/."""

from dataclasses import dataclass

import numpy as np

from linklens.arrays import Arrays, Floats, Ints
from linklens.citations.xts import WIDTHS
from linklens.store.layout import Layout
from linklens.store.schema import CitationHeadsMeta
from linklens.store.shelf import SMALLEST, ResultShelf

SHADES = 15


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


@dataclass(frozen=True)
class CitationHeadsShelf(ResultShelf[CitationHeads]):
    layout = Layout(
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
    compression = SMALLEST

    def place(self, key: str) -> str:
        return f"citation-heads/{key}.npz"

    def checked(self, meta: CitationHeadsMeta, arrays: Arrays, name: str) -> CitationHeads:
        cells = {"citance and sentence": sum(topic.citances * topic.sentences for topic in meta.topics)}
        self.layout.check_sizes(arrays, name, head=meta.model.layers * meta.model.heads, **cells)
        return CitationHeads(meta, **arrays)
