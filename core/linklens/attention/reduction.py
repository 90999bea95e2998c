"""From a layer's attention to each mention's strongest candidates, on the model's device."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from linklens.arrays import Ints
from linklens.attention.alignment import Encoded
from linklens.attention.hook import Finished, LayerAttention, Observer
from linklens.coreference.links import KEPT_CANDIDATES, NO_LINK, PassageLinks, first_rows, tie_order
from linklens.head import Head

# Cells of the map held at once: small enough for a CPU's cache, large enough to keep a GPU busy.
_BLOCK_CELLS = {"cpu": 1 << 20}
_DEVICE_BLOCK_CELLS = 1 << 24
# In a batch, a block's rows are multiplied with the keys of all its passages, so it spans only a few of them.
_BATCH_BLOCK_TOKENS = 256


@dataclass(frozen=True)
class _Mentions:
    """The mentions of a batch's passages, one passage after another. Tokens count from the start of the batch."""

    first: Ints
    end: Ints
    row_first: Ints  # the first token that each attends from
    tie_rank: Ints
    candidates_from: Ints  # a mention's candidates are a range of these mentions
    candidates_end: Ints

    @classmethod
    def of(cls, inputs: Sequence[Encoded], length: int) -> "_Mentions":
        parts = []
        earlier = 0
        for number, one in enumerate(inputs):
            tokens = one.tokens + number * length
            starts = one.spans[:, 0]
            ranks = np.argsort(tie_order(one.spans))
            candidates = (np.full(len(starts), earlier), earlier + np.searchsorted(starts, starts))
            parts.append(np.stack([*tokens.T, first_rows(one.spans, tokens), ranks, *candidates]))
            earlier += len(starts)
        return cls(*np.concatenate(parts, axis=1))


@dataclass(frozen=True)
class _Block:
    """Index tensors for a run of consecutive mentions. They are the same in every layer."""

    keys: slice
    rows: Tensor  # the tokens that these mentions attend from
    row_owner: Tensor  # (rows,): the mention, counted within the block
    last_rows: Tensor  # (block,)
    columns: Tensor  # the tokens of all possible candidates, counted within `keys`
    before: Tensor  # (block, columns): 1 where the column lies before the mention
    member_column: Tensor  # (pairs,): with `member_owner`, which columns make up which candidate
    member_owner: Tensor
    tie_rank: Tensor  # (block, candidates): higher wins a tie; negative for a non-candidate
    own_first: Tensor  # (block, 1, 1): where each mention's own passage starts among the candidates


def _expand(first: Ints, end: Ints) -> tuple[Ints, Ints]:
    """Every token in each range, and the range that it came from."""
    owner = np.repeat(np.arange(len(first)), end - first)
    return np.arange(len(owner)) - np.cumsum(end - first)[owner] + end[owner], owner


def _plan(mentions: _Mentions, attention: LayerAttention) -> Iterator[_Block]:
    heads = len(attention.query)
    length = attention.length
    cells = _BLOCK_CELLS.get(attention.query.device.type, _DEVICE_BLOCK_CELLS)
    by_rows = (np.cumsum(mentions.end - mentions.row_first) - 1) // max(32, cells // (heads * length))
    by_passages = mentions.first // length // max(1, _BATCH_BLOCK_TOKENS // length)
    for block in np.split(np.arange(len(by_rows)), np.flatnonzero(np.diff(by_rows + by_passages)) + 1):
        yield _index_block(mentions, block, attention)


def _index_block(mentions: _Mentions, block: Ints, attention: LayerAttention) -> _Block:
    first = mentions.first
    end = mentions.end
    rows, row_owner = _expand(mentions.row_first[block], end[block])
    keys = attention.seen_by(int(rows.min()), int(rows.max()))
    offered = np.arange(mentions.candidates_from[block[0]], block[-1] + 1)
    is_candidate = (offered >= mentions.candidates_from[block, None]) & (offered < mentions.candidates_end[block, None])
    members, member_owner = _expand(first[offered], np.minimum(end[offered], keys.stop))
    columns, member_column = np.unique(members, return_inverse=True)
    indices = (
        rows,
        row_owner,
        np.cumsum(end[block] - mentions.row_first[block]) - 1,
        columns - keys.start,
        (columns < first[block, None]).astype(np.float32),
        member_column,
        member_owner,
        np.where(is_candidate, mentions.tie_rank[offered], np.iinfo(np.int64).min),
        mentions.candidates_from[block, None, None] - offered[0],
    )
    return _Block(keys, *(torch.as_tensor(index, device=attention.query.device) for index in indices))


def _max_by(values: Tensor, owner: Tensor, owners: int) -> Tensor:
    """Rows of non-negative `values` merged by their owner, keeping the largest."""
    merged = values.new_zeros(owners, values.shape[1])
    return merged.scatter_reduce_(0, owner[:, None].expand_as(values), values, "amax")


def _reduce(attention: LayerAttention, block: _Block) -> tuple[Tensor, Tensor, Tensor]:
    heads = len(attention.query)
    mentions, candidates = block.tie_rank.shape
    weights = attention.weights(block.rows, block.keys)  # (heads, rows, keys)
    weights = weights.gather(2, block.columns.expand(heads, len(block.rows), -1))  # (heads, rows, columns)
    share = (weights[:, block.last_rows] * block.before).sum(dim=-1)
    by_mention = _max_by(weights.transpose(0, 1).flatten(1), block.row_owner, mentions).view(mentions, heads, -1)
    by_column = (by_mention * block.before[:, None]).flatten(0, 1).T.contiguous()  # (columns, mentions * heads)
    scores = _max_by(by_column[block.member_column], block.member_owner, candidates)
    scores = scores.T.contiguous().view(mentions, heads, candidates)
    # Non-negative floats sort like their bits, so one integer holds both the score and the tie rule.
    order = (scores.view(torch.int32).long() << 32) | block.tie_rank[:, None]
    best, chosen = order.topk(min(KEPT_CANDIDATES, candidates), dim=-1)
    padding = (0, KEPT_CANDIDATES - chosen.shape[-1])
    kept_weights = torch.nn.functional.pad(scores.gather(2, chosen) * (best >= 0), padding)
    in_passage = (chosen - block.own_first).masked_fill_(best < 0, NO_LINK)
    kept = torch.nn.functional.pad(in_passage.short(), padding, value=NO_LINK)
    return kept.transpose(0, 1), kept_weights.transpose(0, 1), share


class LinkRecorder(Observer):
    """Records the links of `only` some heads, or of all, and ends the pass after `stop_after` layers."""

    def __init__(
        self, inputs: Sequence[Encoded], stop_after: int | None = None, only: Collection[Head] | None = None
    ) -> None:
        self._inputs = inputs
        self._stop_after = stop_after
        self._only = only
        self._heads: list[Head] = []
        self._plans: dict[torch.device, list[_Block]] = {}
        self._layers: dict[int, list[Tensor]] = {}
        self._windows: list[int] = []

    def before(self, layer: int, attention: LayerAttention) -> None:
        every = (Head(layer, head) for head in range(len(attention.query)))
        if heads := [head for head in every if self._only is None or head in self._only]:
            self._record(layer, attention if self._only is None else attention.of_heads([head for _, head in heads]))
            self._heads += heads
        self._windows.append(attention.window)
        if layer + 1 == self._stop_after:
            raise Finished

    def _record(self, layer: int, attention: LayerAttention) -> None:
        device = attention.query.device
        if device not in self._plans:
            self._plans[device] = list(_plan(_Mentions.of(self._inputs, attention.length), attention))
        blocks = [_reduce(attention, block) for block in self._plans[device]]
        self._layers[layer] = [torch.cat(parts, dim=1) for parts in zip(*blocks, strict=True)]

    def links(self) -> list[PassageLinks]:
        """For each input."""
        borders = np.cumsum([len(one.spans) for one in self._inputs])[:-1]
        by_input = (
            np.split(torch.cat([part.cpu() for part in parts]).numpy(), borders, axis=1)
            for parts in zip(*self._layers.values(), strict=True)
        )
        windows = np.array(self._windows, dtype=np.int32)
        return [
            PassageLinks(
                heads=np.array(self._heads, dtype=np.int16),
                candidates=candidates,
                weights=weights,
                mention_share=share.astype(np.float16),
                tokens=one.tokens.astype(np.int32),
                windows=windows * (windows < len(one.needed_ids)),  # a window may bind only on the padding
                length=np.array(len(one.ids), dtype=np.int32),
            )
            for one, candidates, weights, share in zip(self._inputs, *by_input, strict=True)
        ]
