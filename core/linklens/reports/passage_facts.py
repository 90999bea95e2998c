"""What a passage's text and labels say. It is the same for every head, and so is worked out once."""

import threading
from dataclasses import dataclass
from functools import cached_property

from cachetools import LRUCache, cached

from linklens.arrays import Bools, Ints
from linklens.coreference.anaphors import is_anaphor, is_right
from linklens.coreference.baselines import usual_baseline, usual_links
from linklens.coreference.entities import entity_names
from linklens.coreference.slices import SLICES, has_label, slice_members, word_positions
from linklens.corpora.passage import Passage


@dataclass(frozen=True)
class PassageFacts:
    passage: Passage

    @cached_property
    def anaphors(self) -> Bools:
        return is_anaphor(self.passage)

    @property
    def baseline(self) -> str:
        return usual_baseline(self.passage.language)

    @cached_property
    def rules(self) -> Ints:
        """Outside English, the links of same-string."""
        return usual_links(self.passage)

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
        if slice_name not in SLICES:
            return self.anaphors & has_label(self.passage, slice_name)
        return self.anaphors if slice_name == "all" else self._slices[slice_name]

    def words_back(self, links: Ints) -> Ints:
        return self._word_positions - self._word_positions[links]


def _all_that_it_says(passage: Passage) -> tuple[object, ...]:
    mappings = (passage.entity_names, passage.labels, passage.kinds)
    return passage.key, passage.language, passage.words, *(tuple(one.items()) for one in mappings)


@cached(LRUCache(4096), key=_all_that_it_says, lock=threading.Lock())
def facts_of(passage: Passage) -> PassageFacts:
    return PassageFacts(passage)
