"""Correcting groups in the arrow view."""

import pytest

from helpers import typed
from linklens.figures import arrows

TEXT = "[Ada|a] met [Bo|b]. [She|a] liked [him|b], and [he|a] liked [her|c] and [the girl|d]."
GROUPS = """(mentions) => Object.values(Object.groupBy(mentions, (one) => one.style.cssText || one.textContent))
  .map((group) => group.map((one) => one.textContent).join(" "))"""


@pytest.mark.parametrize(
    ("selected", "action", "clicks", "groups"),
    [
        (4, "Move to", [1, 0], ["Ada She", "Bo him he", "her", "the girl"]),
        (4, "Merge group with", [1], ["Ada Bo She him he", "her", "the girl"]),
        (5, "Group with", [0, 1], ["Ada She he her", "Bo him", "the girl"]),
        (5, "Group with", [6, 2], ["Ada he", "Bo him", "She her the girl"]),
    ],
)
def test_only_merging_joins_two_groups(page, selected, action, clicks, groups):
    page.set_content(arrows.standalone_html(arrows.view_data(typed(TEXT), [], "", scored=False) | {"editable": True}))
    mentions = page.locator("[data-mention]")
    mentions.nth(selected).click()
    page.get_by_role("button", name=action).click()
    for other in clicks:
        mentions.nth(other).click()
    assert mentions.evaluate_all(GROUPS) == groups


def test_a_correction_that_changes_who_is_commonest_swaps_no_colours(page):
    page.set_content(arrows.standalone_html(arrows.view_data(typed(TEXT), [], "", scored=False) | {"editable": True}))
    mentions = page.locator("[data-mention]")
    hues = "(all) => all.map((one) => one.style.getPropertyValue('--hue'))"
    ada, bo, *_ = mentions.evaluate_all(hues)
    mentions.nth(4).click()
    page.get_by_role("button", name="Move to").click()
    mentions.nth(1).click()
    assert ada != bo and mentions.evaluate_all(hues)[:5] == [ada, bo, ada, bo, bo]
