"""What a scan keeps of a passage: each head's strongest candidates for each mention."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from linklens.arrays import Floats, Ints
from linklens.head import Head

KEPT_CANDIDATES = 8
NO_LINK = -1


def first_rows(spans: Ints, tokens: Ints) -> Ints:
    """The first token that each mention attends from: only its last, if it contains another mention."""
    starts, ends = spans.T
    shortest_later = np.append(np.minimum.accumulate(ends[::-1])[::-1][1:], np.iinfo(np.int64).max)
    contains = (shortest_later <= ends) | np.append(False, starts[1:] == starts[:-1])
    return np.where(contains, tokens[:, 1] - 1, tokens[:, 0])


def tie_order(spans: Ints) -> Ints:
    """Mentions from the least to the most favoured in a tie, which the shortest wins, then the nearest."""
    return np.lexsort((spans[:, 0], spans[:, 0] - spans[:, 1]))


@dataclass(frozen=True)
class PassageLinks:
    heads: Ints  # (heads, 2): layer and head of each row below
    candidates: Ints  # (heads, mentions, kept): strongest first, NO_LINK where there are fewer
    weights: Floats  # (heads, mentions, kept)
    mention_share: Floats  # (heads, mentions): the last token's attention on all the candidates together
    tokens: Ints  # (mentions, 2): first token and one past the last
    windows: Ints  # (layers,): how many tokens a layer sees, 0 for all
    length: Ints  # (): tokens in the passage

    def rows(self, heads: Sequence[Head]) -> list[int] | None:
        """Where these heads are stored, or None if any is not."""
        stored = {(layer, head): row for row, (layer, head) in enumerate(self.heads.tolist())}
        return [stored[head] for head in heads] if all(head in stored for head in heads) else None

    def keep(self, heads: Sequence[Head]) -> "PassageLinks":
        """Those of these heads that are here."""
        wanted = set(heads)
        return self.take([row for row, head in enumerate(self.heads.tolist()) if tuple(head) in wanted])

    def take(self, rows: Sequence[int]) -> "PassageLinks":
        index = list(rows)
        return replace(
            self,
            heads=self.heads[index],
            candidates=self.candidates[index],
            weights=self.weights[index],
            mention_share=self.mention_share[index],
        )
