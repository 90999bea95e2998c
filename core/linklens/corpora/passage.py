"""The checked passage that every reader produces and every computation takes."""

import heapq
import re
from bisect import bisect_left
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from linklens.arrays import Ints
from linklens.corpora.language import Language
from linklens.corpora.limits import MAX_DOCUMENT_MENTIONS, MAX_NESTING
from linklens.corpora.spans import Span
from linklens.corpora.tagging import Word, kinds_from_tags
from linklens.errors import LinklensError
from linklens.keys import digest

_SENTENCE_END = re.compile(
    r"""(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\bSt)(?<!\b[A-Z])[.!?]["'”’)\]]*\s+(?![a-z\s])|[。！？؟।][」』]*\s*|\n\s*\n"""
)
_LABEL_CHARACTERS = 40
Value = TypeVar("Value")


class Mention(NamedTuple):
    start: int
    end: int
    entity: int


@dataclass(frozen=True)
class Passage:
    """A text with its mentions, sorted by (start, end). Offsets count characters, end excluded."""

    id: str
    text: str
    mentions: tuple[Mention, ...]
    book: str
    sentence_starts: tuple[int, ...] = ()
    entity_names: Mapping[int, str] = field(default_factory=dict)
    # The document as read, and where in it this passage starts. Set when a document is cut.
    origin: tuple[str, int] | None = None
    conditions: Mapping[str, str] = field(default_factory=dict)
    pair: str | None = None  # shared by the passages that differ in one condition
    unscorable: str = ""  # why no backward link can answer what this passage asks
    language: Language = Language()  # noqa: RUF009
    labels: Mapping[Span, tuple[str, ...]] = field(default_factory=dict)  # of mentions, such as "type=person"
    # These two count outside English only.
    words: tuple[Span, ...] = ()
    kinds: Mapping[Span, str] = field(default_factory=dict)  # pronoun, name or nominal, where that is known

    @cached_property
    def spans(self) -> Ints:
        return np.array([mention[:2] for mention in self.mentions], dtype=np.int64).reshape(-1, 2)

    @cached_property
    def entities(self) -> Ints:
        return np.array([mention.entity for mention in self.mentions], dtype=np.int64)

    @cached_property
    def strings(self) -> list[str]:
        return [self.text[start:end] for start, end, _ in self.mentions]

    @cached_property
    def input_key(self) -> str:
        """Names what a model is shown. Links do not depend on labels, so relabelling needs no new scan."""
        return digest(self.text, self.spans.tolist())

    @cached_property
    def key(self) -> str:
        return digest(self.id, self.book, self.input_key, self.entities.tolist())

    def cut(self, start: int, end: int, new_id: str) -> "Passage":
        """The characters from `start` to `end`, with the mentions that lie wholly inside."""
        nearby = self.mentions[bisect_left(self.mentions, (start,)) : bisect_left(self.mentions, (end,))]
        sentences = self.sentence_starts[
            bisect_left(self.sentence_starts, start) : bisect_left(self.sentence_starts, end)
        ]
        words = self.words[bisect_left(self.words, (start,)) : bisect_left(self.words, (end,))]
        document, offset = self.origin or (self.id, 0)

        def moved(by_span: Mapping[Span, Value]) -> dict[Span, Value]:
            inside = (one[:2] for one in nearby if one.end <= end) if by_span else ()
            return {(span[0] - start, span[1] - start): by_span[span] for span in inside if span in by_span}

        return replace(
            self,
            id=new_id,
            text=self.text[start:end],
            mentions=tuple(Mention(m.start - start, m.end - start, m.entity) for m in nearby if m.end <= end),
            sentence_starts=tuple(position - start for position in sentences),
            origin=(document, offset + start),
            labels=moved(self.labels),
            words=tuple((first - start, min(last, end) - start) for first, last in words),
            kinds=moved(self.kinds),
        )


@dataclass(frozen=True)
class Corpus:
    name: str
    passages: tuple[Passage, ...]
    labels: str  # gold, predicted, model-labelled or user
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # what a run on it keeps saying

    @property
    def language(self) -> Language:
        return self.passages[0].language

    @cached_property
    def has_conditions(self) -> bool:
        return any(passage.conditions or passage.pair for passage in self.passages)

    @cached_property
    def key(self) -> str:
        # Only where there are any, so that other corpora keep their keys.
        design = [[(dict(one.conditions), one.pair) for one in self.passages]] if self.has_conditions else []
        labels = [[sorted(one.labels.items()) for one in self.passages]] * any(one.labels for one in self.passages)
        words = [(one.language.code, one.words, sorted(one.kinds.items())) for one in self.passages if one.words]
        plain = [(passage.key, passage.sentence_starts) for passage in self.passages]
        return digest(plain, *design, *labels, *words)


def _repeat_warning(where: str, text: str, start: int, end: int, is_conflict: bool) -> str:
    """The file may count words, so the unit is named."""
    mention = f"{where}: {text[start:end][:40]!r}, at characters {start} to {end},"
    if is_conflict:
        return f"{mention} is given to two entities. It is kept in the one that comes first."
    return f"{mention} is given twice in one entity, and is kept once."


def plain_sentence_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in _SENTENCE_END.finditer(text) if match.end() < len(text))]


def make_passage(
    passage_id: str,
    text: str,
    clusters: Mapping[Hashable, Iterable[tuple[int, int]]],
    *,
    where: str,
    warnings: list[str],
    sentence_starts: Sequence[int] | None = None,
    names: Mapping[Hashable, str] | None = None,
    book: str | None = None,
    conditions: Mapping[str, str] | None = None,
    pair: str | None = None,
    words: Sequence[Word] = (),
    labels: Mapping[Span, Iterable[tuple[str, str]]] | None = None,
    language: Language | None = None,
) -> Passage:
    """Check a reader's clusters, given in the file's order. `where` names the file and line for messages."""
    entity_of: dict[tuple[int, int], int] = {}
    for entity, spans in enumerate(clusters.values()):
        for start, end in spans:
            if not 0 <= start < end <= len(text):
                raise LinklensError(
                    f"{where}: the span [{start}, {end}] is empty or outside its text of {len(text)} characters."
                )
            if (start, end) in entity_of:
                warnings.append(_repeat_warning(where, text, start, end, entity_of[start, end] != entity))
            entity_of.setdefault((start, end), entity)
        if len(entity_of) > MAX_DOCUMENT_MENTIONS:
            raise LinklensError(f"{where}: over the limit of {MAX_DOCUMENT_MENTIONS:,} mentions in one document.")
    mentions = tuple(sorted(Mention(start, end, entity) for (start, end), entity in entity_of.items()))
    _check_nesting(mentions, where)
    if sentence_starts is None:
        sentence_starts = plain_sentence_starts(text)
    return Passage(
        id=passage_id,
        text=re.sub("[\ud800-\udfff]", "\ufffd", text),  # JSON can hold half an emoji, which no tokenizer takes
        mentions=mentions,
        # A pair is held out together, and BookCoref names a passage after its book.
        book=book or pair or re.sub(r"_split\d+_S\d+$", "", passage_id),
        conditions=conditions or {},
        pair=pair,
        sentence_starts=tuple(sentence_starts),
        entity_names={entity: names[label] for entity, label in enumerate(clusters) if names and label in names},
        language=language or Language(),
        labels={span: own for span, pairs in (labels or {}).items() if span in entity_of and (own := _named(pairs))},
        # The words of a contraction may share its characters.
        words=tuple(dict.fromkeys(word[:2] for word in words if word.start < word.end)),
        kinds=kinds_from_tags(words, entity_of),
    )


def _named(labels: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    def tidy(words: str) -> str:
        return " ".join("".join(one if one.isprintable() else " " for one in words).split())[:_LABEL_CHARACTERS]

    return tuple(sorted({f"{tidy(name).replace('=', ' ')}={tidy(value)}" for name, value in labels if tidy(value)}))


def _check_nesting(mentions: Sequence[Mention], where: str) -> None:
    open_ends: list[int] = []
    for start, end, _ in mentions:
        while open_ends and open_ends[0] <= start:
            heapq.heappop(open_ends)
        heapq.heappush(open_ends, end)
        if len(open_ends) > MAX_NESTING:
            raise LinklensError(f"{where}: mentions nest deeper than the limit of {MAX_NESTING} at character {start}.")
