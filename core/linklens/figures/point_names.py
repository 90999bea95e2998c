"""Names beside the points of a scatter plot, placed so that they do not overprint."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from linklens.arrays import Bools, Floats

# In pixels, on a plot as small as a phone's.
_SPREAD = (240, 280)  # of the points
_MARGIN = 24  # between them and the plot's sides
_NAME = (38, 15)
_POINT = (8, 8)
_GAP = 8


class _Box(NamedTuple):
    x: float  # of its centre
    y: float
    width: float
    height: float

    def overlaps(self, other: "_Box") -> bool:
        is_across = abs(self.x - other.x) < (self.width + other.width) / 2
        return is_across and abs(self.y - other.y) < (self.height + other.height) / 2


def point_names(x: Floats, y: Floats, names: Mapping[int, str], *, prominent: Bools) -> list[dict[str, Any]]:
    """Annotations for the points at these indexes, the most important first. One that finds no room is left out.

    No name lies on a named or prominent point, which would seem to be the one meant.
    """
    across, up = (
        (values - values.min()) / max(values.max() - values.min(), 1e-9) * size
        for values, size in zip((x, y), _SPREAD, strict=True)
    )
    width, height = _NAME
    sides = [(-width / 2 - _GAP, 0), (width / 2 + _GAP, 0), (0, height / 2 + _GAP), (0, -height / 2 - _GAP)]
    taken = [_Box(across[index], up[index], *_POINT) for index in (*names, *np.flatnonzero(prominent))]
    found = []
    for index, name in names.items():
        for shift_x, shift_y in sides:
            box = _Box(across[index] + shift_x, up[index] + shift_y, *_NAME)
            is_inside = width / 2 - _MARGIN <= box.x <= _SPREAD[0] + _MARGIN - width / 2
            if is_inside and not any(map(box.overlaps, taken)):
                taken.append(box)
                place = {"x": float(x[index]), "y": float(y[index]), "xshift": shift_x, "yshift": shift_y}
                found.append(place | {"text": name, "showarrow": False, "font": {"size": 11}})
                break
    return found
