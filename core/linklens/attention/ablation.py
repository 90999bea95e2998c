"""Running a decoder with some heads switched off."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from linklens.arrays import Floats
from linklens.attention.hardware import memory_advice
from linklens.attention.hook import Observer, watching
from linklens.attention.model import Model
from linklens.attention.reduction import LinkRecorder
from linklens.attention.replay import recording, replaying, skippable_layers
from linklens.coreference.links import PassageLinks
from linklens.corpora.passage import Passage
from linklens.head import Head

_LOSS_ROWS = 256


class SwitchOff(Observer):
    """Replaces a query head's output before the layer mixes its heads, so its group's other heads are untouched."""

    def __init__(self, heads: Sequence[Head], means: Floats | None) -> None:
        self._heads = heads
        self._means = means

    def after(self, layer: int, output: Tensor) -> None:
        for head in self._heads:
            if head.layer == layer:
                # The start token is the attention sink of every later layer; disturbing it would swamp the rest.
                output[1:, head.head] = 0 if self._means is None else torch.tensor(self._means[head]).to(output)


class OutputSums(Observer):
    def __init__(self) -> None:
        self.layers: list[Floats] = []

    def after(self, layer: int, output: Tensor) -> None:
        self.layers.append(output[1:].float().sum(dim=0).cpu().numpy())


def forward(model: Model, passage: Passage, *observers: Observer, first_layer: int = 0) -> tuple[Floats, PassageLinks]:
    """Each token's loss in nats (0 for the start token), and the links of the layers from `first_layer` on."""
    encoded = model.aligner.encode(passage)
    ids = model.as_input(encoded.ids)
    recorder = LinkRecorder([encoded])
    with memory_advice(f"running {passage.id}", model.dtype), watching(recorder, *observers, first_layer=first_layer):
        logits = model.network(ids, use_cache=False).logits[0, :-1]
        losses = [
            torch.nn.functional.cross_entropy(rows.float(), targets.to(rows.device), reduction="none")
            for rows, targets in zip(logits.split(_LOSS_ROWS), ids[0, 1:].split(_LOSS_ROWS), strict=True)
        ]
    by_token = np.append(0, torch.cat(losses).cpu().numpy())
    model.require_finite(by_token, passage.id)
    return by_token, recorder.links()[0]


def ablated_passes(
    model: Model, passage: Passage, head_sets: Sequence[Sequence[Head]], means: Floats | None
) -> Iterator[tuple[Floats, PassageLinks]]:
    """One pass for each set. The layers below every set give the same output each time, so they run once."""
    lowest = min((head.layer for heads in head_sets for head in heads), default=0)
    below = skippable_layers(model)[:lowest]
    with recording(below[-1:]) as outputs:
        first = forward(model, passage, SwitchOff(head_sets[0], means))
    yield first
    for heads in head_sets[1:]:
        with replaying(below, outputs):
            result = forward(model, passage, SwitchOff(heads, means), first_layer=len(below))
        yield result
