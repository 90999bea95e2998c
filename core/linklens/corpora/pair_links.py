"""The link that a prompt pair names, as places in its prompt."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from linklens.corpora.prompt_pairs import PromptPair
from linklens.corpora.scripts import is_wide
from linklens.errors import LinklensError

Span = tuple[int, int]
_WORD = re.compile(r"\w+(?:['’-]\w+)*")


class PairLink(NamedTuple):
    anaphor: Span | None  # None where it is the changed words
    antecedents: list[Span]  # wherever those words stand


def _joins(one: str, other: str) -> bool:
    """Whether two characters are of one word. Chinese and Japanese do not show where a word ends."""
    return all(character.isalnum() and not is_wide(character) for character in (one, other))


def occurrences(prompt: str, words: str) -> list[Span]:
    padded = f" {prompt} "
    return [
        found.span()
        for found in re.finditer(r"\s+".join(map(re.escape, words.split())), prompt)
        if not _joins(padded[found.start()], words[0]) and not _joins(words[-1], padded[found.end() + 1])
    ]


def _places(pair: PromptPair, field: str) -> list[Span]:
    words = getattr(pair, field)
    if not (spans := occurrences(pair.prompt, words)):
        raise LinklensError(f"{pair.where}: the {field} {words!r} is not words of the prompt, spelt as they are there.")
    return spans


def find_link(pair: PromptPair) -> PairLink:
    return PairLink(_places(pair, "anaphor")[-1] if pair.anaphor else None, _places(pair, "antecedent"))


def require_links(pairs: Sequence[PromptPair]) -> None:
    if lacking := [pair for pair in pairs if not pair.antecedent]:
        others = f", nor do {len(lacking) - 1:,} more" * (len(lacking) > 1)
        raise LinklensError(
            f"{lacking[0].where}: the pair names no antecedent{others}, so there is no link to cut. "
            'Give each an "antecedent": the words of its prompt that the changed word refers to.'
        )
    for pair in pairs:
        find_link(pair)


def possible_antecedents(pair: PromptPair) -> list[Span]:
    """The words before the last one that differs."""
    words = list(_WORD.finditer(pair.prompt))
    others = _WORD.findall(pair.other_prompt)
    differing = [n for n, (one, other) in enumerate(zip(words, others, strict=False)) if one[0] != other]
    return [word.span() for word in words[: max(differing, default=0)]]
