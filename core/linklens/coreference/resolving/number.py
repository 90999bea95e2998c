"""Keeping one person apart from a group: “Kitty” is not “the girls”."""

import numpy as np

from linklens import lexicon
from linklens.arrays import Ints
from linklens.coreference.resolving.senses import AGREEMENTS, Senses
from linklens.corpora.passage import Passage

ONE, UNKNOWN, SEVERAL = -1, 0, 1
_BY_CLASS = {"male": ONE, "female": ONE, "speaker": ONE, "plural": SEVERAL, "speakers": SEVERAL}
_SURE = 0.8


def numbers_of(passage: Passage, senses: Senses | None) -> Ints:
    """From the dictionary, or else from the encoder where it is sure. “You” may be either."""
    # The dictionary takes “a tall and handsome man” for several.
    classes = [None if " and " in string else lexicon.agreement_class(string) for string in passage.strings]
    numbers = np.array([_BY_CLASS.get(one or "", UNKNOWN) for one in classes])
    if senses is None:
        return numbers
    male, female, plural = (senses.agreement[:, AGREEMENTS.index(name)] for name in ("male", "female", "plural"))
    guesses = np.select([male + female > _SURE, plural > _SURE], [ONE, SEVERAL], UNKNOWN)
    return np.where([one is None for one in classes], guesses, numbers)


def split_by_number(entity: Ints, numbers: Ints) -> Ints:
    """Where an entity has both, the mentions of the rarer number become another."""
    usual = np.where(np.bincount(entity, numbers) > 0, SEVERAL, ONE)
    return np.where(numbers == -usual[entity], entity + len(entity), entity)
