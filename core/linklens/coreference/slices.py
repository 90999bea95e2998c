"""Subsets of the anaphors. They depend on the text and labels alone, so they are the same for every model."""

import re

import numpy as np

from linklens.arrays import Bools, Ints
from linklens.coreference.anaphors import is_right, true_antecedents
from linklens.coreference.baselines import nearest, rules
from linklens.coreference.links import NO_LINK
from linklens.corpora.passage import Passage
from linklens.lexicon import mention_kind, words

SLICES = {
    "all": "All anaphors",
    "pronoun": "Pronouns",
    "name": "Names",
    "nominal": "Nominals",
    "within-10": "Antecedent within 10 words",
    "within-50": "Antecedent 11 to 50 words back",
    "within-200": "Antecedent 51 to 200 words back",
    "beyond-200": "Antecedent over 200 words back",
    "within-1000": "Antecedent 201 to 1,000 words back",
    "within-3000": "Antecedent 1,001 to 3,000 words back",
    "beyond-3000": "Antecedent over 3,000 words back",
    "quoted": "Inside quotation marks",
    "unquoted": "Outside quotation marks",
    "hard": "Hard: rules and nearest both fail",
    "unseen": "Words that have not occurred before",
}

# A quotation that never closes ends with its paragraph. A single quote followed by a letter is an apostrophe.
_PARAGRAPH = r"(?:(?!\n\s*\n)[^{stop}])*"
_QUOTATION = re.compile(
    "|".join(
        [
            *(f"{a}{_PARAGRAPH.format(stop=a + b)}" for a, b in ("“”", "«»", "「」")),
            r"``(?:(?!''|``).)*",
            r'(?<![^\s(\[—:_-])"(?=\S)(?:(?!\n\s*\n|\s"\w)[^"])*"?',
            r"(?<![^\s(\[—:-])[‘'](?!(?:[Tt]is|[Tt]was|em)\b)(?=\w)(?:[^‘’'\"“”]|['’](?=\w))*[’']",
        ]
    )
)


def word_positions(passage: Passage) -> Ints:
    """How many words come before each mention."""
    word_starts = [match.start() for match in re.finditer(r"\w+(?:['’]\w+)*", passage.text)]
    return np.searchsorted(word_starts, passage.spans[:, 0])


def word_distances(passage: Passage, antecedents: Ints) -> Ints:
    """Words from the start of each antecedent to the start of its mention; 0 where there is none."""
    position = word_positions(passage)
    return np.where(antecedents == NO_LINK, 0, position - position[antecedents])


def quotations(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _QUOTATION.finditer(text)]


def is_quoted(passage: Passage) -> Bools:
    inside = np.zeros(len(passage.text), dtype=bool)
    for start, end in quotations(passage.text):
        inside[start:end] = True
    return inside[passage.spans[:, 0]]


def is_unseen(passage: Passage) -> Bools:
    """No word of the mention, articles aside, occurs earlier in the text. So matching strings cannot link it."""
    first_at: dict[str, int] = {}
    for match in re.finditer(r"\w+", passage.text):
        first_at.setdefault(match[0].casefold(), match.start())
    telling = ({word.casefold() for word in words(string)} - {"the", "a", "an"} for string in passage.strings)
    return np.array(
        [
            all(first_at.get(word, start) >= start for word in own)
            for own, (start, _, _) in zip(telling, passage.mentions, strict=True)
        ],
        dtype=bool,
    )


def slice_members(passage: Passage) -> Bools:
    """(SLICES, mentions)."""
    antecedents = true_antecedents(passage)
    kinds = np.array([mention_kind(string) for string in passage.strings])
    distance = word_distances(passage, antecedents)
    quoted = is_quoted(passage)
    members = {
        "all": np.ones(len(kinds), dtype=bool),
        "pronoun": kinds == "pronoun",
        "name": kinds == "name",
        "nominal": kinds == "nominal",
        "within-10": distance <= 10,
        "within-50": (distance > 10) & (distance <= 50),
        "within-200": (distance > 50) & (distance <= 200),
        "beyond-200": distance > 200,
        "within-1000": (distance > 200) & (distance <= 1000),
        "within-3000": (distance > 1000) & (distance <= 3000),
        "beyond-3000": distance > 3000,
        "unseen": is_unseen(passage),
        "quoted": quoted,
        "unquoted": ~quoted,
        "hard": ~is_right(passage, rules(passage)) & ~is_right(passage, nearest(passage)),
    }
    return np.stack([members[name] for name in SLICES]) & (antecedents != NO_LINK)
