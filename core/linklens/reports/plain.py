"""Plain words for the answers that pages open with."""

from collections.abc import Sequence
from typing import SupportsFloat

from linklens.coreference.own_slices import is_own_slice
from linklens.coreference.slices import slice_in_words
from linklens.head import Head

BASELINE_NAMES = {
    "rules": "simple rules",
    "nearest": "the nearest mention",
    "random": "a random guess",
    "same-string": "string matching",
}
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_MOST_WORDS = 40
_ON_SLICES = {
    "all": "",
    "nominal": "on noun phrases",
    "quoted": "inside quotation marks",
    "unquoted": "outside quotation marks",
    "hard": "on hard cases",
    "unseen": "on unseen words",
}


def count(number: int) -> str:
    return _NUMBERS[number] if number < len(_NUMBERS) else f"{number:,}"


def counted(number: int, noun: str) -> str:
    return f"{count(number)} {noun}{'s' * (number != 1)}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def as_many_as_fit(said: str, *more: str) -> str:
    """Further sentences of an answer, the most important first."""
    for sentence in filter(None, more):
        if len(f"{said} {sentence}".split()) <= _MOST_WORDS:
            said += f" {sentence}"
    return said


def percent(share: SupportsFloat) -> str:
    """Never "-0%"."""
    return f"{round(100 * float(share))}%"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def on_slice(slice_name: str, text: str) -> str:
    """The text as a sentence, opening with the slice that it holds for."""
    in_words = f"“{slice_in_words(slice_name)}”" if is_own_slice(slice_name) else slice_in_words(slice_name)
    is_distance = slice_name.startswith(("within-", "beyond-"))
    where = "at this distance" if is_distance else _ON_SLICES.get(slice_name, f"on {in_words}")
    return sentence(f"{where}, {text}" if where else text)


def heads(chosen: Sequence[Head], ranked: Sequence[Head]) -> str:
    """As in "the top five heads", if they are the first of `ranked`."""
    if len(chosen) == 1:
        return chosen[0].label
    return f"{'the top' if set(chosen) == set(ranked[: len(chosen)]) else 'these'} {counted(len(chosen), 'head')}"
