import random

import pytest

from helpers import partition, typed
from linklens.corpora.alignment import is_edit
from linklens.corpora.editing import carry_mentions, regrouped
from linklens.studies.texts import own_passage

SENTENCES = [
    "[Ada|a] met [Prof. Holt|h] at [the mill|m].",
    "[She|a] left.",
    "[She|b] came home to [Bo|b]'s cat.",
    "“[I|h] know [her|a],” said [he|h].",
    "[She|c] was [Cy|c], and nobody minded.",
    "[He|h] shut [it|m].",
]


def carried(labelled, new, proposed=()):
    old = typed(labelled)
    spans = [(new.index(words), new.index(words) + len(words)) for words in proposed]
    return [(new[start:end], entity) for start, end, entity in carry_mentions(old.text, old.mentions, new, spans)]


def test_an_edit_keeps_labels_and_does_not_bring_back_what_was_removed():
    found = carried(
        "[Ada|a] met [Bo|b] and Cy. [She|a] waved.", "Today Ada met Bo and Cy. She waved to Di.", ["Cy", "Di"]
    )
    assert found == [("Ada", 0), ("Bo", 1), ("She", 0), ("Di", 2)]


def test_swapped_words_keep_their_groups():
    labelled = "[Clara|c] met [Tom|t] at the station. [He|t] smiled at [her|c]."
    found = carried(labelled, "Clara met the old porter at the station. She smiled at him.", ["She"])
    assert found == [("Clara", 0), ("the old porter", 1), ("She", 1), ("him", 0)]


def test_a_word_that_a_new_sentence_happens_to_share_gets_no_group():
    labelled = "[Ada|a] fed the goats at dawn. Nobody had told [her|a] about the gate"
    found = carried(labelled, "Ada fed the goats at dawn. A fox took two hens from her while we all slept", ["her"])
    assert found == [("Ada", 0), ("her", 1)]


def test_a_sentence_does_not_inherit_from_a_deleted_one_that_began_alike():
    found = carried("It was dark and very late. [She|a] left. [She|b] came.", "It was dark and very late. She came.")
    assert found == [("She", 1)]


def test_a_mention_that_a_move_tears_apart_is_dropped():
    assert carried("We met [Prof. Holt|h] there. It rained.", "Holt there. It rained. We met Prof.") == []


@pytest.mark.parametrize("seed", range(80))
def test_groups_survive_cuts_that_are_put_back_in_any_order(seed):
    generator = random.Random(seed)
    shown = list(SENTENCES)
    passage = typed(" ".join(shown))
    cut_from = []

    def edit():
        wanted = typed(" ".join(shown))
        unwanted = [(wanted.text.index("nobody"), wanted.text.index(" minded"))] if "nobody" in wanted.text else []
        proposed = [one[:2] for one in wanted.mentions] + unwanted
        found = own_passage(
            wanted.text, carry_mentions(passage.text, passage.mentions, wanted.text, proposed, cut_from)
        )
        assert partition(found) == partition(wanted)
        return found

    generator.shuffle(shown)
    passage = edit()
    clipboard = generator.sample(shown, 2)
    for sentence in clipboard:
        shown.remove(sentence)
        passage, earlier = edit(), passage
        cut_from.insert(0, earlier)
    for sentence in generator.sample(clipboard, 2):
        shown.insert(generator.randrange(len(shown) + 1), sentence)
        passage = edit()


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("Clara met Tom at the station. She smiled.", True),
        ("Clara met Tom at the station. He smiled. " + "Then it rained for a week. " * 40, True),
        ("Clara met Tom.", True),
        ("He smiled. Clara met Tom at the station.", True),
        ("He left the dog at the gate. Clara saw it, and the storm passed.", False),
    ],
)
def test_an_unrelated_story_is_no_edit(new, expected):
    assert is_edit("Clara met Tom at the station. He smiled.", new) is expected


def test_moving_takes_one_mention_and_grouping_its_whole_entity():
    passage = typed("[Ada|a] met [Bo|b]. [She|a] left [him|a].")
    spans = [passage.mentions[3][:2], passage.mentions[1][:2]]

    def entities(edit):
        return [mention.entity for mention in regrouped(passage.mentions, edit, spans)]

    assert entities("move") == [0, 1, 0, 1]
    assert entities("group") == [0, 0, 0, 0]
    assert regrouped(passage.mentions[:3], "move", spans) is None
