"""Editing mentions, and carrying them across an edit of their text."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Literal

from linklens.corpora.passage import Mention, Passage

Span = tuple[int, int]
MentionEdit = Literal["add", "remove", "group", "ungroup"]
# So many words, at most, are taken to stand in for each other. More is new text.
_SWAPPED_WORDS = 3
# Fewer words than this that two texts share, between stretches of new text, are a coincidence.
_TELLING_WORDS = 4


def _words(text: str) -> list[re.Match[str]]:
    return list(re.finditer(r"\w+|\S", text))


def _matcher(before: Sequence[re.Match[str]], after: Sequence[re.Match[str]]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, [word[0] for word in before], [word[0] for word in after], autojunk=False)


def is_edit(old: str, new: str) -> bool:
    """False for an unrelated text: one that shares no more than half of the shorter one's words, in runs."""
    before = _words(old)
    after = _words(new)
    shared = sum(size for _, _, size in _matcher(before, after).get_matching_blocks() if size > 1)
    return 2 * shared > min(len(before), len(after))


def _places(old: str, new: str, *, with_swaps: bool) -> tuple[dict[int, int], dict[int, int]]:
    """Where a span may start in `old` and where it then starts in `new`, and the same for its end."""
    before = _words(old)
    after = _words(new)
    steps = [(kind, before[a:b], after[c:d]) for kind, a, b, c, d in _matcher(before, after).get_opcodes()]
    is_new_text = [kind == "replace" and max(len(was), len(now)) > _SWAPPED_WORDS for kind, was, now in steps]
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    for (kind, was, now), neighbours in zip(steps, _beside(is_new_text), strict=True):
        if kind == "equal" and (len(was) >= _TELLING_WORDS or not any(neighbours)):
            for here, there in zip(was, now, strict=True):
                starts |= dict(zip(range(*here.span()), range(*there.span()), strict=True))
                ends |= {at + 1: starts[at] + 1 for at in range(*here.span())}
        elif kind == "replace" and with_swaps and max(len(was), len(now)) <= _SWAPPED_WORDS:
            for here, there in zip(was, now, strict=True) if len(was) == len(now) else ():
                starts[here.start()], ends[here.end()] = there.span()
            starts[was[0].start()] = now[0].start()
            ends[was[-1].end()] = now[-1].end()
    return starts, ends


def _beside(flags: list[bool]) -> list[tuple[bool, bool]]:
    """Each one's two neighbours."""
    padded = list(pairwise([False, *flags, False]))
    return [(left[0], right[1]) for left, right in pairwise(padded)]


def moved_spans(old: str, new: str, spans: Iterable[Span], *, with_swaps: bool = True) -> list[Span | None]:
    """Where each span of `old` is in `new`, or None if it is gone. A word swapped for another keeps its place."""
    starts, ends = _places(old, new, with_swaps=with_swaps)
    return [(starts[start], ends[end]) if start in starts and end in ends else None for start, end in spans]


def carry_mentions(old: str, mentions: Sequence[Mention], new: str, proposed: Sequence[Span]) -> list[Mention]:
    """The user's mentions where their words remain or were swapped, and proposals only where the words are new.

    So a mention that the user removed does not come back.
    """
    moved = moved_spans(old, new, [(mention.start, mention.end) for mention in mentions])
    entity_of = {span: mention.entity for span, mention in zip(moved, mentions, strict=True) if span}
    unused = max((mention.entity for mention in mentions), default=-1) + 1
    for number, (span, earlier) in enumerate(
        zip(proposed, moved_spans(new, old, proposed, with_swaps=False), strict=True)
    ):
        if earlier is None:
            entity_of.setdefault(span, unused + number)
    return sorted(Mention(*span, entity) for span, entity in entity_of.items())


def mentions_now(old: Passage, new: Passage) -> list[int | None]:
    """For each mention of `old`, which mention of `new` it has become."""
    index = {(mention.start, mention.end): number for number, mention in enumerate(new.mentions)}
    moved = moved_spans(old.text, new.text, [(mention.start, mention.end) for mention in old.mentions])
    return [index.get(span) if span else None for span in moved]


def regrouped(mentions: Sequence[Mention], edit: MentionEdit, spans: Sequence[Span]) -> list[Mention] | None:
    """`group` joins the entities of two spans; the others take one. None if a mention that it needs is gone."""
    entity_of = {mention[:2]: mention.entity for mention in mentions}
    unused = max(entity_of.values(), default=-1) + 1
    if edit == "add":
        entity_of.setdefault(spans[0], unused)
    elif edit == "remove":
        entity_of.pop(spans[0], None)
    elif not entity_of.keys() >= set(spans):
        return None
    elif edit == "ungroup":
        entity_of[spans[0]] = unused
    else:
        kept, joining = entity_of[spans[0]], entity_of[spans[-1]]
        entity_of = {span: kept if entity == joining else entity for span, entity in entity_of.items()}
    return sorted(Mention(*span, entity) for span, entity in entity_of.items())
