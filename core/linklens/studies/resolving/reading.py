"""Resolving documents a passage at a time, so that a book needs the memory of a chapter and resumes if stopped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from linklens.arrays import Arrays
from linklens.coreference.entities import renumbered
from linklens.coreference.resolving.chain import CHAIN_METHOD, Chain, Reading, resolve_passage
from linklens.coreference.resolving.joining import Joiner
from linklens.corpora.cast import Cast
from linklens.corpora.limits import MAX_PASSAGE_MENTIONS
from linklens.corpora.overlapping import USUAL_WORDS, offset_of, overlapping_passages
from linklens.corpora.passage import Mention, Passage
from linklens.corpora.prepare import MIN_PASSAGE_WORDS
from linklens.corpora.prose import body_of, only_prose
from linklens.corpora.spans import Span, not_crossing
from linklens.errors import LinklensError
from linklens.keys import digest
from linklens.progress import track
from linklens.store.steps import Steps
from linklens.store.trained import chain_arrays, key_of
from linklens.studies.models import store_of
from linklens.studies.resolving.attending import links_of_heads, words_of
from linklens.studies.resolving.finding import MentionSource

if TYPE_CHECKING:
    from linklens.attention.model import Model

_TOKENS_A_WORD = 1.4
_MOST_CHARACTERS = 100_000  # of a passage. spaCy's parser needs about 1 GB for so many


@dataclass(frozen=True)
class ResolvedText:
    passage: Passage
    confidence: list[float]  # for each mention: the probability that it is in the right entity


@dataclass(frozen=True)
class Reader:
    """A document that has mentions keeps them."""

    model: "Model | None"  # none, if the chain has no heads
    chain: Chain
    source: MentionSource
    needs_senses: bool
    cast: Cast = field(default_factory=Cast)
    passage_words: int | None = None
    kept: Steps | None = None  # for what the models say
    stores_links: bool = False  # of every head, where a document is one passage

    def pieces_of(self, document: Passage) -> list[Passage]:
        body = document if document.mentions else document.cut(*body_of(document.text), document.id)
        pieces = overlapping_passages(body, self.passage_words)
        if wordy := next((one for one in pieces if len(one.text) > _MOST_CHARACTERS and not one.mentions), None):
            raise LinklensError(f"{wordy.id} has {len(wordy.text):,} characters in few words. Is it English prose?")
        if (model := self.model) and any(model.fit(piece)[1:] for piece in pieces):
            fitting = max(int(model.context / _TOKENS_A_WORD), MIN_PASSAGE_WORDS)
            shorter = overlapping_passages(body, min(self.passage_words or USUAL_WORDS, fitting))
            pieces = [part for piece in shorter for part in model.fit(piece)]
        return pieces

    def read(self, documents: Sequence[Passage]) -> Iterator[ResolvedText]:
        pieces = [self.pieces_of(document) for document in documents]
        total = sum(map(len, pieces))
        steps = Steps("resolving") if total > 1 else None
        progress = track(range(total), "Resolving", total)
        next(progress, None)
        for document, own in zip(documents, pieces, strict=True):
            joiner = Joiner(len(self.cast.people))
            prose = document.text if document.mentions else only_prose(document.text)
            for piece in own:
                start = offset_of(piece)
                part = prose[start : start + len(piece.text)]
                work = partial(self._resolved, piece, part, is_given=bool(document.mentions), is_whole=not own[1:])
                key = digest(self._key, piece.input_key, piece.sentence_starts, part, bool(document.mentions))
                found = steps.find_or_compute(key, work) if steps else work()
                grouped = replace(piece, mentions=tuple(Mention(*row) for row in found["mentions"].tolist()))
                joiner.add(grouped, found["confidence"].tolist(), self.cast.members(grouped.strings))
                next(progress, None)
            yield self._whole(document, joiner)

    @cached_property
    def _key(self) -> str:
        finder = self.source.finder
        weights = key_of(chain_arrays(self.chain)), list(self.chain.heads), finder.key if finder else None
        model = store_of(self.model).key if self.model else None
        return digest(CHAIN_METHOD, weights, model, self.source.caption, self.needs_senses, self.cast.people)

    def _resolved(self, piece: Passage, prose: str, *, is_given: bool, is_whole: bool) -> Arrays:
        finder = self.source.finder
        words = words_of(finder.encoder, prose, self.kept) if finder and (self.needs_senses or not is_given) else None
        if not is_given:
            spans = _with_cast(self.source.spans(prose, words), self.cast.spans_in(prose))
            piece = replace(piece, mentions=tuple(Mention(*span, number) for number, span in enumerate(spans)))
        if len(piece.mentions) > MAX_PASSAGE_MENTIONS:
            raise LinklensError(f"{piece.id}: over the limit of {MAX_PASSAGE_MENTIONS:,} mentions in a passage.")
        if not piece.mentions:
            return {"mentions": np.zeros((0, 3), dtype=np.int64), "confidence": np.zeros(0)}
        if self.model and self.stores_links and is_whole:
            store_every_head(self.model, piece)
        links = links_of_heads(self.model, piece, self.chain.heads, self.kept) if self.model else None
        senses = finder.sensor.senses(words, piece) if finder and words and self.needs_senses else None
        reading = Reading.of(piece, links, senses)
        entity, confidence = resolve_passage(reading, self.chain, self.cast.members(piece.strings))
        return {"mentions": np.column_stack([piece.spans, entity]), "confidence": confidence}

    def _whole(self, document: Passage, joiner: Joiner) -> ResolvedText:
        """A given mention that lay across every cut stays alone."""
        spans = [one[:2] for one in document.mentions] or sorted(joiner.entity_of)
        mentions = [Mention(*span, joiner.entity_of.get(span, -1 - number)) for number, span in enumerate(spans)]
        names = {member: names[0] for member, names in enumerate(self.cast.people)}
        passage = renumbered(replace(document, entity_names=names), mentions)
        return ResolvedText(passage, [round(joiner.confidence.get(span, 0.0), 4) for span in spans])


def _with_cast(found: list[Span], named: list[Span]) -> list[Span]:
    """A name of the cast is a mention, unless it only ends a longer one, as “Holt” does “young Holt”."""
    ends = {end for _, end in found}
    return sorted(not_crossing([*found, *(span for span in named if span[1] not in ends)]))


def store_every_head(model: "Model", passage: Passage) -> None:
    store = store_of(model)
    if not store.load_exact(passage.input_key, model.shape[0] * model.shape[1]):
        store.save(passage.input_key, model.scan(passage), model.device)
