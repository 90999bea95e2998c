"""From a layer's attention to each mention's strongest candidates, on the model's device."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from linklens.arrays import Ints
from linklens.attention.alignment import Encoded
from linklens.attention.hook import Finished, LayerAttention, Observer
from linklens.coreference.links import KEPT_CANDIDATES, NO_LINK, PassageLinks, first_rows, tie_order

# Cells of the map held at once: small enough for a CPU's cache, large enough to keep a GPU busy.
_BLOCK_CELLS = {"cpu": 1 << 20}
_DEVICE_BLOCK_CELLS = 1 << 24


@dataclass(frozen=True)
class _Block:
    """Index tensors for a run of consecutive mentions. They are the same in every layer."""

    keys: int
    rows: Tensor  # the tokens that these mentions attend from
    row_owner: Tensor  # (rows,): the mention, counted within the block
    last_rows: Tensor  # (block,)
    columns: Tensor  # the tokens of all possible candidates
    before: Tensor  # (block, columns): 1 where the column lies before the mention
    member_column: Tensor  # (pairs,): with `member_owner`, which columns make up which candidate
    member_owner: Tensor
    tie_rank: Tensor  # (block, candidates): higher wins a tie; negative for a non-candidate


def _expand(first: Ints, end: Ints) -> tuple[Ints, Ints]:
    """Every token in each range, and the range that it came from."""
    owner = np.repeat(np.arange(len(first)), end - first)
    return np.arange(len(owner)) - np.cumsum(end - first)[owner] + end[owner], owner


def _plan(spans: Ints, tokens: Ints, attention: LayerAttention) -> Iterator[_Block]:
    heads, length, _ = attention.query.shape
    device = attention.query.device
    first, end = tokens.T
    row_first = first_rows(spans, tokens)
    rank = np.argsort(tie_order(spans))
    rows_at_once = max(32, _BLOCK_CELLS.get(device.type, _DEVICE_BLOCK_CELLS) // (heads * length))
    block_of = (np.cumsum(end - row_first) - 1) // rows_at_once
    for block in np.split(np.arange(len(spans)), np.flatnonzero(np.diff(block_of)) + 1):
        count = block[-1] + 1
        rows, row_owner = _expand(row_first[block], end[block])
        keys = int(rows.max()) + 1 if attention.causal else length
        members, member_owner = _expand(first[:count], np.minimum(end[:count], keys))
        columns, member_column = np.unique(members, return_inverse=True)
        indices = (
            rows,
            row_owner,
            np.cumsum(end[block] - row_first[block]) - 1,
            columns,
            (columns < first[block, None]).astype(np.float32),
            member_column,
            member_owner,
            np.where(spans[:count, 0] < spans[block, :1], rank[:count], np.iinfo(np.int64).min),
        )
        yield _Block(keys, *(torch.as_tensor(index, device=device) for index in indices))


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
    kept = torch.nn.functional.pad(chosen.masked_fill(best < 0, NO_LINK).short(), padding, value=NO_LINK)
    return kept.transpose(0, 1), kept_weights.transpose(0, 1), share


class LinkRecorder(Observer):
    """Records every layer's links in one forward pass, and ends the pass after `stop_after` layers."""

    def __init__(self, spans: Ints, encoded: Encoded, stop_after: int | None = None) -> None:
        self._spans, self._encoded, self._stop_after = spans, encoded, stop_after
        self._plans: dict[torch.device, list[_Block]] = {}
        self._layers: dict[int, list[Tensor]] = {}
        self._windows: list[int] = []

    def before(self, layer: int, attention: LayerAttention) -> None:
        device = attention.query.device
        if device not in self._plans:
            self._plans[device] = list(_plan(self._spans, self._encoded.tokens, attention))
        blocks = [_reduce(attention, block) for block in self._plans[device]]
        self._layers[layer] = [torch.cat(parts, dim=1) for parts in zip(*blocks, strict=True)]
        self._windows.append(attention.window)
        if layer + 1 == self._stop_after:
            raise Finished

    def links(self) -> PassageLinks:
        candidates, weights, share = (
            torch.cat([part.cpu() for part in parts]).numpy() for parts in zip(*self._layers.values(), strict=True)
        )
        heads = [(layer, head) for layer, parts in self._layers.items() for head in range(len(parts[0]))]
        return PassageLinks(
            heads=np.array(heads, dtype=np.int16),
            candidates=candidates,
            weights=weights,
            mention_share=share.astype(np.float16),
            tokens=self._encoded.tokens.astype(np.int32),
            windows=np.array(self._windows, dtype=np.int32),
            length=np.array(len(self._encoded.ids), dtype=np.int32),
        )
