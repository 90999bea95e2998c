import pytest

from helpers import typed
from linklens.corpora.editing import carry_mentions, is_edit


def carried(labelled, new, proposed=()):
    old = typed(labelled)
    spans = [(new.index(words), new.index(words) + len(words)) for words in proposed]
    return [(new[start:end], entity) for start, end, entity in carry_mentions(old.text, old.mentions, new, spans)]


def test_an_edit_keeps_labels_and_does_not_bring_back_what_was_removed():
    found = carried(
        "[Ada|a] met [Bo|b] and Cy. [She|a] waved.", "Today Ada met Bo and Cy. She waved to Di.", ["Cy", "Di"]
    )
    assert found == [("Ada", 0), ("Bo", 1), ("She", 0), ("Di", 3)]


def test_swapped_words_keep_their_groups():
    labelled = "[Clara|c] met [Tom|t] at the station. [He|t] smiled at [her|c]."
    found = carried(labelled, "Clara met the old porter at the station. She smiled at him.", ["She"])
    assert found == [("Clara", 0), ("the old porter", 1), ("She", 1), ("him", 0)]


def test_a_word_that_a_new_sentence_happens_to_share_gets_no_group():
    labelled = "[Ada|a] fed the goats at dawn. Nobody had told [her|a] about the gate"
    found = carried(labelled, "Ada fed the goats at dawn. A fox took two hens from her while we all slept", ["her"])
    assert found == [("Ada", 0), ("her", 1)]


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("Clara met Tom at the station. She smiled.", True),
        ("Clara met Tom at the station. He smiled. " + "Then it rained for a week. " * 40, True),
        ("Clara met Tom.", True),
        ("He left the dog at the gate. Clara saw it, and the storm passed.", False),
    ],
)
def test_an_unrelated_story_is_no_edit(new, expected):
    assert is_edit("Clara met Tom at the station. He smiled.", new) is expected
