"""Fitting the resolver. Nothing else in this layer needs torch, which is imported only when a fit begins."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linklens.arrays import Floats, Ints
from linklens.coreference.entities import first_mentions
from linklens.coreference.links import NO_LINK
from linklens.coreference.metrics import COUNTS, LINK_ROWS, cluster_counts, conll_f1
from linklens.coreference.resolving.grouping import Choices
from linklens.coreference.resolving.resolver import HIDDEN, Resolver, link
from linklens.corpora.prepare import evenly_spaced

_LEAST_EPOCHS = 12
_MOST_EPOCHS = 30
_LEAST_STEPS = 200
_USUAL_STEPS = 1500
_MENTIONS_A_STEP = 128
_LEARNING_RATE = 0.01
_WEIGHT_DECAY = 0.3
_CAUTIONS = (0.0, 0.5, 1.0)
_PASSAGES_FOR_CAUTION = 40

Example = tuple[Choices, Ints]  # a passage's choices, and its mentions' entities


class _Batch(NamedTuple):
    features: Floats  # (rows, features)
    mention: Ints  # of each row, counted from the batch's first
    right: Floats  # 1 where the row is a right choice


def fit_resolver(examples: Sequence[Example]) -> Resolver:
    """The network, and the caution that gives it the best CoNLL F1 on these same examples."""
    network = _fit_network(examples)
    tried = evenly_spaced(list(examples), _PASSAGES_FOR_CAUTION)

    def score(resolver: Resolver) -> float:
        counts = np.zeros(len(COUNTS))
        for choices, entities in tried:
            antecedents, _ = link(choices, resolver)
            counts[LINK_ROWS:] += cluster_counts(entities, first_mentions(antecedents))
        return float(conll_f1(counts))

    return max((replace(network, caution=caution) for caution in _CAUTIONS), key=score)


def _batches(choices: Choices, entities: Ints) -> list[_Batch]:
    """With no antecedent shortlisted, the right choice is a new entity."""
    mention = choices.mention
    right = (choices.candidate != NO_LINK) & (entities[choices.candidate] == entities[mention])
    right[choices.starts[:-1]] = np.bincount(mention, right) == 0
    batches = []
    for part in np.array_split(np.arange(len(entities)), -(-len(entities) // _MENTIONS_A_STEP)):
        rows = slice(choices.starts[part[0]], choices.starts[part[-1] + 1])
        batches.append(_Batch(choices.features.values[rows], mention[rows] - part[0], right[rows].astype(np.float32)))
    return batches


def _fit_network(examples: Sequence[Example]) -> Resolver:
    """Maximises the probability of each mention's right choices together. It is rounded as it will be stored."""
    import torch

    names = examples[0][0].features.names
    batches = [batch for example in examples for batch in _batches(*example)]
    generator = np.random.default_rng(0)
    parameters = [
        torch.tensor(generator.normal(0, 0.1, shape), dtype=torch.float32, requires_grad=True)
        for shape in ((len(names), HIDDEN), HIDDEN, HIDDEN)
    ]
    hidden, bias, output = parameters
    optimiser = torch.optim.AdamW(parameters, _LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
    epochs = max(_LEAST_EPOCHS, min(_MOST_EPOCHS, _USUAL_STEPS // len(batches)), _LEAST_STEPS // len(batches))
    order = np.concatenate([generator.permutation(len(batches)) for _ in range(epochs)])
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(order))
    for number in order:
        features, mention, right = map(torch.from_numpy, batches[number])
        with torch.enable_grad():
            logits = (features.float() @ hidden + bias).clip(0) @ output
            odds = logits.clamp(-40, 40).exp()
            zeros = torch.zeros(int(mention[-1]) + 1)
            on_right = zeros.index_add(0, mention, odds * right)
            on_all = zeros.index_add(0, mention, odds)
            loss = (on_all.log() - on_right.log()).sum() / _MENTIONS_A_STEP
            optimiser.zero_grad()
            loss.backward()
        optimiser.step()
        schedule.step()
    rounded = [parameter.detach().numpy().astype(np.float16) for parameter in parameters]
    return Resolver(names, hidden=rounded[0], bias=rounded[1], output=rounded[2], caution=0.0)
