"""The built-in prompt pairs. Two people each get a fact, and the prompt then asks for one person's."""

import random
from collections.abc import Iterator
from typing import NamedTuple

PAIRS_A_TEMPLATE = 8

# Common enough to be one token for most models, so that the two prompts line up.
_NAMES = {
    "she": ("Mary", "Anna", "Sarah", "Alice", "Laura", "Emma", "Julia", "Kate"),
    "he": ("John", "David", "Paul", "Peter", "James", "Mark", "Adam", "George"),
}
_FORMS = {"she": {"she": "she", "her": "her"}, "he": {"she": "he", "her": "his"}}
_CITIES = ("Paris", "London", "Berlin", "Boston", "Chicago", "Tokyo", "Sydney", "Moscow")
_COUNTRIES = ("France", "Spain", "Canada", "Japan", "India", "Brazil", "Egypt", "Italy")


class _Template(NamedTuple):
    fact: str
    question: str
    answers: tuple[str, ...]


_TEMPLATES = (
    _Template("works in", "{she} works in", _CITIES),
    _Template("comes from", "{she} comes from", _COUNTRIES),
    _Template("was born in", "{her} birthday is in", ("January", "March", "June", "July", "October", "December")),
    _Template("plays the", "{she} plays the", ("piano", "guitar", "violin", "drums", "organ", "bass")),
    _Template("has a", "{she} has a", ("dog", "cat", "horse", "boat", "bicycle", "garden")),
    _Template("teaches", "{her} subject is", ("history", "music", "physics", "biology", "chemistry", "art")),
)
_OPENINGS = ("Remember that", "As you know,", "So we know that", "It is true that")
_OPENINGS_WITH_A_NAME = ("Today {} reminded me that", "Later {} said again that", "Then {} explained that")


def make_pairs(*, same_gender: bool) -> Iterator[tuple[str, str, str, str]]:
    """Prompt, answer, other prompt and other answer. Names, facts, order and who is asked about are drawn."""
    draw = random.Random(0)
    for number in range(PAIRS_A_TEMPLATE):
        for template in _TEMPLATES:
            gender, other_gender = ("she", "he") if number % 2 else ("he", "she")
            if same_gender:
                genders = (gender, gender)
                names = draw.sample(_NAMES[gender], 2)
            else:
                genders = (gender, other_gender)
                names = [draw.choice(_NAMES[one]) for one in (gender, other_gender)]
            answers = draw.sample(template.answers, 2)
            facts = [f"{name} {template.fact} {answer}." for name, answer in zip(names, answers, strict=True)]
            story = " ".join(draw.sample(facts, 2))
            opening = draw.choice(_OPENINGS_WITH_A_NAME if same_gender else _OPENINGS)
            prompt, other_prompt = (
                f"{story} {opening.format(name)} {template.question.format(**_FORMS[one])}"
                for name, one in zip(names, genders, strict=True)
            )
            yield prompt, f" {answers[0]}", other_prompt, f" {answers[1]}"
