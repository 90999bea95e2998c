"""Stretches of a text, which may lie inside one another but not across."""

from collections.abc import Iterable

import numpy as np

Span = tuple[int, int]


def not_crossing(spans: Iterable[Span]) -> list[Span]:
    """Of two that overlap, with neither inside the other, the first stays."""
    listed = np.array(list(spans), dtype=np.int64).reshape(-1, 2)
    starts, ends = listed.T
    is_kept = np.zeros(len(listed), dtype=bool)
    for number, (start, end) in enumerate(listed.tolist()):
        crosses = ((starts < start) & (start < ends) & (ends < end)) | (
            (start < starts) & (starts < end) & (end < ends)
        )
        is_kept[number] = not (crosses & is_kept).any()
    return [(start, end) for start, end in listed[is_kept].tolist()]
