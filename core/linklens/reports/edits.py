"""What an edit of a text did to a head's links and to the user's groups."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from linklens.arrays import Floats, Ints
from linklens.coreference.anaphors import is_anaphor, is_right
from linklens.coreference.links import NO_LINK
from linklens.corpora.editing import mentions_now
from linklens.corpora.passage import Passage
from linklens.lexicon import mention_kind
from linklens.reports.passages import opening_words

_NAMED = 3
_NAME_CHARACTERS = 20
_ANSWER_WORDS = 40


@dataclass(frozen=True)
class LinkChanges:
    # The links from before the edit, over the new text's mentions. NO_LINK where either end is new or gone.
    links: Ints
    weights: Floats
    rows: dict[int, dict[str, Any]]  # for each mention that now links elsewhere

    def finding(self, head: str, *, has_old_groups: bool = False) -> str:
        caveat = " The colours are from before it." * has_old_groups
        if not self.rows:
            return f"The edit changed none of the links that {head} had made.{caveat}"
        opening = f"The edit changed {len(self.rows):,} of the links that {head} had made"
        changes = list(dict.fromkeys(map(_change, self.rows.values())))[:_NAMED]
        for count in range(len(changes), 0, -1):
            said = f"{opening}: {'; '.join(changes[:count])}{'; and more below' * (len(self.rows) > count)}.{caveat}"
            if len(said.split()) <= _ANSWER_WORDS:
                return said
        return f"{opening}.{caveat}"


def _quoted(words: str | None) -> str:
    return f"“{opening_words(words, _NAME_CHARACTERS)}”" if words else "nothing"


def _change(row: dict[str, Any]) -> str:
    before, now = _quoted(row["linked_before"]), _quoted(row["links_now"])
    return f"{_quoted(row['mention'])} from {before} to {'another ' * (before == now)}{now}"


def links_finding(head: str, passage: Passage, links: Sequence[int], *, scored: bool) -> str:
    """Of a text that has not been edited."""
    if scored:
        right = int(is_right(passage, np.array(links)).sum())
        anaphors = int(is_anaphor(passage).sum())
        return f"Going by your groups, {head} links {right:,} of {anaphors:,} anaphors to a right antecedent."
    linked = [mention for mention, link in enumerate(links) if link != NO_LINK]
    if not linked:
        return f"{head} has nothing to link: no mention comes after another."
    example = next((one for one in linked if mention_kind(passage.strings[one]) == "pronoun"), linked[0])
    named = f"{_quoted(passage.strings[example])} to {_quoted(passage.strings[links[example]])}"
    return f"{head} links {named}. Each arrow leads to the earlier mention that this head attends to most."


def carried_links(
    now: Sequence[int | None], earlier: tuple[Sequence[int], Sequence[float]], mentions: int
) -> tuple[Ints, Floats]:
    """Links and weights over a later text's mentions. `now` says which of those each earlier mention has become."""
    links = np.full(mentions, NO_LINK)
    weights = np.zeros(mentions)
    for mention, link, weight in zip(now, *earlier, strict=True):
        if mention is not None and link != NO_LINK:
            links[mention] = NO_LINK if now[link] is None else now[link]
            weights[mention] = weight
    return links, weights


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
    carried, weights = carried_links(now, earlier, len(links))
    rows = {
        mention: {
            "mention": after.strings[mention],
            "at": after.mentions[mention].start,
            "linked_before": before.strings[link],
            "links_now": None if links[mention] == NO_LINK else after.strings[links[mention]],
        }
        for mention, link in zip(now, earlier[0], strict=True)
        if mention is not None and link != NO_LINK and drawn[mention] and now[link] != links[mention]
    }
    return LinkChanges(np.where(drawn, carried, NO_LINK), weights * drawn, rows)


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
