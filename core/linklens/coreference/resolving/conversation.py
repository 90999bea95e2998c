"""For each quotation of a passage, the entities that may say it or hear it, and what speaks for each."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from linklens import lexicon
from linklens.arrays import Bools, Floats, Ints
from linklens.coreference.links import NO_LINK
from linklens.coreference.resolving.dialogue import AFTER_A_PAUSE, LISTENS, NO_PART, SPEAKS, Dialogue
from linklens.coreference.resolving.grouping import Choices
from linklens.corpora.passage import Passage

CUES = (
    "said_to_speak", "acts_beside", "said_to_listen", "called_by_name", "talked_about", "in_narration_before",
    "i_points_at", "i_follows", "i_was", "you_points_at", "you_follows", "you_was",
    "speaks_anywhere", "listens_anywhere", "is_person", "is_group", "is_narrator", "not_met_yet",
)  # fmt: skip
NOBODY = -1
_CANDIDATES = 6
# A cue's claim to a place among the candidates, and how that fades with each quotation between.
_CLAIMS = {
    "said_to_speak": 3, "called_by_name": 2, "said_to_listen": 2, "acts_beside": 1,
    "i_was": 2, "you_was": 2, "i_points_at": 1, "you_points_at": 1,
}  # fmt: skip
_FADING = 0.7
_CLAIM_OF_THE_RESOLVER = 9  # its own choice always has a place
_NARRATION_CHARACTERS = 300


@dataclass(frozen=True)
class Conversation:
    """All the quotations of a passage."""

    candidates: Ints  # (quotes, candidates): entities, and then NOBODY
    cues: Floats  # (quotes, candidates, CUES)
    breaks: Ints  # (quotes,): what lies before each


def _of_entities(passage: Passage, dialogue: Dialogue, entity: Ints) -> dict[str, Floats]:
    fixed = ~dialogue.shifts
    classes = np.array([lexicon.agreement_class(string) or "" for string in passage.strings])

    def count(mentions: Bools) -> Floats:
        return np.bincount(entity[mentions & fixed], minlength=len(entity)).astype(float)

    size = count(fixed)
    return {
        "speaks_anywhere": np.log1p(count((dialogue.part == SPEAKS) & ~dialogue.is_guessed)),
        "listens_anywhere": np.log1p(count(dialogue.part == LISTENS)),
        "is_person": count(np.isin(classes, ("male", "female"))) > 0,
        "is_group": count(np.isin(classes, ("plural", "speakers"))) / np.maximum(size, 1),
        "is_narrator": count(classes == "speaker") > 0,
    }


def _of_quotes(passage: Passage, dialogue: Dialogue, entity: Ints, choices: Choices, odds: Floats) -> dict[str, Floats]:
    """Each is (quotes, entities)."""
    cues: dict[str, Floats] = defaultdict(lambda: np.zeros((len(dialogue.quotes), len(entity)), dtype=np.float32))
    part, shifts, is_quoted = dialogue.part, dialogue.shifts, dialogue.is_quoted
    outside = ~is_quoted & ~dialogue.is_guessed
    for name, holds in {
        "said_to_speak": outside & (part == SPEAKS),
        "acts_beside": dialogue.is_guessed & (part == SPEAKS),
        "said_to_listen": ~is_quoted & (part == LISTENS),
        "called_by_name": is_quoted & ~shifts & (part == LISTENS),
        "talked_about": is_quoted & (part == NO_PART),
    }.items():
        cues[name][dialogue.quote[holds], entity[holds]] = 1
    mention, candidate = choices.mention, choices.candidate
    for word, role in (("i", SPEAKS), ("you", LISTENS)):
        own = shifts & (part == role)
        shared = 1 / np.sqrt(np.bincount(dialogue.quote[own], minlength=len(dialogue.quotes)).clip(1))
        for name, rows in (("points_at", ~shifts[candidate]), ("follows", shifts[candidate])):
            rows = rows & own[mention] & (candidate != NO_LINK) & (dialogue.quote[candidate] != dialogue.quote[mention])
            quote = dialogue.quote[mention[rows]]
            np.add.at(cues[f"{word}_{name}"], (quote, entity[candidate[rows]]), odds[rows] * shared[quote])
        cues[f"{word}_was"][dialogue.quote[own], entity[own]] = 1
    starts = passage.spans[:, 0]
    for quote, (start, end) in enumerate(dialogue.quotes):
        before = ~is_quoted & (starts < start)
        np.maximum.at(
            cues["in_narration_before"][quote], entity[before], np.exp((starts[before] - start) / _NARRATION_CHARACTERS)
        )
        cues["not_met_yet"][quote] = starts > end + _NARRATION_CHARACTERS
    return cues


def _candidates(cues: dict[str, Floats], is_person: Floats) -> Ints:
    claims = sum(cues[name] * weight for name, weight in _CLAIMS.items())
    claims += cues["in_narration_before"] * (is_person + 0.1)
    quotes = np.arange(len(cues["i_was"]))
    nearby = _FADING ** np.abs(quotes[:, None] - quotes) @ claims
    nearby += _CLAIM_OF_THE_RESOLVER * (cues["i_was"] + cues["you_was"])
    nearby = np.pad(nearby, ((0, 0), (0, _CANDIDATES)))
    best = np.argsort(-nearby, axis=1, kind="stable")[:, :_CANDIDATES]
    return np.where(np.take_along_axis(nearby, best, 1) > 0, best, NOBODY)


def conversation_of(passage: Passage, dialogue: Dialogue, entity: Ints, choices: Choices, odds: Floats) -> Conversation:
    """An entity is numbered by its first mention, and `odds` has the probability of each choice."""
    of_quotes = _of_quotes(passage, dialogue, entity, choices, odds)
    of_entities = _of_entities(passage, dialogue, entity)
    candidates = _candidates(of_quotes, of_entities["is_person"])
    columns = {name: np.take_along_axis(values, candidates, 1) for name, values in of_quotes.items()}
    columns |= {name: values[candidates] for name, values in of_entities.items()}
    cues = np.stack([columns[name] for name in CUES], axis=-1) * (candidates != NOBODY)[..., None]
    return Conversation(candidates, cues.astype(np.float32), np.array([AFTER_A_PAUSE, *dialogue.breaks]))
