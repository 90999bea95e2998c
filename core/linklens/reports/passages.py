"""A run's passages as people tell them apart, and how one head or combination does on each."""

import re
from collections import Counter
from functools import lru_cache
from textwrap import shorten
from typing import NamedTuple

from linklens.arrays import Ints
from linklens.coreference.metrics import COUNTS, LINK_COUNTS
from linklens.corpora.load import BUILT_IN
from linklens.corpora.scripts import is_mostly_unspaced
from linklens.store.attachments import Combination
from linklens.store.runs import Run
from linklens.studies.heads.systems import System

ORDERS = {"best": "Head's best passages", "worst": "Head's worst passages", "corpus": "Place in the corpus"}
LABEL = "{place} · {right}/{anaphors} right · {opening}"
EVERY_HEAD_MARK = "▦"
_OPENING_CHARACTERS = 36
# Project Gutenberg's number and the labelling tool's suffix, as the public corpora put them in a book's name.
_CATALOGUE_MARKS = re.compile(r"^\d+_|_\d+$|_brat$")


class Tally(NamedTuple):
    right: int
    anaphors: int

    @property
    def share(self) -> float:
        return self.right / max(self.anaphors, 1)


def on_every_head(passages: int) -> str:
    return f"Every head is stored on {passages} of this run's passages, marked {EVERY_HEAD_MARK} in the list."


def book_title(run: Run, book: str) -> str:
    """A user's own names are left as they are."""
    if run.corpus not in BUILT_IN:
        return book
    return shorten(_CATALOGUE_MARKS.sub("", book).replace("_", " ").title(), 40, placeholder="…")


@lru_cache(maxsize=16)
def places(run: Run) -> dict[str, str]:
    """For each passage's id, its book and, if the book has several in this run, its number among them."""
    titles = [book_title(run, book) for book in run.books]
    sizes = Counter(titles)
    seen = Counter[str]()
    named = {}
    for passage_id, title in zip(run.ids, titles, strict=True):
        seen[title] += 1
        named[passage_id] = f"{title} {seen[title]}" if sizes[title] > 1 else title
    return named


def opening_words(text: str, length: int = _OPENING_CHARACTERS) -> str:
    """Cut between words, where there is a space to cut at."""
    start = " ".join(text[: 10 * length].split())
    if is_mostly_unspaced(start):  # its characters are twice as wide
        return start if len(start) <= length // 2 else start[: length // 2] + "…"
    if len(start) <= length:
        return start
    return (start[: length + 1].rpartition(" ")[0] or start[:length]) + "…"


def tallied_slice(run: Run, system: System, slice_name: str) -> str:
    """A combination has no scores by slice, and an older run lacks some."""
    return slice_name if slice_name in run.slices and not isinstance(system, Combination) else "all"


def tally_arrays(run: Run, system: System, slice_name: str = "all") -> tuple[Ints, Ints]:
    """Each passage's right links and anaphors, in the slice that `tallied_slice` gives. They need no stored links."""
    if isinstance(system, Combination):
        counts = dict(zip(COUNTS, system.counts, strict=True))
    else:
        place = run.scores.place_of(tallied_slice(run, system, slice_name))
        counts = dict(zip(LINK_COUNTS, run.scores.slice_counts[:, place, :, run.index(system)], strict=True))
    return counts["right"].astype(int), counts["anaphors"].astype(int)


def tallies(run: Run, system: System, slice_name: str = "all") -> dict[str, Tally]:
    """The same, by id."""
    right, anaphors = tally_arrays(run, system, slice_name)
    return dict(zip(run.ids, map(Tally, right.tolist(), anaphors.tolist()), strict=True))
