"""The questions that pages are named by: as a link to the page, and as its title."""

from typing import NamedTuple


class Question(NamedTuple):
    brief: str
    title: str


HEADS = Question("Which heads link?", "Which heads find antecedents?")
PASSAGE = Question("How is a passage linked?", "How is a passage linked?")
COMBINATION = Question("More heads", "Do heads do better together?")
CONDITIONS = Question("Other wording", "What sways a head?")
PATCHING = Question("Patch them", "Does the model use these heads?")
ABLATION = Question("Switch them off", PATCHING.title)
CITATIONS = Question("What do citations mean?", "Which sentences does a citation mean?")
# Of folds.
SHARED_ERRORS = "Which heads make the same errors?"
RESOLVER = "And if nobody says which mentions are anaphors?"
HIT_RATES = "Hit rates, close rivals, and what the language models add"
RANKERS = "What each ranker is"
PATHS = "What feeds {head}, and what reads it"
