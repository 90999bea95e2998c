"""What the labels say about each mention: its candidates, and whether it has an antecedent."""

import numpy as np

from linklens.arrays import Bools, Ints
from linklens.coreference.links import NO_LINK
from linklens.corpora.passage import Passage


def candidate_counts(passage: Passage) -> Ints:
    """Mentions are sorted, so a mention's candidates are the first so many: those that start before it."""
    starts = passage.spans[:, 0]
    return np.searchsorted(starts, starts)


def nearest_sharing(passage: Passage, wanted: list[list[object]], offered: list[list[object]]) -> Ints:
    """For each mention, the nearest candidate that offers a key it wants: the last to start, then the shortest."""
    starts = passage.spans[:, 0].tolist()
    latest: dict[object, int] = {}
    links = []
    seen = 0
    for keys, count in zip(wanted, candidate_counts(passage).tolist(), strict=True):
        for candidate in reversed(range(seen, count)):
            latest.update(dict.fromkeys(offered[candidate], candidate))
        seen = count
        found = [latest[key] for key in keys if key in latest]
        links.append(max(found, key=lambda candidate: (starts[candidate], -candidate), default=NO_LINK))
    return np.array(links, dtype=np.int64)


def true_antecedents(passage: Passage) -> Ints:
    """The nearest candidate of each mention's own entity, or NO_LINK."""
    keys: list[list[object]] = [[entity] for entity in passage.entities.tolist()]
    return nearest_sharing(passage, keys, keys)


def is_anaphor(passage: Passage) -> Bools:
    return true_antecedents(passage) != NO_LINK


def is_right(passage: Passage, links: Ints) -> Bools:
    """`links` has the mentions on its last axis."""
    return (links != NO_LINK) & (passage.entities[links] == passage.entities)
