"""What a passage's text and labels say. It is the same for every head, and so is worked out once."""

import threading
from dataclasses import dataclass
from functools import cached_property

from cachetools import LRUCache, cached

from linklens.arrays import Bools, Ints
from linklens.coreference.anaphors import is_anaphor, is_right
from linklens.coreference.baselines import rules
from linklens.coreference.entities import entity_names
from linklens.coreference.slices import SLICES, slice_members, word_positions
from linklens.corpora.passage import Passage


@dataclass(frozen=True)
class PassageFacts:
    passage: Passage

    @cached_property
    def anaphors(self) -> Bools:
        return is_anaphor(self.passage)

    @cached_property
    def rules(self) -> Ints:
        return rules(self.passage)

    @cached_property
    def rules_fail(self) -> Bools:
        return ~is_right(self.passage, self.rules)

    @cached_property
    def names(self) -> dict[int, str]:
        return entity_names(self.passage)

    @cached_property
    def _word_positions(self) -> Ints:
        return word_positions(self.passage)

    @cached_property
    def _slices(self) -> dict[str, Bools]:
        return dict(zip(SLICES, slice_members(self.passage), strict=True))

    def members(self, slice_name: str) -> Bools:
        return self.anaphors if slice_name == "all" else self._slices[slice_name]

    def words_back(self, links: Ints) -> Ints:
        return self._word_positions - self._word_positions[links]


@cached(LRUCache(4096), key=lambda passage: (passage.key, *passage.entity_names.items()), lock=threading.Lock())
def facts_of(passage: Passage) -> PassageFacts:
    return PassageFacts(passage)
