"""From the encoder's states to the few numbers about each mention that the resolver weighs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linklens import lexicon
from linklens.arrays import Floats, Ints
from linklens.coreference.entities import strings_by_entity
from linklens.coreference.resolving.senses import AGREEMENTS, Senses
from linklens.corpora.passage import Passage
from linklens.finder.encoder import LAYERS, Words

_VIEWS = len(LAYERS) + 1
_COMPONENTS = 32
_COMPONENT_SCALE = 16  # brings the largest to about 1, like the resolver's other features
_UNKNOWN = -1
_RIDGE = 0.6  # for each mention


@dataclass(frozen=True)
class Sensor:
    mean: Floats  # (width,)
    spread: Floats
    components: Floats  # (width, components)
    agreement: Floats  # (width + 1, AGREEMENTS): the last row is the intercept

    def senses(self, words: Words, passage: Passage) -> Senses:
        from scipy.special import softmax

        states = (_states_of(words, passage) - self.mean) / self.spread
        views = states.reshape(len(states), _VIEWS, -1)
        return Senses(
            directions=views / np.linalg.norm(views, axis=2, keepdims=True).clip(1e-6),
            components=states @ self.components,
            agreement=softmax(states @ self.agreement[:-1] + self.agreement[-1], axis=1),
        )


def _states_of(words: Words, passage: Passage) -> Floats:
    """Of each mention's head word in every layer, and of its first word in the last."""
    head_ends = passage.spans[:, 0] + [lexicon.head_end(string) for string in passage.strings]
    heads = (np.searchsorted(words.spans[:, 0], head_ends) - 1).clip(0)
    firsts = np.searchsorted(words.spans[:, 1], passage.spans[:, 0], "right").clip(max=len(words.spans) - 1)
    width = words.states.shape[1] // len(LAYERS)
    return np.hstack([words.states[heads], words.states[firsts, -width:]]).astype(np.float32)


def _agreements(passage: Passage) -> Ints:
    """That of most of an entity's mentions. One that comes back and is never a pronoun is taken for a thing."""

    def of_entity(own: list[str]) -> int:
        classes = ("plural" if one == "speakers" else one for one in map(lexicon.agreement_class, own))
        if votes := Counter(AGREEMENTS.index(one) for one in classes if one in AGREEMENTS):
            return votes.most_common(1)[0][0]
        return AGREEMENTS.index("neuter") if own[1:] and not any(map(lexicon.pronoun_class, own)) else _UNKNOWN

    by_entity = {entity: of_entity(own) for entity, own in strings_by_entity(passage).items()}
    return np.array([by_entity[mention.entity] for mention in passage.mentions])


def fit_sensor(examples: Sequence[tuple[Words, Passage]]) -> Sensor:
    from sklearn.decomposition import PCA
    from sklearn.linear_model import LogisticRegression

    states = np.vstack([_states_of(*example) for example in examples])
    mean, spread = states.mean(axis=0), states.std(axis=0).clip(1e-3)
    states = (states - mean) / spread
    components = PCA(min(_COMPONENTS, *states.shape), random_state=0).fit(states).components_.T / _COMPONENT_SCALE
    labels = np.concatenate([_agreements(passage) for _, passage in examples])
    known = labels != _UNKNOWN
    probe = LogisticRegression(C=1 / (_RIDGE * known.sum())).fit(states[known], labels[known])
    return Sensor(mean, spread, components, np.vstack([probe.coef_.T, probe.intercept_]))
