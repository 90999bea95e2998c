"""Carrying mentions across an edit of their text."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from linklens.corpora.passage import Mention


def moved_spans(old: str, new: str, spans: Iterable[tuple[int, int]]) -> list[tuple[int, int] | None]:
    """Where each span of `old` is in `new`, or None if its first or last word changed."""
    before, after = (list(re.finditer(r"\w+|\S", text)) for text in (old, new))
    matcher = SequenceMatcher(None, [word[0] for word in before], [word[0] for word in after], autojunk=False)
    place = {
        letter: letter + there.start() - here.start()
        for a, b, size in matcher.get_matching_blocks()
        for here, there in zip(before[a : a + size], after[b : b + size], strict=True)
        for letter in range(*here.span())
    }
    return [(place[start], place[end - 1] + 1) if start in place and end - 1 in place else None for start, end in spans]


def carry_mentions(
    old: str, mentions: Sequence[Mention], new: str, proposed: Sequence[tuple[int, int]]
) -> list[Mention]:
    """The user's mentions where their words remain, and proposals only where the words are new.

    So a mention that the user removed does not come back.
    """
    moved = moved_spans(old, new, [(mention.start, mention.end) for mention in mentions])
    entity_of = {span: mention.entity for span, mention in zip(moved, mentions, strict=True) if span}
    unused = max((mention.entity for mention in mentions), default=-1) + 1
    for number, (span, earlier) in enumerate(zip(proposed, moved_spans(new, old, proposed), strict=True)):
        if earlier is None:
            entity_of.setdefault(span, unused + number)
    return sorted(Mention(*span, entity) for span, entity in entity_of.items())


def carry_links(
    old: str, old_mentions: Sequence[Mention], links: Sequence[int], new: str, mentions: Sequence[Mention]
) -> list[tuple[int, int] | None]:
    """For each mention of `new`: which mention it was in `old`, and which of the new ones it linked to then."""
    index = {(mention.start, mention.end): number for number, mention in enumerate(mentions)}
    now = [
        index.get(span) if span else None for span in moved_spans(old, new, [(m.start, m.end) for m in old_mentions])
    ]
    carried: list[tuple[int, int] | None] = [None] * len(mentions)
    for earlier, (mention, link) in enumerate(zip(now, links, strict=True)):
        if mention is not None and link >= 0:
            antecedent = now[link]
            carried[mention] = (earlier, -1 if antecedent is None else antecedent)
    return carried
