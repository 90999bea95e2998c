import numpy as np
import pytest

from helpers import typed
from linklens.coreference.slices import SLICES, is_quoted, slice_members


def test_slices_by_hand():
    passage = typed(f"[Ada|a] met [Bo|b]. “[I|a] like [the lad|b],” said [Ada|a]. {'so ' * 60}[He|b] left.")
    members = {name: np.flatnonzero(row).tolist() for name, row in zip(SLICES, slice_members(passage), strict=True)}
    assert members == {
        "all": [2, 3, 4, 5], "pronoun": [2, 5], "name": [4], "nominal": [3], "within-10": [2, 3, 4], "within-50": [],
        "within-200": [5], "beyond-200": [], "quoted": [2, 3], "unquoted": [4, 5], "hard": [2, 3, 5],
        "within-1000": [], "within-3000": [], "beyond-3000": [], "unseen": [2, 3, 5],
    }  # fmt: skip


@pytest.mark.parametrize(("opening", "closing"), ["“”", '""', "‘’", "''", "「」", ("``", "''")])
def test_every_kind_of_quotation_mark(opening, closing):
    passage = typed(f"[He|a] said, {opening}don't tell [her|b],{closing} and [he|a] took the boys' ball to [her|b].")
    assert is_quoted(passage).tolist() == [False, True, False, False]
