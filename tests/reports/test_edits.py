from helpers import typed
from linklens.reports.edits import group_note, link_changes

BEFORE = typed("[Ada|a] met [Bo|b] and [Cy|c] today. [He|b] thanked [her|a] and [him|c].")
AFTER = typed("[Ada|a] met [Bo|b] today. [She|b] thanked [her|a] and [him|c] and [Di|d].")
EARLIER = ([-1, 0, 1, 1, 0, 2], [0, 0.1, 0.2, 0.3, 0.4, 0.5])


def test_only_links_that_were_there_before_can_change():
    changes = link_changes(BEFORE, EARLIER, AFTER, [-1, 0, 0, 0, 1, 4], scored=False)
    assert changes.links.tolist() == [-1, 0, 1, 0, -1, -1]
    assert [(row["mention"], row["linked_before"], row["links_now"]) for row in changes.rows.values()] == [
        ("She", "Bo", "Ada"),
        ("him", "Cy", "Bo"),
    ]
    assert list(link_changes(BEFORE, EARLIER, AFTER, [-1, 0, 0, 0, 1, 4], scored=True).rows) == [2]
    assert "none of" in link_changes(BEFORE, EARLIER, BEFORE, EARLIER[0], scored=False).finding("L0 H0")


def test_reworded_and_lost_mentions_are_named():
    assert group_note(BEFORE, AFTER) == "“Cy” is gone from its group. “She” keeps the group of “He”."
