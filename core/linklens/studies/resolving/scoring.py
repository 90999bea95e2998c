"""How well the shipped chain resolves plain text, on the books that were held out from all of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from linklens import settings
from linklens.arrays import Bools, Floats, Ints
from linklens.coreference.metrics import ABSENT, COUNTS, LINK_ROWS, cluster_counts, conll_f1
from linklens.coreference.resolving.confidence import calibration_error, is_mistake, mostly
from linklens.coreference.resolving.dialogue import Dialogue
from linklens.corpora.passage import Passage
from linklens.corpora.prepare import evenly_spaced
from linklens.errors import LinklensError
from linklens.intervals import Estimate, resample_weights
from linklens.models import canonical_name
from linklens.store.trained import chain_without_attention, find_chain
from linklens.studies.models import open_model
from linklens.studies.requests import Device, Flag, ModelName
from linklens.studies.resolving.attending import resolver_steps
from linklens.studies.resolving.books import split_books
from linklens.studies.resolving.finding import MentionSource, load_finder
from linklens.studies.resolving.reading import Reader, ResolvedText

_LEAST_SURE = 0.2


def _side_by_side(key: Passage, response: Passage) -> tuple[Ints, Ints]:
    """The entities that each gives to the mentions of either."""
    sides = [{one[:2]: one.entity for one in passage.mentions} for passage in (key, response)]
    spans = sorted(sides[0] | sides[1])
    of_key, of_response = (np.array([side.get(span, ABSENT) for span in spans]) for side in sides)
    return of_key, of_response


def _counts(keys: Sequence[Passage], responses: Sequence[Passage]) -> Floats:
    """(COUNTS, passages)."""
    counts = np.zeros((len(COUNTS), len(keys)))
    counts[LINK_ROWS:] = np.transpose(
        [cluster_counts(*_side_by_side(*pair)) for pair in zip(keys, responses, strict=True)]
    )
    return counts


def mention_scores(keys: Sequence[Passage], responses: Sequence[Passage]) -> dict[str, float]:
    """A mention is found only if its span is exact."""
    sides = (_side_by_side(*pair) for pair in zip(keys, responses, strict=True))
    found = sum(int(((key != ABSENT) & (response != ABSENT)).sum()) for key, response in sides)
    wanted, made = (sum(len(passage.mentions) for passage in side) for side in (keys, responses))
    return {
        "precision": found / max(made, 1),
        "recall": found / wanted,
        "f1": 2 * found / (made + wanted),
        "conll_f1": float(conll_f1(_counts(keys, responses).sum(axis=1))),
    }


def names_i_and_you(key: Passage, response: Passage) -> Bools:
    """For each quoted “I” and “you” of the key: whether the other mentions of its entity are mostly the right person.

    Where the key knows that person by nothing else, they must be in an entity of their own.
    """
    given = {one[:2]: one.entity for one in response.mentions}
    entity = np.array([given.get(one[:2], -2 - number) for number, one in enumerate(key.mentions)])
    shifts = Dialogue(key).is_i_or_you
    named = mostly(entity, np.where(shifts, ABSENT, key.entities))
    is_unnamed = (named == ABSENT) & ~np.isin(key.entities, key.entities[~shifts]) & (entity >= 0)
    return (np.where(is_unnamed, mostly(entity, key.entities), named) == key.entities)[shifts]


def _judged(key: Passage, text: ResolvedText) -> tuple[Floats, Bools]:
    """The confidence of each mention that the key has too, and whether it is a mistake."""
    labels, entity = _side_by_side(key, text.passage)
    is_shared = (labels != ABSENT) & (entity != ABSENT)
    return np.array(text.confidence)[is_shared[entity != ABSENT]], is_mistake(entity[is_shared], labels[is_shared])


def _scores(keys: Sequence[Passage], texts: Sequence[ResolvedText]) -> dict[str, float]:
    responses = [text.passage for text in texts]
    pairs = list(zip(keys, texts, strict=True))
    confidence, mistakes = map(np.concatenate, zip(*(_judged(*pair) for pair in pairs), strict=True))
    least_sure = np.argsort(confidence, kind="stable")[: round(_LEAST_SURE * len(confidence))]
    return mention_scores(keys, responses) | {
        "i_and_you": float(np.concatenate([names_i_and_you(key, text.passage) for key, text in pairs]).mean()),
        "mistakes": float(mistakes.mean()),
        "calibration_error": calibration_error(confidence, mistakes),
        "in_least_sure_fifth": float(mistakes[least_sure].sum() / max(mistakes.sum(), 1)),
    }


@dataclass(frozen=True, kw_only=True)
class ScoreChainRequest:
    model: ModelName = settings.DEFAULT_MODEL
    passage_words: Annotated[int | None, Flag("Also score the books read in overlapping passages of N words.")] = None
    sample: Annotated[int | None, Flag("Only N books, evenly spaced.", minimum=1)] = None
    device: Device = None

    def _readers(self) -> Iterator[tuple[str, Reader]]:
        found = find_chain(canonical_name(self.model))
        if found is None or found[0].model is None:
            raise LinklensError(f"No resolver is shipped for {self.model}. `measure-resolve` scores a run's own.")
        meta, chain = found
        model = open_model(found[0].model.ref, dtype=meta.dtype, device=self.device)
        whole = Reader(model, chain, MentionSource(load_finder(self.device)), needs_senses=True, kept=resolver_steps())
        yield "whole", whole
        yield "not working out who speaks", replace(whole, chain=replace(chain, speakers=None))
        yield "not calibrated", replace(whole, chain=replace(chain, calibration=None))
        yield "no attention", replace(whole, model=None, chain=chain_without_attention())
        if self.passage_words:
            yield f"in passages of {self.passage_words} words", replace(whole, passage_words=self.passage_words)

    def perform(self) -> list[dict[str, str | int | float]]:
        """The interval is of a row's CoNLL F1 less the first's, or of the first's own, over resampled books."""
        keys = evenly_spaced(split_books()[1], self.sample)
        plain = [replace(key, mentions=()) for key in keys]
        rows: list[dict[str, str | int | float]] = []
        first: Floats | float = 0.0
        for name, reader in self._readers():
            texts = list(reader.read(plain))
            draws = conll_f1(_counts(keys, [text.passage for text in texts]) @ resample_weights(len(keys)).T)
            interval = Estimate.resampled(0, draws - first)
            first = first if rows else draws
            bounds = {"low": float(interval.low), "high": float(interval.high)}
            rows.append({"chain": name, "books": len(keys), **_scores(keys, texts), **bounds})
        return rows
