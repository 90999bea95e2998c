"""Features by name, so that stored weights meet the right column whatever order the code makes them in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from linklens.arrays import Floats, Ints
from linklens.errors import LinklensError


@dataclass(frozen=True)
class Features:
    names: tuple[str, ...]
    values: Floats  # (rows, names)

    @classmethod
    def of(cls, columns: Mapping[str, ArrayLike]) -> "Features":
        return cls(tuple(columns), np.array(list(columns.values()), dtype=np.float32).T)

    @classmethod
    def side_by_side(cls, *parts: "Features") -> "Features":
        names = tuple(name for part in parts for name in part.names)
        return cls(names, np.hstack([part.values for part in parts]))

    def rows(self, rows: Ints, prefix: str) -> "Features":
        return Features(tuple(f"{prefix}.{name}" for name in self.names), self.values[rows])

    def in_their_order(self, weights: Floats, weighted: Sequence[str]) -> Floats:
        """`weights` has a row for each of the names `weighted`. A feature that is newer than they are gets zeros."""
        column_of = {name: column for column, name in enumerate(self.names)}
        if unknown := [name for name in weighted if name not in column_of]:
            raise LinklensError(
                f"The stored weights need the feature {unknown[0]!r}, which this Linklens does not have. "
                "If a newer one stored them, please upgrade."
            )
        ordered = np.zeros((len(self.names), *weights.shape[1:]), dtype=np.float32)
        ordered[[column_of[name] for name in weighted]] = weights
        return ordered
