"""Sentence vectors: the mean of an encoder's token states, which is how sentence-transformers models pool."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from linklens.arrays import Arrays, Floats
from linklens.citations.ranker import Ranker
from linklens.citations.wording import own_clauses, without_markers
from linklens.corpora.papers import Paper
from linklens.errors import LinklensError, first_line
from linklens.keys import digest
from linklens.models import ModelRef

# Raise this when `meaning_scores` would give other numbers.
_MEANING_METHOD = 1
_MAX_TOKENS = 256
_BATCH = 16


class Encoder:
    def __init__(self, ref: ModelRef) -> None:
        self.ref = ref

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(self.ref.name, **self.ref.source)
            return tokenizer, transformers.AutoModel.from_pretrained(self.ref.name, **self.ref.source).float().eval()
        except Exception as error:  # the hub and each architecture raise their own kinds
            raise LinklensError(f"The encoder {self.ref.name} cannot be loaded: {first_line(error)}") from error

    def load(self) -> None:
        self._loaded  # noqa: B018

    def token_states(self, texts: Sequence[str]) -> list[Floats]:
        """For each text, (tokens, width)."""
        import torch

        tokenizer, network = self._loaded
        ids = tokenizer(list(texts), truncation=True, max_length=_MAX_TOKENS)["input_ids"]
        by_length = sorted(range(len(ids)), key=lambda index: len(ids[index]))  # so that little is padding
        states: dict[int, Floats] = {}
        for start in range(0, len(ids), _BATCH):
            batch = by_length[start : start + _BATCH]
            with torch.inference_mode():
                output = network(**tokenizer.pad({"input_ids": [ids[index] for index in batch]}, return_tensors="pt"))
            states |= {index: rows[: len(ids[index])].numpy() for index, rows in zip(batch, output[0], strict=True)}
        return [states[index] for index in range(len(ids))]


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def pooled(states: Sequence[Floats]) -> Floats:
    return unit(np.array([tokens.mean(axis=0) for tokens in states]))


def token_match(queries: Sequence[Floats], sentences: Sequence[Floats]) -> Floats:
    """Each citance token finds its closest token in the sentence. Tokens that match everywhere count for less."""
    tokens = unit(np.concatenate(sentences))
    starts = np.cumsum([0, *(len(sentence) for sentence in sentences[:-1])])
    scores = []
    for query in queries:
        best = np.maximum.reduceat(unit(query) @ tokens.T, starts, axis=1)  # (query tokens, sentences)
        scores.append(np.maximum(best - best.mean(axis=1, keepdims=True), 0).mean(axis=0))
    return np.array(scores)


def meaning_scores(encoder: Encoder, paper: Paper, citances: list[str]) -> Arrays:
    """All that the rankers take from the encoder, so that a paper is encoded once for all of them."""
    stripped, clauses = [without_markers(text) for text in citances], own_clauses(citances)
    texts = list(dict.fromkeys([*paper.texts, *citances, *stripped, *clauses]))
    state_of = dict(zip(texts, encoder.token_states(texts), strict=True))
    sentences = [state_of[text] for text in paper.texts]
    vectors = pooled(sentences)
    scores = {
        "central": vectors @ vectors.mean(axis=0),
        "raw_cosine": pooled([state_of[q] for q in citances]) @ vectors.T,
    }
    for prefix, queries in (("", stripped), ("clause_", clauses)):
        states = [state_of[text] for text in queries]
        scores |= {f"{prefix}cosine": pooled(states) @ vectors.T, f"{prefix}tokens": token_match(states, sentences)}
    return scores


class EncoderRanker(Ranker):
    """For rankers that read meaning with a sentence encoder, if the catalogue gives them one."""

    @cached_property
    def _encoder(self) -> Encoder | None:
        return Encoder(self.model) if self.model else None

    def load(self) -> None:
        if self._encoder:
            self._encoder.load()

    def meaning(self, paper: Paper, citances: list[str]) -> Arrays:
        if self._encoder is None:
            return {}
        key = digest(_MEANING_METHOD, self._encoder.ref.revision, paper.key, citances)
        return self.remember(key, partial(meaning_scores, self._encoder, paper, citances))
