"""Each head's most telling links in a corpus, found for many heads and slices in one reading of the stored links."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linklens.arrays import Bools, Ints
from linklens.coreference.anaphors import is_right
from linklens.corpora.passage import Passage
from linklens.head import Head
from linklens.reports.passage_facts import facts_of
from linklens.store.links import Detail
from linklens.store.runs import Run

# For each kind of example, the flag that admits a link and the field by which it is ranked.
CRITERIA = {
    "confident-errors": ("is_wrong", "weight"),
    "longest-right": ("is_right", "words_back"),
    "beats-rules": ("beats_rules", "weight"),
}
_NUMBERS = dict.fromkeys(("passage", "mention", "antecedent", "words_back"), np.int32) | {"weight": np.float32}
_FLAGS = dict.fromkeys(("is_coarse", "is_wrong", "is_right", "beats_rules"), np.bool_)
_LINK = np.dtype([*_NUMBERS.items(), *_FLAGS.items()])
_LINKS_AT_ONCE = 1_000_000

Links = NDArray[Any]  # of _LINK, with a row for each head. Where a head's link is not stored, no flag is set.


class Strongest(NamedTuple):
    by_slice: dict[str, dict[str, Links]]  # and by kind. A row that has too few is filled up with links not admitted.
    stored: Bools  # (heads, passages)
    coarse: Bools  # (heads,): whether any of its weights are


class _Read(NamedTuple):
    links: Links
    members: Bools  # (slices, anaphors)
    stored: Bools  # (heads,)
    coarse: Bools


def _read(run: Run, passage: Passage, number: int, heads: Ints, slices: Sequence[str]) -> _Read:
    facts = facts_of(passage)
    anaphors = np.flatnonzero(facts.anaphors)
    links = np.zeros((len(heads), len(anaphors)), _LINK)
    links["passage"] = number
    links["mention"] = anaphors
    stored, coarse = np.zeros((2, len(heads)), dtype=bool)
    for copy in run.link_store.copies(passage.input_key, Detail.COARSE, runners_up=False):
        row_of = np.full(len(run.heads), -1)
        row_of[copy.links.heads.astype(int) @ (run.shape[1], 1)] = np.arange(len(copy.links.heads))
        new = ~stored & (row_of[heads] >= 0)
        rows = row_of[heads[new]]
        chosen = copy.links.candidates[rows, :, 0]
        right = is_right(passage, chosen)
        fields = {
            "antecedent": chosen,
            "weight": copy.links.weights[rows, :, 0],
            "words_back": facts.words_back(chosen),
            "is_right": right,
            "is_wrong": ~right,
            "beats_rules": right & facts.rules_fail,
        }
        for name, values in fields.items():
            links[name][new] = values[:, anaphors]
        coarse[new] = copy.detail == Detail.COARSE
        stored |= new
        if stored.all():
            break
    links["is_coarse"] = coarse[:, None]
    return _Read(links, np.array([facts.members(name)[anaphors] for name in slices]), stored, coarse)


def _batches(passages: Iterable[_Read]) -> Iterator[list[_Read]]:
    batch: list[_Read] = []
    size = 0
    for one in passages:
        batch.append(one)
        size += one.links.size
        if size >= _LINKS_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield from filter(None, [batch])


def _first(links: Links, kind: str, top: int, columns: Ints) -> Links:
    """Among these columns. Of two that are as strong, the earlier in the corpus."""
    flag, strength = CRITERIA[kind]
    weakness = np.where(links[flag][:, columns], -links[strength][:, columns].astype(np.float32), np.inf)
    return np.take_along_axis(links, columns[np.argsort(weakness, axis=1, kind="stable")[:, :top]], axis=1)


def strongest_links(
    run: Run, passages: Iterable[Passage], heads: Sequence[Head], top: int, slices: Sequence[str]
) -> Strongest:
    numbers = np.array([run.index(head) for head in heads])
    by_slice = {name: {kind: np.zeros((len(heads), 0), _LINK) for kind in CRITERIA} for name in slices}
    stored = []
    coarse = np.zeros(len(heads), dtype=bool)
    for batch in _batches(_read(run, passage, n, numbers, slices) for n, passage in enumerate(passages)):
        links = np.concatenate([one.links for one in batch], axis=1)
        members = np.concatenate([one.members for one in batch], axis=1)
        for by_kind, is_member in zip(by_slice.values(), members, strict=True):
            for kind, earlier in by_kind.items():
                both = np.concatenate([earlier, _first(links, kind, top, np.flatnonzero(is_member))], axis=1)
                by_kind[kind] = _first(both, kind, top, np.arange(both.shape[1]))
        stored += [one.stored for one in batch]
        coarse |= np.any([one.coarse for one in batch], axis=0)
    return Strongest(by_slice, np.array(stored, dtype=bool).reshape(-1, len(heads)).T, coarse)
