"""The `resolver`: `learned`'s softmax with one more choice, a new entity, and with the words among its features.

Labels are used to fit it, and in linking not at all. Each choice is scored by a network with one hidden layer.
"""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from linklens.arrays import Floats, Ints
from linklens.coreference import learned
from linklens.coreference.entities import first_mentions
from linklens.coreference.links import NO_LINK, PassageLinks
from linklens.coreference.metrics import COUNTS, LINK_ROWS, cluster_counts, conll_f1
from linklens.coreference.resolving.grouping import Choices, group
from linklens.coreference.resolving.word_cues import WordCues
from linklens.corpora.prepare import evenly_spaced
from linklens.errors import LinklensError

# Raise this when the same heads would be fitted otherwise, or the same coefficients would link otherwise.
RESOLVER_METHOD = 1
_MOST_ATTENDED = 12
_HIDDEN = 32
_LEAST_EPOCHS = 12
_MOST_EPOCHS = 30
_LEAST_STEPS = 200
_USUAL_STEPS = 1500
_MENTIONS_A_STEP = 128
_LEARNING_RATE = 0.01
_WEIGHT_DECAY = 0.3
_CAUTIONS = (0, 0.5, 1)
_PASSAGES_FOR_CAUTION = 40

Table = TypeVar("Table")  # of NumPy in linking and of torch in fitting


def make_choices(cues: WordCues, links: PassageLinks | None) -> Choices:
    """With no links, it is the same resolver with no attention features."""
    count = len(cues.of_mentions)
    own = cues.of_mentions
    shortlists = [cues.shortlist(), (np.arange(count), np.full(count, NO_LINK))]
    shortlists += [learned.most_attended(links, _MOST_ATTENDED)] if links else []
    mention, candidate = np.unique(np.hstack(shortlists), axis=1)
    is_link = candidate != NO_LINK
    paired = cues.of_pairs(mention[is_link], candidate[is_link])
    if links:
        paired = np.hstack([paired, learned.attention_features(links, mention[is_link], candidate[is_link])])
        weights = links.weights.astype(np.float32)
        own = np.hstack([own, np.sqrt(weights[:, :, 0]).T, np.sqrt(weights.sum(axis=2)).T])
    of_links = np.zeros((len(mention), paired.shape[1]), dtype=np.float16)
    of_links[is_link] = paired
    features = np.hstack([~is_link[:, None], of_links, own[mention].astype(np.float16)])
    return Choices(
        np.searchsorted(mention, np.arange(count + 1)), candidate, features, cues.classes.tolist(), cues.name_words
    )


def _logits(features: Table, coefficients: Table) -> Table:
    layer = coefficients.reshape(-1, _HIDDEN)  # type: ignore[attr-defined]
    return (features @ layer[:-2] + layer[-2]).clip(0) @ layer[-1]


def link(choices: Choices, coefficients: Floats) -> tuple[Ints, Floats]:
    """Each mention's antecedent or NO_LINK, and its confidence. The last coefficient is the caution."""
    if len(coefficients) != (choices.features.shape[1] + 2) * _HIDDEN + 1:
        raise LinklensError("The stored resolver is damaged: its weights do not fit its heads. Try --force.")
    logits = _logits(choices.features.astype(np.float32), coefficients[:-1].astype(np.float32))
    return group(choices, logits.astype(np.float64), float(coefficients[-1]))


def _batches(choices: Choices, entities: Ints) -> list[tuple[Floats, Ints, Floats]]:
    """Features, each row's mention, and whether it is right. With no antecedent shortlisted, a new entity is."""
    mention = choices.mention
    right = (choices.candidate != NO_LINK) & (entities[choices.candidate] == entities[mention])
    right[choices.starts[:-1]] = np.bincount(mention, right) == 0
    parts = np.array_split(np.arange(len(entities)), -(-len(entities) // _MENTIONS_A_STEP))
    rows = [slice(choices.starts[part[0]], choices.starts[part[-1] + 1]) for part in parts]
    return [(choices.features[own], mention[own] - mention[own][0], right[own].astype(np.float32)) for own in rows]


def fit(examples: Sequence[tuple[Choices, Ints]]) -> Floats:
    """The network, and the caution that gives it the best CoNLL F1 on these same examples.

    An example is a passage's choices and its mentions' entities. The coefficients are rounded as they will be stored.
    """
    network = _fit_network(examples)
    tried = evenly_spaced(list(examples), _PASSAGES_FOR_CAUTION)

    def score(coefficients: Floats) -> float:
        counts = np.zeros(len(COUNTS))
        for choices, entities in tried:
            counts[LINK_ROWS:] += cluster_counts(entities, first_mentions(link(choices, coefficients)[0]))
        return float(conll_f1(counts))

    return max((np.append(network, caution).astype(np.float16) for caution in _CAUTIONS), key=score)


def _fit_network(examples: Sequence[tuple[Choices, Ints]]) -> Floats:
    """Maximises the probability of each mention's right choices together."""
    import torch

    batches = [batch for example in examples for batch in _batches(*example)]
    generator = np.random.default_rng(0)
    width = batches[0][0].shape[1]
    coefficients = torch.tensor(generator.normal(0, 0.1, (width + 2) * _HIDDEN), dtype=torch.float32)
    optimiser = torch.optim.AdamW([coefficients.requires_grad_()], _LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
    epochs = max(_LEAST_EPOCHS, min(_MOST_EPOCHS, _USUAL_STEPS // len(batches)), _LEAST_STEPS // len(batches))
    order = np.concatenate([generator.permutation(len(batches)) for _ in range(epochs)])
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(order))
    for number in order:
        features, mention, right = map(torch.from_numpy, batches[number])
        with torch.enable_grad():
            odds = _logits(features.float(), coefficients).clamp(-40, 40).exp()
            totals = torch.zeros(int(mention[-1]) + 1)
            on_right, on_all = (totals.index_add(0, mention, part) for part in (odds * right, odds))
            loss = (on_all.log() - on_right.log()).sum() / _MENTIONS_A_STEP
            optimiser.zero_grad()
            loss.backward()
        optimiser.step()
        schedule.step()
    return coefficients.detach().numpy()
