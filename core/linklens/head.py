"""A head's place in its model, and how it is written and read."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from linklens.errors import LinklensError


class Head(NamedTuple):
    layer: int
    head: int

    def __str__(self) -> str:
        return f"{self.layer}.{self.head}"

    @property
    def label(self) -> str:
        return f"L{self.layer} H{self.head}"


HeadLike = str | tuple[int, int]


def parse_head(head: HeadLike, shape: tuple[int, int] | None = None) -> Head:
    """`"18.3"`, `"L18 H3"` or `(18, 3)`, checked against a model's (layers, heads) if given."""
    written = f"{head[0]}.{head[1]}" if isinstance(head, tuple) else str(head)
    match = re.fullmatch(r"L?([0-9]{1,6})(?:\.|\s*H)([0-9]{1,6})", written.strip(), re.IGNORECASE)
    if not match:
        raise LinklensError(f"{written!r} is not a head. Write LAYER.HEAD, as in 18.3.")
    parsed = Head(int(match[1]), int(match[2]))
    if shape and (parsed.layer >= shape[0] or parsed.head >= shape[1]):
        raise LinklensError(
            f"There is no head {parsed}: this model has layers 0 to {shape[0] - 1} and heads 0 to {shape[1] - 1}."
        )
    return parsed


def parse_heads(heads: str | Iterable[HeadLike], shape: tuple[int, int] | None = None) -> list[Head]:
    listed = [part for part in heads.split(",") if part.strip()] if isinstance(heads, str) else heads
    return list(dict.fromkeys(parse_head(head, shape) for head in listed))


def write_heads(heads: str | Iterable[HeadLike]) -> str:
    """As a request takes them."""
    return ",".join(map(str, parse_heads(heads)))


def list_heads(heads: Iterable[Head]) -> str:
    """As a reader sees them."""
    return ", ".join(head.label for head in heads)
