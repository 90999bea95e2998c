"""Editing mentions, and carrying them across an edit of their text."""

from collections.abc import Sequence
from itertools import count
from statistics import mode
from typing import Literal

from linklens.corpora.alignment import Alignment, moved_spans
from linklens.corpora.passage import Mention, Passage
from linklens.corpora.spans import Span

MentionEdit = Literal["add", "remove", "move", "group", "ungroup"]


def carry_mentions(
    old: str, mentions: Sequence[Mention], new: str, proposed: Sequence[Span], cut_from: Sequence[Passage] = ()
) -> list[Mention]:
    """The user's mentions where their words remain or were swapped, and proposals only where the words are new.

    So a mention that the user removed does not come back. `cut_from` are earlier states of the text, the latest
    first. Words that were cut from one of them and are now put back have the mentions that they had there.
    """
    moved = moved_spans(old, new, [(mention.start, mention.end) for mention in mentions])
    entity_of = {span: mention.entity for span, mention in zip(moved, mentions, strict=True) if span}
    unused = count(max((mention.entity for mention in mentions), default=-1) + 1)
    to_earlier = [Alignment(new, old, with_swaps=False)]

    def is_new(span: Span) -> bool:
        return span not in entity_of and not any(back.place_of(span) for back in to_earlier)

    states = [_entities_in(new, earlier) for earlier in cut_from]
    to_states = [Alignment(new, earlier.text, with_swaps=False) for earlier in cut_from]
    # The state that has most of the new words goes first, since another may share a "She" with them by chance.
    for number in sorted(range(len(states)), key=lambda one: -len(to_states[one].kept - to_earlier[0].kept)):
        then = states[number]
        groups: dict[int, list[Span]] = {}
        for span in filter(is_new, then):
            groups.setdefault(then[span], []).append(span)
        for group in groups.values():
            heir = _heir(group, states[number:], entity_of)
            entity_of |= dict.fromkeys(group, next(unused) if heir is None else heir)
        to_earlier.append(to_states[number])
    entity_of |= dict(zip(filter(is_new, proposed), unused, strict=False))
    return sorted(Mention(*span, entity) for span, entity in entity_of.items())


def _entities_in(text: str, earlier: Passage) -> dict[Span, int]:
    places = moved_spans(earlier.text, text, [mention[:2] for mention in earlier.mentions], with_swaps=False)
    return {span: mention.entity for span, mention in zip(places, earlier.mentions, strict=True) if span}


def _heir(group: list[Span], states: Sequence[dict[Span, int]], now: dict[Span, int]) -> int | None:
    """The entity with most of the group's fellows. An older state speaks only of mentions that later ones lack."""
    settled: set[Span] = set()
    for then in states:
        own = {then[span] for span in group if span in then}
        fellows = [span for span, entity in then.items() if entity in own and span in now and span not in settled]
        if fellows:
            return mode(now[span] for span in fellows)
        settled |= then.keys()
    return None


def mentions_now(old: Passage, new: Passage) -> list[int | None]:
    """For each mention of `old`, which mention of `new` it has become."""
    index = {(mention.start, mention.end): number for number, mention in enumerate(new.mentions)}
    moved = moved_spans(old.text, new.text, [(mention.start, mention.end) for mention in old.mentions])
    return [index.get(span) if span else None for span in moved]


def regrouped(mentions: Sequence[Mention], edit: MentionEdit, spans: Sequence[Span]) -> list[Mention] | None:
    """None if a mention that the edit needs is gone.

    `move` gives the first span alone to the second's entity, and `group` joins their entities. The rest take one.
    """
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
    elif edit == "move":
        entity_of[spans[0]] = entity_of[spans[-1]]
    else:
        kept, joining = entity_of[spans[0]], entity_of[spans[-1]]
        entity_of = {span: kept if entity == joining else entity for span, entity in entity_of.items()}
    return sorted(Mention(*span, entity) for span, entity in entity_of.items())
