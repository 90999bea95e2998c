from answers import brief
from helpers import typed
from linklens.reports.edits import group_note, link_changes, links_finding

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


def test_the_finding_stays_brief_however_long_the_mentions():
    passage = typed(" ".join(f"[{'a ' * 30}{name}|{name}]" for name in "vwxyz"))
    changes = link_changes(passage, ([-1, 0, 1, 2, 3], [0.5] * 5), passage, [-1, 0, 0, 0, 0], scored=False)
    assert brief(changes.finding("L0 H0")).startswith("The edit changed 3 of the links")


def test_unedited_links_are_scored_or_shown_by_a_pronoun():
    assert "links 2 of 3 anaphors" in links_finding("L0 H0", BEFORE, [-1, 0, 1, 1, 0, 0], scored=True)
    assert "links “He” to “Bo”" in brief(links_finding("L0 H0", BEFORE, EARLIER[0], scored=False))
    assert "nothing to link" in links_finding("L0 H0", typed("[Ada|a] left."), [-1], scored=False)


def test_reworded_and_lost_mentions_are_named():
    assert group_note(BEFORE, AFTER) == "“Cy” is gone from its group. “She” keeps the group of “He”."
