"""The finder with its shipped weights: a text's mentions, and what the encoder makes of them."""

from dataclasses import fields

import numpy as np
import torch

from linklens.arrays import Arrays, Bools, Floats, Ints
from linklens.finder.encoder import Encoder, Words
from linklens.finder.network import SpanScorer, is_within
from linklens.finder.sensing import Sensor

THRESHOLD = 0.5
_LEAD_IN = "It was late. "
_OPENING_WORDS = 60
_SENSOR = "sensor."


def as_arrays(scorer: SpanScorer, sensor: Sensor) -> Arrays:
    arrays = {name: tensor.numpy() for name, tensor in scorer.state_dict().items()}
    arrays |= {_SENSOR + name: array for name, array in vars(sensor).items()}
    return {name: array.astype(np.float16) for name, array in arrays.items()}


def beats_its_variants(probability: Floats) -> Bools:
    """By first word and width. “Poor Miss Holt” and “Miss Holt”, which differ by an opening word, are one mention."""
    padded = np.pad(probability, 1)
    return (probability > padded[:-2, 2:]) & (probability >= padded[2:, :-2])


class Finder:
    def __init__(self, encoder: Encoder, weights: Arrays, key: str) -> None:
        self.key = key
        self.encoder = encoder
        self.sensor = Sensor(*(weights[_SENSOR + field.name].astype(np.float32) for field in fields(Sensor)))
        with torch.random.fork_rng(devices=[]):  # a new network draws its first weights
            self._scorer = SpanScorer(len(weights["mean"])).eval()
        self._scorer.load_state_dict({name: torch.from_numpy(weights[name]) for name in self._scorer.state_dict()})

    def mentions(self, text: str, words: Words) -> list[tuple[int, int]]:
        """The likeliest first. `words` is the encoder's reading of the text.

        The training texts open with a heading, so a name is often missed there. It is read again after a sentence.
        """
        if not len(words.spans):
            return []
        found = self._spans(words)
        first = int(words.spans[0, 0])
        if all(start != first for start, _ in found):
            opening = text[first : words.spans[:_OPENING_WORDS][-1, 1]]
            again = self._spans(self.encoder.read(_LEAD_IN + opening))
            found += [(first, first + end - start) for start, end in again if start == len(_LEAD_IN)]
        return found

    def _spans(self, words: Words) -> list[tuple[int, int]]:
        with torch.inference_mode(), torch.autocast("cpu", enabled=False):
            logits = self._scorer(torch.from_numpy(words.states)[None])[0]
        probability: Floats = (logits.sigmoid() * is_within(len(words.spans))).numpy()
        first, more = np.nonzero((probability > THRESHOLD) & beats_its_variants(probability))
        spans: Ints = np.column_stack([words.spans[first, 0], words.spans[first + more, 1]])
        spans = spans[np.argsort(-probability[first, more], kind="stable")]
        return [(start, end) for start, end in spans.tolist()]
