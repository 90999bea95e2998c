"""What each head does on a random sequence of tokens that is given twice."""

import numpy as np
import torch
from torch import Tensor

from linklens.arrays import Floats
from linklens.attention.hardware import memory_advice
from linklens.attention.hook import Finished, LayerAttention, Observer, watching
from linklens.attention.model import Model
from linklens.coreference.kinds import KINDS_OF_HEAD, SEQUENCE_TOKENS, SEQUENCES


class _SecondCopy(Observer):
    def __init__(self, first_row: int, length: int, layers: int) -> None:
        self._first_row = first_row
        self._length = length
        self._layers = layers
        self.scores: list[Tensor] = []  # for each layer, (kinds, heads)

    def before(self, layer: int, attention: LayerAttention) -> None:
        within = torch.arange(self._length, device=attention.query.device)
        rows = self._first_row + within
        by_sequence = []
        for start in range(0, attention.query.shape[1], attention.length):
            weights = attention.weights(start + rows, slice(start, start + attention.length))
            targets = (rows - kind.steps_back(self._length) for kind in KINDS_OF_HEAD.values())
            by_sequence.append(torch.stack([weights[:, within, columns].mean(dim=1) for columns in targets]))
        self.scores.append(torch.stack(by_sequence).mean(dim=0).cpu())
        if layer + 1 == self._layers:
            raise Finished


def repeated_sequences(model: Model) -> list[list[int]]:
    aligner = model.aligner
    generator = np.random.default_rng(0)
    known = np.arange(min(len(aligner.tokenizer), model.config.vocab_size))
    ordinary = np.setdiff1d(known, [*aligner.tokenizer.all_special_ids, *aligner.prefix])
    length = min(SEQUENCE_TOKENS, len(ordinary), (model.context - len(aligner.prefix) - len(aligner.suffix)) // 2)
    drawn = (generator.choice(ordinary, length, replace=False).tolist() for _ in range(SEQUENCES))
    return [[*aligner.prefix, *tokens, *tokens, *aligner.suffix] for tokens in drawn]


def kind_scores(model: Model) -> Floats:
    """(KINDS_OF_HEAD, heads): the mean attention from the second copy to each kind's target."""
    sequences = repeated_sequences(model)
    before = len(model.aligner.prefix)
    length = (len(sequences[0]) - before - len(model.aligner.suffix)) // 2
    observer = _SecondCopy(before + length, length, model.shape[0])
    ids = model.as_input(*sequences)
    with memory_advice("measuring the kinds of head", model.dtype), watching(observer), model.quick_kernels():
        model.run_layers(ids)
    scores = torch.cat(observer.scores, dim=1).numpy()
    model.require_finite(scores, "random tokens")
    return scores
