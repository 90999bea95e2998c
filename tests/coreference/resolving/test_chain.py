"""The steps after the resolver, with a resolver whose every choice is known, and the shipped weights of who speaks."""

from dataclasses import replace

import numpy as np
import pytest

from helpers import clusters, partition, typed
from linklens.coreference.resolving import dialogue
from linklens.coreference.resolving.chain import Chain, Reading, resolve_passage
from linklens.coreference.resolving.confidence import calibration_error, is_mistake
from linklens.coreference.resolving.dialogue import Dialogue
from linklens.coreference.resolving.resolver import Resolver
from linklens.corpora.cast import Cast
from linklens.store.trained import chain_without_attention
from linklens.studies.resolving.scoring import names_i_and_you


def by_weights(**weights):
    """A choice's log odds are the sum of these features' weights."""
    return Resolver(tuple(weights), np.array([list(weights.values())]).T, np.array([50.0]), np.array([1.0]), 0.0)


# It joins every “I” to the last, which is how the mistake is made.
SAME_WORDS = by_weights(new_entity=2, same_string_other=8, same_class_pronoun=4, mentions_apart=-1)
ALL_ONE = by_weights(new_entity=-20, mentions_apart=-10)
TALK = (
    "“[I|ida] want the boat,” said [Ida|ida].\n\n"
    "“[You|ida] had it before\n[me|tom],” said [Tom|tom].\n\n"
    "“Then [I|ida] shall ask [you|tom] again, [Tom|tom].”\n\n"
    "“And [I|tom] shall refuse [you|ida], [my dear|ida].”\n\n"
    "“[You|tom] always refuse [me|ida].”"
)


def resolved(passage, chain, cast=()):
    entity, confidence = resolve_passage(Reading.of(passage, None, None), chain, Cast(cast).members(passage.strings))
    mentions = tuple(one._replace(entity=own) for one, own in zip(passage.mentions, entity.tolist(), strict=True))
    return replace(passage, mentions=mentions), confidence


@pytest.mark.parametrize("marks", ["“”", '""', "‘’"])
@pytest.mark.parametrize("between", ["\n\n", "\n"])
def test_i_and_you_follow_the_turns(marks, between):
    talk = typed(TALK.translate(str.maketrans("“”", marks)).replace("\n\n", between).replace("e\n[me", "e [me"))
    before, _ = resolved(talk, Chain([], SAME_WORDS))
    after, _ = resolved(talk, Chain([], SAME_WORDS, chain_without_attention().speakers))
    assert not names_i_and_you(talk, before).any()
    assert partition(after) == partition(talk) and names_i_and_you(talk, after).all()


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("“Go,” said [Ida|a], “now.”", dialogue.SAME_TURN),
        ("“Go,” said [Ida|a].\n“Now.”\n\nEnd.", dialogue.SAME_TURN),
        ("“Go on,\n\n“and on,” said [Ida|a].", dialogue.SAME_TURN),
        ("[Ida|a]: “Go.”\n\n“No.”", dialogue.NEXT_TURN),
        ("“Go,” said [Ida|a]. “Now.”", dialogue.LIKELY_SAME_TURN),
        ("“Go,” said [Ida|a]. “No,” said [Tom|b].", dialogue.LIKELY_NEXT_TURN),
        ("“Go.” [Ida|a] sat. It rained. “No.”", dialogue.LIKELY_NEXT_TURN),
        ("“Go.” [It|a] rained" + " and rained" * 30 + ". “No.”", dialogue.AFTER_A_PAUSE),
    ],
)
def test_what_lies_between_two_quotations(text, kind):
    assert Dialogue(typed(text)).breaks == [kind]


def test_one_person_is_kept_apart_from_a_group():
    passage = typed("[The girls|g] sang, and [she|k] heard [them|g] as [they|g] passed [her|k].")
    assert clusters(resolved(passage, Chain([], ALL_ONE))[0]) == [["The girls", "them", "they"], ["she", "her"]]


def test_the_cast_joins_aliases_and_parts_people_with_the_pronouns_that_follow_them():
    passage = typed("[She|a] came. [Ida|a] sat, [she|a] sang. [Una|u] left, [she|u] ran. [Idie|a] slept.")
    found, confidence = resolved(passage, Chain([], ALL_ONE), cast=(("Ida", "Idie"), ("Una",)))
    assert partition(found) == partition(passage) and confidence[[1, 3, 5]].tolist() == [1, 1, 1]


def test_a_mistake_is_a_mention_among_someone_elses_or_a_needless_new_entity():
    entity, labels = np.array([0, 0, 0, 3, 3, 5]), np.array([7, 7, 8, 7, 7, 9])
    assert is_mistake(entity, labels).tolist() == [False, False, True, True, False, False]


def test_the_calibration_error_by_hand():
    mistakes = np.array([True, False, False, False, True, False])
    assert calibration_error(np.array([0.95] * 4 + [0.5] * 2), mistakes) == pytest.approx(4 / 6 * 0.2)
    assert calibration_error(np.array([0.75] * 4 + [0.5] * 2), mistakes) == 0
