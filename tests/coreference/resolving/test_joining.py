from dataclasses import replace

import pytest

from helpers import typed
from linklens.coreference.resolving.joining import Joiner
from linklens.corpora.cast import Cast


def joined(*marked, cast=()):
    """Each passage is labelled on its own. One may begin with the last words of the one before."""
    cast = Cast(cast)
    joiner = Joiner(len(cast.people))
    text = ""
    for piece in map(typed, marked):
        shared = max(size for size in range(len(piece.text) + 1) if text.endswith(piece.text[:size]))
        text += " " * (not shared)
        offset = len(text) - shared
        text += piece.text[shared:]
        joiner.add(replace(piece, origin=("text", offset)), [1] * len(piece.mentions), cast.members(piece.strings))
    groups = {}
    for span, entity in sorted(joiner.entity_of.items()):
        groups.setdefault(entity, []).append(text[slice(*span)])
    return ["/".join(group) for group in groups.values()]


@pytest.mark.parametrize(
    ("passages", "groups"),
    [
        (["[Ada|a] ran. [She|a] sat.", "[She|x] sat. Then [she|x] slept."], ["Ada/She/she"]),
        (["[Ada|a] ran.", "Then [she|x] slept."], ["Ada", "she"]),
        (["[Ada Lee|a] ran.", "Then [Ada|x] slept."], ["Ada Lee/Ada"]),
        (["[Mr. Lee|a] ran.", "Then [Mrs. Lee|x] slept."], ["Mr. Lee", "Mrs. Lee"]),
        (["[Miss Lee|a] ran.", "Then [Mrs. Lee|x] slept."], ["Miss Lee", "Mrs. Lee"]),
        (["[Ada Lee|a] and [Bo Lee|b] ran.", "Then [Lee|x] slept."], ["Ada Lee", "Bo Lee", "Lee"]),
        (["[I|a] ran. “[I|b] won.”", "Then [I|x] slept."], ["I/I", "I"]),
        (["[The cook|a] ran.", "Then [the cook|x] slept."], ["The cook/the cook"]),
        (["[The cook|a] ran.", "[Al|b].", "[Bo|b].", "[the cook|x]."], ["The cook", "Al", "Bo", "the cook"]),
    ],
)
def test_an_entity_is_followed_by_overlap_name_or_role(passages, groups):
    assert joined(*passages) == groups


def test_a_wrong_link_in_the_overlap_does_not_make_two_people_one():
    passages = "[Ada|a] met [Una|u]. [She|a] sat.", "[She|x] sat. Then [Una|x] and [Ada|y] left."
    assert joined(*passages) == ["Ada/She/Ada", "Una/Una"]


def test_an_alias_of_the_cast_needs_no_link():
    assert joined("[Ada|a] ran.", "Then [Addie|x] said [she|x] won.", cast=(("Ada", "Addie"),)) == ["Ada/Addie/she"]


def test_a_name_that_was_once_linked_wrongly_is_not_that_person_ever_after():
    passages = "[Ada|a] ran. [Ada|a] sat. [Una|a] came.", "Then [Una|x] said [she|x] won.", "So [Una|x] left."
    assert joined(*passages) == ["Ada/Ada/Una", "Una/she/Una"]


def test_a_surname_does_not_lead_from_a_daughter_to_her_mother():
    passages = "[Ada|a] ran. [Ada|a] sat. [Ada Lee|a] won.", "Then [Mrs. Lee|x] came."
    assert joined(*passages) == ["Ada/Ada/Ada Lee", "Mrs. Lee"]


@pytest.mark.parametrize(
    ("mixed", "groups"),
    [
        ("So [Ada|x] ran. [Una|x] hid [her|x] hat. [Ada|x] saw.", ["Ada/Ada/Ada", "Una/Una/her"]),
        ("So [Ada|x] ran. “Go, [Una|x]!” And [she|x] sat. [Ada|x] saw.", ["Ada/Ada/she/Ada", "Una/Una"]),
        ("So [Ada|x] ran. “Go, [Addie|x]!” [Ada|x] saw.", ["Ada/Ada/Addie/Ada", "Una"]),
    ],
)
def test_two_people_who_are_known_apart_stay_apart_where_a_passage_mixes_them(mixed, groups):
    assert joined("[Ada|a] met [Una|u].", mixed) == groups
