"""Training the span scorer on labelled passages."""

from collections.abc import Sequence

import numpy as np
import torch

from linklens.arrays import Bools, Ints
from linklens.finder.encoder import Words
from linklens.finder.network import MOST_WORDS, SpanScorer, is_within
from linklens.progress import track

_EPOCHS = 12
_STRETCH_WORDS = 128
_STRETCHES_A_STEP = 4
_LEARNING_RATE = 0.003
_WEIGHT_DECAY = 0.05


def _targets(words: Words, mentions: Ints) -> Bools:
    """(first word, words after it). A mention that is longer, or does not begin and end with a word, is left out."""
    first_of, last_of = ({place: n for n, place in enumerate(side)} for side in words.spans.T.tolist())
    targets = np.zeros((len(words.spans), MOST_WORDS), dtype=bool)
    for start, end in mentions.tolist():
        if start in first_of and end in last_of and last_of[end] - first_of[start] < MOST_WORDS:
            targets[first_of[start], last_of[end] - first_of[start]] = True
    return targets


def train_scorer(examples: Sequence[tuple[Words, Ints]]) -> SpanScorer:
    """An example is a text's words and the spans of its mentions. Each epoch cuts the texts at other places."""
    states = torch.from_numpy(np.concatenate([words.states for words, _ in examples]))
    targets = torch.from_numpy(np.concatenate([_targets(*example) for example in examples]))
    length = min(_STRETCH_WORDS, len(states) // 2)
    stretches = len(states) // length - 1
    steps = -(-stretches // _STRETCHES_A_STEP)
    counted = is_within(length)
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(0)
        scorer = SpanScorer(states.shape[1])
        spread, scorer.mean = torch.std_mean(states[:: 1 + len(states) // 20_000].float(), dim=0)
        scorer.spread = spread.clamp(min=1e-3)
        optimiser = torch.optim.AdamW(scorer.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, total_steps=_EPOCHS * steps)
        for _ in track(range(_EPOCHS), "Training the finder", _EPOCHS):
            firsts = torch.randint(length, ()) + length * torch.randperm(stretches)
            for batch in firsts.split(_STRETCHES_A_STEP):
                rows = batch[:, None] + torch.arange(length)
                loss = torch.nn.functional.binary_cross_entropy_with_logits(
                    scorer(states[rows]), targets[rows].float(), counted.float(), reduction="sum"
                )
                optimiser.zero_grad()
                (loss / rows.numel()).backward()
                torch.nn.utils.clip_grad_norm_(scorer.parameters(), 1)
                optimiser.step()
                schedule.step()
    return scorer.eval()
