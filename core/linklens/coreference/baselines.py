"""Ways to link mentions that need no model."""

import numpy as np

from linklens import lexicon
from linklens.arrays import Ints
from linklens.coreference.anaphors import candidate_counts, nearest_sharing
from linklens.coreference.links import NO_LINK
from linklens.corpora.function_words import folded
from linklens.corpora.language import Language
from linklens.corpora.passage import Passage


def rules(passage: Passage) -> Ints:
    """The nearest candidate with the same string or last word or, for a pronoun, the same number and gender."""
    wanted: list[list[object]] = []
    offered: list[list[object]] = []
    for string in passage.strings:
        # Equal strings end in the same word, so one key serves both rules.
        last_word = (lexicon.words(string) or [string])[-1].casefold()
        pronoun = lexicon.pronoun_class(string)
        agrees = lexicon.agreement_class(string)
        wanted.append([last_word, ("class", pronoun)] if pronoun else [last_word])
        offered.append([last_word, ("class", agrees)] if agrees else [last_word])
    return nearest_sharing(passage, wanted, offered)


def same_string(passage: Passage) -> Ints:
    """The nearest candidate with the same characters, whatever their case. It needs no dictionary."""
    strings: list[list[object]] = [[folded(string)] for string in passage.strings]
    return nearest_sharing(passage, strings, strings)


def nearest(passage: Passage) -> Ints:
    anything: list[list[object]] = [[0]] * len(passage.mentions)
    return nearest_sharing(passage, anything, anything)


def random(passage: Passage) -> Ints:
    """Seeded by the passage itself, so its links are the same in every run and order."""
    counts = candidate_counts(passage)
    draws = np.random.default_rng(int(passage.input_key, 16)).random(len(counts))
    return np.where(counts > 0, (draws * counts).astype(np.int64), NO_LINK)


BASELINES = {"rules": rules, "nearest": nearest, "random": random, "same-string": same_string}


def usual_baseline(language: Language) -> str:
    return "rules" if language.is_english else "same-string"


def usual_links(passage: Passage) -> Ints:
    return BASELINES[usual_baseline(passage.language)](passage)


def baselines_to_beat(language: Language) -> list[str]:
    return [
        name for name in dict.fromkeys([usual_baseline(language), *BASELINES]) if name != _other_than_usual(language)
    ]


def _other_than_usual(language: Language) -> str:
    return "same-string" if language.is_english else "rules"


def baseline_links(passage: Passage) -> Ints:
    """(baselines, mentions), in the order of BASELINES."""
    return np.stack([link(passage) for link in BASELINES.values()])
