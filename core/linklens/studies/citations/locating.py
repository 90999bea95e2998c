"""Finding the cited sentences in a user's own paper."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

from linklens.arrays import Arrays, Floats
from linklens.citations.catalogue import CHANCE, RANKERS
from linklens.citations.match import match
from linklens.citations.ranker import Ranker, Remember
from linklens.citations.xts import order_of
from linklens.corpora.papers.left_out import LeftOut
from linklens.corpora.papers.load import read_paper
from linklens.corpora.papers.paper import MAX_CITANCES, Paper, Sentence, without_ligatures
from linklens.errors import LinklensError, chosen_names
from linklens.studies.citations.ready_rankers import ready_ranker
from linklens.studies.requests import Flag, Request

RankerName = Annotated[str, Flag("fusion-lexical is faster and needs no download; fusion-attention is far slower.")]


@dataclass(frozen=True)
class Pick:
    sid: int
    text: str
    score: float
    section: str
    page: int | None = None
    match: float | None = None  # the citance's; None in a result that an earlier release saved


@dataclass(frozen=True)
class Located:
    paper: str  # the file's name
    ranker: str  # the one that was in fact used
    citances: tuple[str, ...]
    picks: list[list[Pick]]  # for each citance, likeliest first
    sentences: tuple[Sentence, ...]  # the whole paper, for context
    places: list[list[int]]  # of the picks, among those
    left_out: tuple[LeftOut, ...] = ()


@dataclass(frozen=True, kw_only=True)
class LocateRequest(Request[Located]):
    paper: Annotated[Path, Flag("A PDF, LaTeX, Word, Markdown, JATS, TEI or text.", positional=True)]
    citances: tuple[str, ...] = ()
    top: Annotated[int, Flag("Sentences for each citance.")] = 3
    ranker: RankerName = "fusion"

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
        name = chosen_names([self.ranker], RANKERS, "ranker")[0]
        paper = read_paper(self.paper)
        return Locator(name, paper.id).locate(self.paper.name, paper, self.citances, self.top)


class Locator:
    """A ranker, loaded once for any number of papers."""

    def __init__(self, name: str, paper_id: str | None = None) -> None:
        self._meaning: dict[str, Arrays] = {}
        self._on_disk: Remember | None = None
        self.name = name
        self._ranker: Ranker | None = None
        if name != CHANCE:
            self.name, self._ranker = ready_ranker(name, paper_id, self._remember)

    def _remember(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        """The ranking and the match share one encoding of the paper."""
        if key not in self._meaning:
            self._meaning = {key: self._on_disk(key, compute) if self._on_disk else compute()}
        return self._meaning[key]

    def locate(
        self, file_name: str, paper: Paper, citances: tuple[str, ...], top: int, on_disk: Remember | None = None
    ) -> Located:
        self._on_disk = on_disk
        queries = [without_ligatures(text) for text in citances]
        if self._ranker is None:
            scores: Floats = np.random.default_rng(0).random((len(queries), len(paper.sentences)))
        else:
            scores = _between_0_and_1(self._ranker.score(paper, queries))
        cosines = next((meaning["cosine"] for meaning in self._meaning.values()), None)
        places = [order_of(row)[:top].tolist() for row in scores]
        picks = [
            [Pick(score=float(row[place]), match=matched, **paper.sentences[place]._asdict()) for place in chosen]
            for row, chosen, matched in zip(scores, places, match(paper.texts, queries, cosines).tolist(), strict=True)
        ]
        return Located(file_name, self.name, citances, picks, paper.sentences, places, paper.left_out)


def _between_0_and_1(scores: Floats) -> Floats:
    """Probabilities and cosines stay as they are; other scores are stretched to the range of each citance's."""
    if scores.min() >= 0 and scores.max() <= 1:
        return scores
    low = scores.min(axis=1, keepdims=True)
    return (scores - low) / np.maximum(scores.max(axis=1, keepdims=True) - low, 1e-12)
