"""Where each head looks in a paper while the model reads a sentence that cites it.

The citances follow the paper in one input, but each takes the positions just after it, and sees the paper and itself
alone. So the paper is read once, and the only attention ever held is one citance's rows in one layer.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import accumulate, chain, pairwise
from typing import Any
from weakref import WeakSet

import numpy as np
import torch
from torch import Tensor

from linklens.arrays import Floats
from linklens.attention.eager_check import in_float32
from linklens.attention.hardware import memory_advice
from linklens.attention.hook import Finished, LayerAttention, watching, weighted_values
from linklens.attention.model import TESTED_FAMILIES, Model
from linklens.corpora.papers.prompt import EMPTY_CITANCE, LEAD_IN, SENTENCE_TOKENS, WINDOW_TOKENS
from linklens.errors import LinklensError

# Past this many tokens of citances the window is read again, so that memory does not grow with their number.
_CITANCE_TOKENS_AT_ONCE = 8000

# Two sentences, a lead-in and two citances, to read together and alone.
_TRIAL = (" We tag words.", " Rain fell.", " Cited as:", " A tagger of words", " Rain")
_TOLERANCE = 1e-3  # of a share

Tokens = list[int]
_checked: WeakSet[Model] = WeakSet()


class _Branches:
    """Lets each citance attend as if it came straight after the trunk, and adds up its attention by sentence."""

    def __init__(self, trunk: int, sentence_edges: list[int], lengths: list[int], layers: int) -> None:
        self._trunk = trunk
        self._edges = sentence_edges
        self._lengths = lengths
        self._layers = layers
        self.shares: list[Tensor] = []  # for each layer, (heads, citances, sentences)

    def __call__(self, layer: int, attention: LayerAttention, value: Tensor, usual: Callable[[int], Tensor]) -> Tensor:
        trunk = self._trunk
        room = self._trunk + max(self._lengths)
        sources = attention.query, attention.key, value
        query, key, values = joined = [states[:, :room].clone() for states in sources]
        alone = replace(attention, query=query, key=key, length=room)
        outputs = []
        on_tokens = []
        for start, length in zip(accumulate(self._lengths, initial=trunk), self._lengths, strict=False):
            for target, source in zip(joined, sources, strict=True):
                target[:, trunk : trunk + length] = source[:, start : start + length]
            weights = alone.weights(torch.arange(trunk, trunk + length, device=value.device), slice(0, trunk + length))
            outputs.append(weighted_values(weights, values[:, : trunk + length]))
            on_tokens.append(weights[:, :, :trunk].mean(dim=1))
        by_token = torch.stack(on_tokens, dim=1)
        self.shares.append(
            torch.stack([by_token[..., a:b].sum(dim=-1) for a, b in pairwise(self._edges)], dim=-1).cpu()
        )
        if layer + 1 == self._layers:
            raise Finished
        return torch.cat([usual(trunk), *outputs])


def _even_runs(pieces: Sequence[Tokens], room: int) -> Iterator[Sequence[Tokens]]:
    """Consecutive pieces, in as few runs as fit. They are even, since a short window would inflate its shares."""
    ends = np.cumsum([len(piece) for piece in pieces])
    count = 1 if ends[-1] <= room else math.ceil(ends[-1] / (room - max(map(len, pieces))))
    cuts = np.searchsorted(ends, np.arange(1, count) * ends[-1] / count, "right").tolist()
    return (pieces[start:end] for start, end in pairwise([0, *cuts, len(pieces)]) if start < end)


def _read(
    model: Model,
    window: Sequence[Tokens],
    lead_in: Tokens,
    citances: Sequence[Tokens],
    mode: Callable[[], AbstractContextManager[Any]] = torch.inference_mode,
) -> Floats:
    trunk = [*model.aligner.prefix, *chain(*window), *lead_in]
    edges = list(accumulate(map(len, window), initial=len(model.aligner.prefix)))
    branches = _Branches(len(trunk), edges, [len(one) for one in citances], model.shape[0])
    ids = model.as_input([*trunk, *chain(*citances)])
    positions = [*range(len(trunk)), *(len(trunk) + place for one in citances for place in range(len(one)))]
    with memory_advice("reading a paper", model.dtype), watching(mixer=branches, mode=mode), model.quick_kernels():
        # Given no mask, transformers would take positions that start again for separate documents.
        model.network.base_model(
            ids, attention_mask=torch.ones_like(ids), position_ids=ids.new_tensor([positions]), use_cache=False
        )
    return torch.cat(branches.shares).numpy()


def _require_separate_citances(model: Model) -> None:
    """Only attention can be told what to see. A state-space or convolution layer carries one citance into the next."""
    if model.family in TESTED_FAMILIES or model in _checked:
        return
    # The second citance is short, since what the first leaves behind may fade within a few tokens.
    *window, lead_in, first, second = (model.aligner.ids(text) for text in _TRIAL)
    with in_float32(model.network, model.shape[0]):
        together = _read(model, window, lead_in, [first, second], torch.no_grad)[:, 1]
        alone = _read(model, window, lead_in, [second], torch.no_grad)[:, 0]
    model.require_finite(together, "a paper")
    if (apart := np.abs(together - alone).max()) > _TOLERANCE:
        raise LinklensError(
            f"{model.ref.name}: the architecture '{model.family}' cannot read a paper once for all its citances, "
            f"because its tokens also mix outside attention. One citance moved another's shares by {apart:.2g}. "
            "Choose a plain decoder, such as gpt2."
        )
    _checked.add(model)


def attention_to_sentences(model: Model, paper: tuple[Sequence[str], Sequence[str]]) -> Floats:
    """(heads, citances, sentences), from a paper's sentences and its citances.

    Attention is summed over a sentence's tokens and averaged over a citance's. The empty citance's is subtracted.
    """
    model.require_decoder("it cannot read a paper once for all its citances")
    _require_separate_citances(model)
    sentences, citances = paper
    lead_in = model.aligner.ids(LEAD_IN)
    longest = min(SENTENCE_TOKENS, model.context // 5)
    room = min(WINDOW_TOKENS, model.context - len(model.aligner.prefix) - len(lead_in) - longest)

    def tokens(text: str) -> Tokens:
        return (model.aligner.ids(f" {text}") or model.aligner.ids(f" {EMPTY_CITANCE}"))[:longest]

    groups = list(_even_runs([tokens(text) for text in (*citances, EMPTY_CITANCE)], _CITANCE_TOKENS_AT_ONCE))
    by_window = [
        np.concatenate([_read(model, window, lead_in, group) for group in groups], axis=1)
        for window in _even_runs([tokens(text) for text in sentences], room)
    ]
    shares = np.concatenate(by_window, axis=2)
    model.require_finite(shares, "a paper")
    return shares[:, :-1] - shares[:, -1:]
