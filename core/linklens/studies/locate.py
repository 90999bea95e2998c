"""Finding the cited sentences in a user's own paper."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from linklens.arrays import Floats
from linklens.citations.catalogue import CHANCE, RANKERS, ranker_class
from linklens.citations.xts import order_of
from linklens.corpora.papers import MAX_CITANCES, Paper, Sentence, read_paper
from linklens.corpora.scisumm import load_topics
from linklens.errors import LinklensError, chosen_names, log
from linklens.models import ModelRef, resolve
from linklens.studies.requests import Flag, Request

if TYPE_CHECKING:
    from linklens.citations.ranker import Ranker

WEIGHTS_FILE = Path(__file__).parents[1] / "citations" / "weights.json"


@dataclass(frozen=True)
class Pick:
    sid: int
    text: str
    score: float
    section: str


@dataclass(frozen=True)
class Located:
    paper: str  # the file's name
    ranker: str  # the one that was in fact used
    citances: tuple[str, ...]
    picks: list[list[Pick]]  # for each citance, likeliest first
    sentences: tuple[Sentence, ...]  # the whole paper, for context
    places: list[list[int]]  # of the picks, among those


@dataclass(frozen=True, kw_only=True)
class LocateRequest(Request[Located]):
    paper: Annotated[Path, Flag("Plain text, a PDF with a text layer, or CL-SciSumm XML.", positional=True)]
    citances: tuple[str, ...] = ()
    top: Annotated[int, Flag("Sentences for each citance.")] = 3
    ranker: Annotated[str, Flag("fusion is best; fusion-lexical is faster and needs no download.")] = "fusion"

    def _check(self) -> None:
        if self.top < 1:
            raise LinklensError(f"--top must be 1 or more, not {self.top}.")
        if not self.citances:
            raise LinklensError("There is no citance to locate.")
        if len(self.citances) > MAX_CITANCES:
            raise LinklensError(
                f"{len(self.citances):,} citances is over the limit of {MAX_CITANCES:,} at a time. Split them up."
            )
        for number, citance in enumerate(self.citances, start=1):
            if not citance.strip():
                raise LinklensError(f"Citance {number} is empty.")

    def perform(self) -> Located:
        self._check()
        name, paper = chosen_names([self.ranker], RANKERS, "ranker")[0], read_paper(self.paper)
        if name == CHANCE:
            scores: Floats = np.random.default_rng(0).random((len(self.citances), len(paper.sentences)))
        else:
            name, ready = _ready_ranker(name, paper)
            scores = ready.score(paper, list(self.citances))
        scores = _between_0_and_1(scores)
        places = [order_of(row)[: self.top].tolist() for row in scores]
        picks = [
            [_pick(paper.sentences[place], float(row[place])) for place in chosen]
            for row, chosen in zip(scores, places, strict=True)
        ]
        return Located(self.paper.name, name, self.citances, picks, paper.sentences, places)

    def answer(self) -> Located:
        return self.perform()


def _pick(sentence: Sentence, score: float) -> Pick:
    return Pick(sentence.sid, sentence.text, score, sentence.section)


def _between_0_and_1(scores: Floats) -> Floats:
    """Probabilities and cosines stay as they are; other scores are stretched to the range of each citance's."""
    if scores.min() >= 0 and scores.max() <= 1:
        return scores
    low = scores.min(axis=1, keepdims=True)
    return (scores - low) / np.maximum(scores.max(axis=1, keepdims=True) - low, 1e-12)


def shipped_encoder() -> ModelRef:
    return ModelRef(**json.loads(WEIGHTS_FILE.read_bytes())["encoder"])


def _pinned(model: str, trained_with: ModelRef) -> ModelRef:
    """The shipped weights fit the revision that they were trained with."""
    return trained_with if model == trained_with.name else resolve(model)


def _ready_ranker(name: str, paper: Paper) -> tuple[str, "Ranker"]:
    shipped = json.loads(WEIGHTS_FILE.read_bytes())
    entry, trained_with = RANKERS[name], shipped_encoder()
    try:
        ranker: Any = ranker_class(name)(_pinned(entry.model, trained_with) if entry.model else None)
        ranker.load()
    except LinklensError as error:
        if entry.fallback is None:
            raise
        log.warning(f"{error} Using {entry.fallback} instead, which is a little less accurate.")
        return _ready_ranker(entry.fallback, paper)
    if name in shipped["weights"]:
        ranker.weights = shipped["weights"][name]
    elif ranker.trains_on != "nothing":
        ranker.fit([topic for topic in load_topics()[0] if topic.id != paper.id], 0)
    return name, ranker
