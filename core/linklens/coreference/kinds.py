"""Three known kinds of head, by where they look from the second copy of a repeated random sequence."""

from collections.abc import Callable
from typing import NamedTuple


class Kind(NamedTuple):
    title: str
    target: str
    steps_back: Callable[[int], int]  # from the length of one copy


KINDS_OF_HEAD = {
    "duplicate_token": Kind("Duplicate token", "the same token in the first copy", lambda length: length),
    "induction": Kind("Induction", "the token after that one", lambda length: length - 1),
    "previous_token": Kind("Previous token", "the token just before", lambda _: 1),
}
SEQUENCES = 8
SEQUENCE_TOKENS = 50
# A head that spread its attention evenly would score about 0.01.
STRING_MATCHER_FROM = 0.25
