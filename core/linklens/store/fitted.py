"""Fitted weights as they lie in a file: one vector, with the names of their features in the header."""

from collections.abc import Sequence

import numpy as np

from linklens.arrays import Floats
from linklens.coreference.combination import RESOLVER, Fitted
from linklens.coreference.learned import Coefficients
from linklens.coreference.resolving.resolver import HIDDEN, Resolver
from linklens.errors import DamagedFileError

# Releases up to 0.2.0 stored no names. This is the order that they wrote, and must never change.
_UNNAMED_OF_A_MENTION = (
    "is_pronoun", "is_name", "is_nominal",
    "class_speaker", "class_speakers", "class_addressee", "class_male", "class_female", "class_neuter", "class_plural",
    "opens_indefinite", "opens_definite", "opens_demonstrative", "opens_possessive",
    "is_possessive", "is_reflexive", "head_ends_in_s", "length", "quoted", "inside_another", "first_in_sentence",
    "speaks", "after_comma", "before_pause", "after_be",
    "string_seen", "string_count", "head_seen", "head_count", "name_seen",
)  # fmt: skip
_UNNAMED_OF_A_PAIR = (
    "same_string_pronoun", "same_string_other", "same_head_pronoun", "same_head_other",
    "same_class_pronoun", "same_class_other", "nearest_same_string", "nearest_same_class",
    "class_clash", "title_clash", "names_overlap", "one_name_in_the_other",
    "0_turns_apart", "1_turns_apart", "2_turns_apart", "3_turns_apart", "4_turns_apart",
    "same_sentence", "previous_sentence", "previous_mention", "mentions_apart", "sentences_apart", "words_apart",
    "nested", "adjacent",
)  # fmt: skip
_UNNAMED_OF_A_HEAD = (
    "lead_over_weakest", "share", "root_share", "root_weight",
    "both_attend_to_the_same", "two_steps_away", "later_mentions_attend_to_both", "walks_meet",
)  # fmt: skip


def features_of_unnamed(method: str, heads: int) -> list[str]:
    """With no heads, those of the resolver that has no attention."""
    numbers = range(1, heads + 1)
    of_attention = [f"head_{number}.{name}" for number in numbers for name in _UNNAMED_OF_A_HEAD]
    if method != RESOLVER:
        return of_attention
    return [
        "new_entity",
        *_UNNAMED_OF_A_PAIR,
        *(f"candidate.{name}" for name in _UNNAMED_OF_A_MENTION),
        *of_attention,
        *(f"mention.{name}" for name in _UNNAMED_OF_A_MENTION),
        *(f"mention.head_{number}.{name}" for name in ("strongest", "total") for number in numbers),
    ]


def as_vector(fitted: Fitted | None) -> Floats:
    if fitted is None:
        return np.zeros(0)
    if isinstance(fitted, Coefficients):
        return fitted.values
    return np.concatenate([fitted.hidden.ravel(), fitted.bias, fitted.output, [fitted.caution]]).astype(np.float16)


def resolver_from(features: Sequence[str], vector: Floats) -> Resolver:
    rows = vector[:-1].reshape(-1, HIDDEN)
    return Resolver(tuple(features), hidden=rows[:-2], bias=rows[-2], output=rows[-1], caution=float(vector[-1]))


def from_vector(method: str, features: Sequence[str], vector: Floats) -> Fitted:
    return resolver_from(features, vector) if method == RESOLVER else Coefficients(tuple(features), vector)


def check_length(method: str, features: Sequence[str], length: int, name: str) -> None:
    expected = (len(features) + 2) * HIDDEN + 1 if method == RESOLVER else len(features)
    if length != expected or len(set(features)) != len(features):
        raise DamagedFileError(f"{name} is damaged (its weights do not fit its {len(features)} features).")
