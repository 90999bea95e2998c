"""Slices from the labels that a corpus puts on its mentions. Each is named as its label is, such as type=person."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

from linklens.coreference.anaphors import is_anaphor
from linklens.corpora.passage import Passage

# With more values it is a name or a number, and no class.
MAX_VALUES = 10
MAX_TYPES = 30
MAX_OWN_SLICES = 60


def is_own_slice(name: str) -> bool:
    return "=" in name


def own_slices(passages: Sequence[Passage]) -> tuple[list[str], list[str]]:
    """The labels that anaphors have, the commonest of each field first, and a note on the fields that are left out."""
    fields: dict[str, Counter[str]] = {}
    for passage in (one for one in passages if one.labels):
        for start, end, _ in compress(passage.mentions, is_anaphor(passage).tolist()):
            for label in passage.labels.get((start, end), ()):
                fields.setdefault(label.partition("=")[0], Counter())[label] += 1
    names: list[str] = []
    left_out = []
    for field in sorted(fields, key=lambda field: (field != "type", len(fields[field]), field)):
        labels = [label for label, _ in fields[field].most_common()]
        if field == "link" and len(labels) == 1:  # it would be every anaphor
            continue
        if len(labels) <= (MAX_TYPES if field == "type" else MAX_VALUES) and len(names) + len(labels) <= MAX_OWN_SLICES:
            names += labels
        else:
            left_out.append(f"{field} ({len(labels):,} values)")
    return names, [f"These labels have too many values to give slices: {', '.join(left_out[:10])}."] * bool(left_out)
