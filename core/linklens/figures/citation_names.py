"""Names at the ends of curves, moved apart as little as will keep them from overlapping."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from linklens.arrays import Floats
from linklens.figures.charts import plain

# In pixels.
_FONT = 12
_LINE = 15.6
_BETWEEN = 2.5
_LETTER = 6.3
_LEADER = 18
_LINE_LETTERS = 24


@dataclass(frozen=True)
class End:
    """Where a curve ends."""

    ranker: str
    label: str
    colour: str
    value: float
    is_at_hand: bool = True  # false if the curve is in a panel further left, so that no line can lead to it

    @property
    def lines(self) -> list[str]:
        return textwrap.wrap(self.label, _LINE_LETTERS, break_on_hyphens=False)

    @property
    def height(self) -> float:
        return _LINE * len(self.lines) + _BETWEEN


def width_needed(ends: Sequence[End]) -> int:
    return round(_LEADER + 4 + _LETTER * max((len(line) for end in ends for line in end.lines), default=0))


def height_needed(ends: Sequence[End]) -> int:
    return round(sum(end.height for end in ends))


def spread(wanted: Floats, heights: Floats, room: float) -> Floats:
    """The middles of boxes that want to be at these places, lowest first, so that none overlaps or leaves 0 to `room`.

    Less the height of what must lie beneath it, a box's place only has to rise, which is an isotonic regression.
    """
    beneath = heights.cumsum() - heights / 2
    runs: list[list[float]] = []
    for slack in (wanted - beneath).tolist():
        runs.append([slack])
        while len(runs) > 1 and np.mean(runs[-2]) > np.mean(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    fitted = np.array([np.mean(run) for run in runs for _ in run])
    return fitted.clip(0, max(room - heights.sum(), 0)) + beneath


def names(
    ends: Sequence[End], x: float, axes: str, top: float, pixels: float, bold: str | None
) -> list[dict[str, Any]]:
    """Plotly's annotations, for a panel that is `pixels` high and shows 0 to `top`. `axes` is their suffix."""
    ends = sorted(ends, key=lambda end: end.value)
    scale = pixels / top
    places = spread(np.array([end.value * scale for end in ends]), np.array([end.height for end in ends]), pixels)
    return [
        {
            "text": "<br>".join(f"<b>{plain(line)}</b>" if end.ranker == bold else plain(line) for line in end.lines),
            "name": end.ranker,
            "font": {"color": end.colour, "size": _FONT},
            "xref": f"x{axes}",
            "yref": f"y{axes}",
            "x": x,
            "y": end.value,
            "ax": _LEADER,
            "ayref": f"y{axes}",
            "ay": place / scale,
            "xanchor": "left",
            "yanchor": "middle",
            "align": "left",
            "borderpad": 0,
            "arrowhead": 0,
            "arrowwidth": 0.7,
            "arrowcolor": end.colour if end.is_at_hand else "rgba(0,0,0,0)",
            "standoff": 5,
        }
        for end, place in zip(ends, places.tolist(), strict=True)
    ]
