"""Who says each quotation, and to whom, so that “I” and “you” follow the turns of a dialogue.

A conditional random field over a passage's quotations. Its state is a pair of the resolver's entities, a speaker and a
listener; it weighs what each quotation shows of them, and how pairs follow one another across each kind of break.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from linklens.arrays import Bools, Floats, Ints
from linklens.coreference.resolving.conversation import CUES, NOBODY, Conversation
from linklens.coreference.resolving.dialogue import BREAKS, LISTENS, NEXT_TURN, SAME_TURN, Dialogue

if TYPE_CHECKING:
    from torch import Tensor

_MOVES = ("speaks_on", "listens_on", "both_go_on", "answers", "is_answered", "both_swap")
# What taking turns means. Fitting starts here and is drawn back to it, since a resolver's mixed entities blur it.
_EXPECTED_MOVES = {(SAME_TURN, "both_go_on"): 4, (NEXT_TURN, "speaks_on"): -5, (NEXT_TURN, "both_swap"): 3}
_IMPOSSIBLE = -1e4
# Finite, since an entity that mixes two people makes some labels wrong, and those would blunt every weight.
_MISLABELLED = -3.0
_RIDGE = 1.0
_ITERATIONS = 40


@dataclass(frozen=True)
class SpeakerWeights:
    cues: tuple[str, ...]
    of_cues: Floats  # (cues, 2): for the speaker and the listener
    of_moves: Floats  # (BREAKS, _MOVES)


def _log_partition(conversations: Sequence[Conversation], scores: "Tensor", of_moves: "Tensor") -> "Tensor":
    """`scores` is (conversations, most quotes, candidates, 2). The longest conversation must come first."""
    import torch

    candidates = torch.from_numpy(_padded([one.candidates for one in conversations]))
    moves = of_moves[_padded([one.breaks for one in conversations])]
    lengths = np.array([len(one.breaks) for one in conversations])
    # NOBODY stands in only where there are not two others, or its many places would outweigh them in a short text.
    counts = (candidates != NOBODY) | (torch.arange(candidates.shape[-1]) < 2)
    is_pair = counts[..., :, None] & counts[..., None, :] & ~torch.eye(candidates.shape[-1], dtype=torch.bool)
    states = scores[..., :, None, 0] + scores[..., None, :, 1] + _IMPOSSIBLE * ~is_pair
    total = torch.zeros(())
    forward = states[:, 0]
    for quote in range(1, lengths[0] + 1):
        going = int((lengths > quote).sum())
        total = total + forward[going:].flatten(1).logsumexp(1).sum()
        if going:
            same = (candidates[:going, quote - 1, :, None] == candidates[:going, quote, None, :]).float()
            # Axes: the last speaker and listener, then the next.
            speaks_on, listens_on = same[:, :, None, :, None], same[:, None, :, None, :]
            answers, is_answered = same[:, None, :, :, None], same[:, :, None, None, :]
            kinds = (speaks_on, listens_on, speaks_on * listens_on, answers, is_answered, answers * is_answered)
            step = sum(kind * moves[:going, quote, n].view(-1, 1, 1, 1, 1) for n, kind in enumerate(kinds))
            forward = (forward[:going, :, :, None, None] + step).logsumexp((1, 2)) + states[:going, quote]
    return total


def _padded(arrays: Sequence[np.ndarray]) -> np.ndarray:
    padded = np.zeros((len(arrays), *arrays[0].shape), dtype=arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return padded


def meant_by(
    mentions: Bools, dialogue: Dialogue, conversation: Conversation, weights: SpeakerWeights
) -> tuple[Ints, Floats]:
    """For each of these, its quotation's likeliest speaker or listener, and the probability of that."""
    import torch

    cues = conversation.cues[..., [CUES.index(name) for name in weights.cues]]
    with torch.inference_mode(False), torch.enable_grad():
        scores = torch.tensor(cues[None] @ weights.of_cues, requires_grad=True)
        (marginals,) = torch.autograd.grad(
            _log_partition([conversation], scores, torch.tensor(weights.of_moves)), scores
        )
    quotes = dialogue.quote[mentions]
    candidates = conversation.candidates[quotes]
    probability = marginals[0].numpy()[quotes, :, (dialogue.part[mentions] == LISTENS).astype(int)]
    best = np.where(candidates == NOBODY, -1, probability).argmax(axis=1)
    return candidates[np.arange(len(best)), best], probability[np.arange(len(best)), best]


def example(conversation: Conversation, dialogue: Dialogue, entity: Ints, labels: Ints) -> tuple[Conversation, Bools]:
    """With the wrong speakers and listeners, as (quotes, candidates, 2). If none is right, none is wrong."""
    votes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for found, label, shifts in zip(entity.tolist(), labels.tolist(), dialogue.shifts.tolist(), strict=True):
        votes[found][label] += 1 if shifts else len(entity)
    stands_for = np.array([votes[one].most_common(1)[0][0] if one in votes else -2 for one in range(len(entity) + 1)])
    wrong = np.zeros((*conversation.candidates.shape, 2), dtype=bool)
    for mention in np.flatnonzero(dialogue.is_i_or_you)[::-1]:
        quote = dialogue.quote[mention]
        is_right = stands_for[conversation.candidates[quote]] == labels[mention]
        wrong[quote, :, int(dialogue.part[mention] == LISTENS)] = ~is_right & is_right.any()
    return conversation, wrong


def fit_speakers(examples: Sequence[tuple[Conversation, Bools]]) -> SpeakerWeights:
    """Maximises the probability that no wrong candidate is chosen."""
    import torch

    conversations, wrong = zip(*sorted(examples, key=lambda one: -len(one[1])), strict=True)
    cues = torch.from_numpy(_padded([one.cues for one in conversations]))
    barred = _MISLABELLED * torch.from_numpy(_padded(wrong))
    expected = torch.tensor([[float(_EXPECTED_MOVES.get((kind, move), 0)) for move in _MOVES] for kind in BREAKS])
    of_cues = torch.zeros(len(CUES), 2, requires_grad=True)
    of_moves = expected.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([of_cues, of_moves], max_iter=_ITERATIONS, line_search_fn="strong_wolfe")

    def loss() -> "Tensor":
        optimiser.zero_grad()
        scores = cues @ of_cues
        value = _log_partition(conversations, scores, of_moves) - _log_partition(
            conversations, scores + barred, of_moves
        )
        value = value + _RIDGE * (of_cues.square().sum() + (of_moves - expected).square().sum())
        value.backward()
        return value

    optimiser.step(loss)
    return SpeakerWeights(CUES, of_cues.detach().numpy(), of_moves.detach().numpy())
