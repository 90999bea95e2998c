"""Hand-worked cases of what only a whole entity can tell: gender, names, and the last join."""

import numpy as np
import pytest

from linklens.coreference.features import Features
from linklens.coreference.links import NO_LINK
from linklens.coreference.resolving.grouping import Choices, group

NEW = NO_LINK
NEVER = 1e-9


def grouping(odds, *, classes=None, names=None, caution=0.0):
    """`odds` has, for each mention, the odds of each candidate and of NEW."""
    rows = [{NEW: NEVER} | one for one in odds]
    choices = Choices(
        starts=np.cumsum([0, *map(len, rows)]),
        candidate=np.array([candidate for row in rows for candidate in row]),
        features=Features((), np.zeros((0, 0))),
        classes=classes or [""] * len(rows),
        name_words=[frozenset(name.split()) for name in names or [""] * len(rows)],
    )
    links, confidence = group(choices, np.log([value for row in rows for value in row.values()]), caution)
    return links.tolist(), confidence.tolist()


def test_weak_votes_for_one_entity_outweigh_a_stronger_one_for_another():
    links, confidence = grouping([{}, {0: 1}, {NEW: 1}, {0: 0.25, 1: 0.35, 2: 0.4}])
    assert links == [NEW, 0, NEW, 1] and confidence[3] == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("classes", "odds_of_first", "antecedent"),
    [
        (["", "", "male"], 7, 0),
        (["male", "male", "male"], 7, 0),
        (["female", "male", "speaker"], 7, 0),
        # One mention of another gender costs 4 × 1/2 in log odds, which is a factor of 7.39.
        (["female", "male", "male"], 7, 1),
        (["female", "male", "male"], 8, 0),
        (["plural", "", "neuter"], 7, 1),
    ],
)
def test_another_gender_counts_against_an_entity(classes, odds_of_first, antecedent):
    links, _ = grouping([{}, {NEW: 1}, {0: odds_of_first, 1: 1}], classes=classes)
    assert links[2] == antecedent


@pytest.mark.parametrize(("odds_of_first", "antecedent"), [(20, 3), (21, 0)])
def test_it_counts_for_more_the_more_often_it_was_seen(odds_of_first, antecedent):
    """Three mentions cost 4 × 3/4, a factor of 20.09. The link itself is to a mention with no gender."""
    odds = [{}, {0: 1}, {0: 1}, {NEW: 1}, {0: 1}, {0: odds_of_first, 3: 1}]
    links, _ = grouping(odds, classes=["", "female", "female", "", "female", "male"])
    assert links[5] == antecedent


@pytest.mark.parametrize(
    ("names", "odds_of_joining", "antecedent"),
    [
        # Another name costs 1 in log odds, which is a factor of 2.72.
        (["ada lind", "", "bo"], 2.7, NEW),
        (["ada lind", "", "bo"], 2.8, 1),
        (["ada lind", "", "lind"], 1.1, 1),
        (["", "", "bo"], 1.1, 1),
        (["ada lind", "", ""], 1.1, 1),
    ],
)
def test_a_name_counts_against_an_entity_that_has_only_others(names, odds_of_joining, antecedent):
    links, _ = grouping([{}, {0: 1}, {NEW: 1, 1: odds_of_joining}], names=names)
    assert links[2] == antecedent


def two_entities_and_a_mention_between_them(share_of_first):
    """A caution of 2 keeps the second mention apart, and leaves 0.6 / (0.6 + 0.4 e²) = 0.169 on its link."""
    return [{}, {NEW: 0.4, 0: 0.6}, {0: share_of_first, 1: 1 - share_of_first}]


@pytest.mark.parametrize(("share_of_first", "links"), [(0.13, [NEW, NEW, 1]), (0.14, [NEW, 0, 1])])
def test_entities_are_joined_at_the_end_if_more_than_three_tenths_runs_between_them(share_of_first, links):
    assert grouping(two_entities_and_a_mention_between_them(share_of_first), caution=2)[0] == links


def test_a_joined_entity_has_the_confidence_of_both_its_parts():
    _, confidence = grouping(two_entities_and_a_mention_between_them(0.45), caution=2)
    assert confidence == pytest.approx([1, 0.6, 1])


@pytest.mark.parametrize("clash", [{"classes": ["female", "male", ""]}, {"names": ["ada", "bo", ""]}], ids=str)
def test_a_clash_keeps_them_apart(clash):
    assert grouping(two_entities_and_a_mention_between_them(0.45), caution=2, **clash)[0] == [NEW, NEW, 1]


def test_nothing_is_joined_without_caution():
    assert grouping([{}, {NEW: 0.55, 0: 0.45}, {0: 0.45, 1: 0.55}])[0] == [NEW, NEW, 1]


def test_what_a_joined_entity_shared_with_a_third_passes_to_the_whole():
    """Mention 2 shares 0.169 with the others alone, and 0.338 once mention 3's doubt is counted."""
    odds = [{}, {NEW: 0.4, 0: 0.6}, {NEW: 0.4, 0: 0.6}, {0: 0.4, 1: 0.43, 2: 0.17}]
    assert grouping(odds, caution=2)[0] == [NEW, 0, 0, 1]
