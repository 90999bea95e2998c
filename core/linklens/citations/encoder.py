"""Sentence vectors: the mean of an encoder's token states, which is how sentence-transformers models pool."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from linklens.arrays import Arrays, Floats
from linklens.citations.ranker import Ranker
from linklens.citations.wording import own_clauses, without_markers
from linklens.corpora.papers.paper import Paper
from linklens.errors import LinklensError, first_line
from linklens.hub_kernels import NO_HUB_KERNELS, without_hub_kernels
from linklens.kept import Slot
from linklens.keys import digest
from linklens.models import ModelRef

# Raise this when `meaning_scores` would give other numbers.
_MEANING_METHOD = 1
_MAX_TOKENS = 256
_BATCH = 16
_TEXTS_AT_ONCE = 512
_CITANCES_AT_ONCE = 50
_LOADED: Slot[tuple[Any, Any]] = Slot()


class Encoder:
    def __init__(self, ref: ModelRef) -> None:
        self.ref = ref

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        return _LOADED.get(self.ref, self._load)

    def _load(self) -> tuple[Any, Any]:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        name, source = self.ref.name, self.ref.source
        try:
            config = without_hub_kernels(transformers.AutoConfig.from_pretrained(name, **source), name)
            network = transformers.AutoModel.from_pretrained(name, config=config, **NO_HUB_KERNELS, **source)
            return transformers.AutoTokenizer.from_pretrained(name, **source), network.float().eval()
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
            with torch.inference_mode(), torch.autocast("cpu", enabled=False):
                output = network(**tokenizer.pad({"input_ids": [ids[index] for index in batch]}, return_tensors="pt"))
            if not output[0].isfinite().all():
                raise LinklensError(f"The encoder {self.ref.name} gives NaN or infinity. Its weights may hold some.")
            states |= {index: rows[: len(ids[index])].numpy() for index, rows in zip(batch, output[0], strict=True)}
        return [states[index] for index in range(len(ids))]


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def pooled(states: Sequence[Floats]) -> Floats:
    return unit(np.array([tokens.mean(axis=0) for tokens in states]))


class _Sentences:
    """A paper's sentences, encoded. Their tokens are most of the memory, so they are held just once."""

    def __init__(self, encoder: Encoder, texts: Sequence[str]) -> None:
        self._blocks = []
        vectors = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            states = encoder.token_states(texts[start : start + _TEXTS_AT_ONCE])
            vectors.append(pooled(states))
            self._blocks.append((unit(np.concatenate(states)), np.cumsum([0, *map(len, states[:-1])])))
        self.vectors = np.concatenate(vectors)

    def token_match(self, query: Floats) -> Floats:
        """Each citance token finds its closest token in the sentence. Tokens that match everywhere count for less."""
        query = unit(query)
        best = np.hstack([np.maximum.reduceat(query @ tokens.T, starts, axis=1) for tokens, starts in self._blocks])
        return np.maximum(best - best.mean(axis=1, keepdims=True), 0).mean(axis=0)


def meaning_scores(encoder: Encoder, paper: Paper, citances: list[str]) -> Arrays:
    """All that the rankers take from the encoder, so that a paper is encoded once for all of them."""
    sentences = _Sentences(encoder, paper.texts)
    forms = {"raw_": citances, "": [without_markers(text) for text in citances], "clause_": own_clauses(citances)}
    names = ("raw_cosine", "cosine", "tokens", "clause_cosine", "clause_tokens")
    scores = {name: np.empty((len(citances), len(paper.texts)), dtype=np.float32) for name in names}
    for start in range(0, len(citances), _CITANCES_AT_ONCE):
        rows = slice(start, start + _CITANCES_AT_ONCE)
        texts = list(dict.fromkeys(text for queries in forms.values() for text in queries[rows]))
        state_of = dict(zip(texts, encoder.token_states(texts), strict=True))
        matched = {text: sentences.token_match(state_of[text]) for text in {*forms[""][rows], *forms["clause_"][rows]}}
        for prefix, queries in forms.items():
            scores[f"{prefix}cosine"][rows] = pooled([state_of[text] for text in queries[rows]]) @ sentences.vectors.T
            if f"{prefix}tokens" in scores:
                scores[f"{prefix}tokens"][rows] = [matched[text] for text in queries[rows]]
    return scores | {"central": sentences.vectors @ sentences.vectors.mean(axis=0)}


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
