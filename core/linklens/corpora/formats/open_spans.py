"""Pairs the opening and closing brackets of the column formats."""

from collections.abc import Hashable

from linklens.corpora.limits import MAX_NESTING
from linklens.errors import LinklensError


class OpenSpans:
    """Collects (first word, last word) spans by entity, in the order in which entities first open."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.clusters: dict[Hashable, list[tuple[int, int]]] = {}
        self._open: list[tuple[str, int, int]] = []

    def open(self, entity: str, word: int, line: int) -> None:
        self.clusters.setdefault(entity, [])
        self._open.append((entity, word, line))
        if len(self._open) > MAX_NESTING:
            raise LinklensError(
                f"{self.name}, line {line}: mentions nest deeper than the limit of {MAX_NESTING}. "
                f"The oldest open one is from line {self._open[0][2]}."
            )

    def close(self, entity: str, word: int, line: int) -> tuple[int, int]:
        for index in reversed(range(len(self._open))):
            if self._open[index][0] == entity:
                return self._open.pop(index)[1], word
        raise LinklensError(f"{self.name}, line {line}: a mention of entity {entity} closes but never opened.")

    def require_closed(self) -> None:
        if self._open:
            entity, _, line = self._open[0]
            raise LinklensError(f"{self.name}, line {line}: a mention of entity {entity} opens and is never closed.")
