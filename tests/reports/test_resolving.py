from dataclasses import replace

import pytest

from answers import brief
from helpers import typed
from linklens.coreference.entities import entity_names
from linklens.reports.own_labels import OwnLabels
from linklens.reports.resolving import answer, as_corpus, corrected_table
from linklens.studies.resolving.reading import ResolvedText
from linklens.studies.resolving.text import Resolved

WORDS = "{} saw {} as {} left, and {} waved at {}."
SURE = [0.9, 0.8, 0.7, 0.4, 0.3]


def labelled(entities):
    words = ["She", "Bo", "Ada", "she", "her"]
    marked = (word if entity == "-" else f"[{word}|{entity}]" for word, entity in zip(words, entities, strict=True))
    passage = replace(typed(WORDS.format(*marked)), entity_names={})
    return replace(passage, entity_names=entity_names(passage))


def corrected(then, now, sure=SURE):
    return OwnLabels(labelled(now), None, as_corpus(Resolved([ResolvedText(labelled(then), sure)], "A model")))


def said(labels):
    return answer(labels, corrected_table(labels))


@pytest.mark.parametrize(
    ("then", "now", "confidence"),
    [
        ("abaaa", "abaaa", SURE),
        ("abaaa", "cbaaa", [None, 0.8, 0.7, 0.4, 0.3]),  # the first mention leaves its group
        ("abaaa", "bbaaa", [None, None, 0.7, 0.4, 0.3]),  # and joins Bo, who then starts no entity
        ("abaaa", "-baaa", [0.8, 0.7, 0.4, 0.3]),
        ("cbaaa", "abaaa", [0.9, 0.8, None, 0.4, 0.3]),  # She still starts an entity, and Ada no longer does
        ("abbca", "bbbca", [None, None, 0.7, 0.4, 0.3]),  # one of a pair leaves
        ("abaaa", "abaab", [0.9, 0.8, 0.7, 0.4, None]),
    ],
)
def test_only_a_confidence_that_was_overruled_is_lost(then, now, confidence):
    table = corrected_table(corrected(then, now))
    assert [row["confidence"] for row in table.rows] == confidence
    assert table.source.endswith("corrected by the user") == (then != now)


def test_an_edit_of_the_words_costs_only_their_own_confidence():
    resolved = as_corpus(Resolved([ResolvedText(labelled("abaaa"), SURE)], "A model"))
    edited = typed("Then [She|a] saw [Bo|b] as [Ada|a] ran, and [he|a] waved at [her|a].")
    table = corrected_table(OwnLabels(edited, None, resolved))
    assert [row["confidence"] for row in table.rows] == [0.9, 0.8, 0.7, None, 0.3]


def test_the_answer_is_the_cast_with_counts():
    assert brief(said(corrected("abaaa", "abaaa"))) == (
        "The text mentions Ada (4) and Bo (1). This is a draft, and the model is unsure of two mentions."
    )
    assert brief(said(corrected("abaaa", "abacd"))).startswith(
        "With your changes, the text mentions Ada (2), Bo (1), she (1) and one other. This is a draft: click"
    )
    assert "unsure" not in said(corrected("aaaaa", "aaaaa", [0.9] * 5))


def test_the_answer_stays_brief_with_a_large_cast():
    crowd = typed(" ".join(f"[the tall man in a hat|{number % 40}]" for number in range(400)))
    resolved = as_corpus(Resolved([ResolvedText(crowd, [0.1] * 400)], ""))
    assert "38 others" in brief(said(OwnLabels(crowd, None, resolved)))
