"""The span scorer: word states are projected and read both ways, and a span is judged by its ends, inside and width."""

import torch
from torch import Tensor, nn

MOST_WORDS = 40
_WIDTH = 192
_SPAN_WIDTH = 64
_DROPOUT = 0.3


class SpanScorer(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, state_width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(state_width))
        self.register_buffer("spread", torch.ones(state_width))
        self.dropout = nn.Dropout(_DROPOUT)
        self.project = nn.Linear(state_width, _WIDTH)
        self.read = nn.LSTM(_WIDTH, _WIDTH // 2, num_layers=2, batch_first=True, bidirectional=True)
        self.as_first = nn.Linear(_WIDTH, _SPAN_WIDTH)
        self.as_last = nn.Linear(_WIDTH, _SPAN_WIDTH)
        self.as_inside = nn.Linear(_WIDTH, _SPAN_WIDTH)
        self.by_width = nn.Parameter(torch.zeros(MOST_WORDS, _SPAN_WIDTH))
        self.is_mention = nn.Linear(_SPAN_WIDTH, 1)
        nn.init.constant_(self.is_mention.bias, -5)  # few spans are mentions

    def forward(self, states: Tensor) -> Tensor:
        """(texts, words, state width) gives logits by (texts, first word, words after it)."""
        words = self.project(self.dropout((states.float() - self.mean) / self.spread))
        words = self.dropout(words + self.read(words)[0])
        inside = self.as_inside(words) / MOST_WORDS**0.5
        so_far = inside.cumsum(dim=1)  # the difference of two is the sum over a span
        firsts = self.as_first(words) - (so_far - inside)
        lasts = nn.functional.pad(self.as_last(words) + so_far, (0, 0, 0, MOST_WORDS - 1)).unfold(1, MOST_WORDS, 1)
        hidden = firsts[:, :, None] + lasts.transpose(2, 3) + self.by_width
        return self.is_mention(hidden.relu())[..., 0]


def is_within(words: int) -> Tensor:
    """(first word, words after it): the spans that do not run past the end."""
    return torch.arange(words)[:, None] + torch.arange(MOST_WORDS) < words
