"""Frames with a row for each head, which all join on `layer` and `head_index`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from linklens.reports.table import Table

if TYPE_CHECKING:
    import pandas as pd


def head_frame(table: Table) -> pd.DataFrame:
    """The released column `head` is a number in some frames and a label in others, so it cannot be joined on.

    A row that is no head, such as chance, has neither number.
    """
    frame = table.to_frame()
    if frame.empty:
        return frame.reindex(columns=["layer", "head_index"]).astype("int64")
    if "layer" in frame:
        return frame.assign(head_index=frame["head"])
    numbers = frame["head"].str.extract(r"^L(\d+) H(\d+)$")
    numbers = numbers.astype("Int64" if numbers.isna().any(axis=None) else "int64")
    return frame.assign(layer=numbers[0], head_index=numbers[1])
