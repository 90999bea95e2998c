"""What an edit of a text did to a head's links and to the user's groups."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from linklens.arrays import Floats, Ints
from linklens.coreference.anaphors import is_anaphor
from linklens.coreference.links import NO_LINK
from linklens.corpora.editing import mentions_now
from linklens.corpora.passage import Passage
from linklens.reports.passages import opening_words

_NAMED = 3


@dataclass(frozen=True)
class LinkChanges:
    # The links from before the edit, over the new text's mentions. NO_LINK where either end is new or gone.
    links: Ints
    weights: Floats
    rows: dict[int, dict[str, Any]]  # for each mention that now links elsewhere

    def finding(self, head: str) -> str:
        if not self.rows:
            return f"The edit changed none of the links that {head} had made."
        named = "; ".join(
            f"“{row['mention']}” from “{row['linked_before']}” to "
            + (f"“{row['links_now']}”" if row["links_now"] else "nothing")
            for row in list(self.rows.values())[:_NAMED]
        )
        more = "; and more below" * (len(self.rows) > _NAMED)
        return f"The edit changed {len(self.rows)} of the links that {head} had made: {named}{more}."


def link_changes(
    before: Passage,
    earlier: tuple[Sequence[int], Sequence[float]],
    after: Passage,
    links: Sequence[int],
    *,
    scored: bool,
) -> LinkChanges:
    """`earlier` has the links and weights on `before`. Scored, only anaphors' links are drawn, so only they count."""
    now = mentions_now(before, after)
    drawn = is_anaphor(after) | (not scored)
    found = LinkChanges(np.full(len(links), NO_LINK), np.zeros(len(links)), {})
    for mention, link, weight in zip(now, *earlier, strict=True):
        if mention is None or link == NO_LINK or not drawn[mention]:
            continue
        antecedent = now[link]
        found.links[mention] = NO_LINK if antecedent is None else antecedent
        found.weights[mention] = weight
        if antecedent != links[mention]:
            found.rows[mention] = {
                "mention": after.strings[mention],
                "at": after.mentions[mention].start,
                "linked_before": before.strings[link],
                "links_now": None if links[mention] == NO_LINK else after.strings[links[mention]],
            }
    return found


def group_note(before: Passage, after: Passage) -> str:
    """Names the grouped mentions that an edit reworded or removed."""
    sizes = Counter(before.entities.tolist())
    said = []
    for was, mention, now in zip(before.strings, before.mentions, mentions_now(before, after), strict=True):
        if sizes[mention.entity] > 1 and now is None:
            said.append(f"“{opening_words(was)}” is gone from its group.")
        elif sizes[mention.entity] > 1 and now is not None and after.strings[now] != was:
            said.append(f"“{opening_words(after.strings[now])}” keeps the group of “{opening_words(was)}”.")
    more = [f"And {len(said) - _NAMED} more."] if len(said) > _NAMED else []
    return " ".join(said[:_NAMED] + more)
