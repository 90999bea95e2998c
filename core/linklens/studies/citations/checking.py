"""Checking a manuscript against the papers that it cites."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from linklens.citations.bibliography import Entry, find_entry, read_entries
from linklens.citations.catalogue import RANKERS
from linklens.citations.markers import cited_entries
from linklens.corpora.papers.load import read_paper
from linklens.corpora.papers.paper import MAX_CITANCES, Paper, Sentence
from linklens.errors import LinklensError, chosen_names, log, require_at_least
from linklens.files import files_at
from linklens.progress import track
from linklens.studies.citations.locating import Locator, RankerName
from linklens.studies.requests import Flag, Request
from linklens.warning import warning_once_each

MAX_PAPERS = 500
NOT_LISTED = "It was not found in the reference list."
NOT_CITED = "It is in the reference list, but no sentence was found that cites it."


@dataclass(frozen=True)
class CitedPassage:
    sid: int
    text: str
    score: float
    page: int | None
    section: str
    before: str  # the sentences on either side
    after: str


@dataclass(frozen=True)
class Citation:
    """One sentence citing one paper. A paper that is never found cited has one, with no citance."""

    paper: str  # the file's name
    citance: str | None = None
    page: int | None = None  # in the manuscript
    match: float | None = None
    passages: tuple[CitedPassage, ...] = ()
    reference: str | None = None  # the entry of the reference list that the paper was taken for
    note: str = ""  # why there is no citance


@dataclass(frozen=True)
class Checked:
    manuscript: str
    ranker: str
    references: int
    citations: list[Citation]  # the weakest match first, and those with no citance last


@dataclass(frozen=True, kw_only=True)
class CheckRequest(Request[Checked]):
    manuscript: Annotated[Path, Flag("A PDF, plain text or TEI, with its reference list.", positional=True)]
    papers: Annotated[tuple[Path, ...], Flag("A cited paper, or a folder of them. Repeatable.")] = ()
    top: Annotated[int, Flag("Passages for each citing sentence.")] = 3
    ranker: RankerName = "fusion"

    @warning_once_each()
    def perform(self) -> Checked:
        require_at_least(self, top=1)
        name = chosen_names([self.ranker], RANKERS, "ranker")[0]
        files = self._files()
        manuscript = read_paper(self.manuscript)
        if not (entries := read_entries(manuscript.references)):
            raise LinklensError(
                f"{self.manuscript}: no reference list was found. It needs a heading such as References, on a line "
                "of its own."
            )
        citing: dict[Entry, list[Sentence]] = {}
        for sentence, cited in zip(manuscript.sentences, cited_entries(manuscript.texts, entries), strict=True):
            for entry in cited:
                citing.setdefault(entry, []).append(sentence)
        locator = Locator(name)
        citations: list[Citation] = []
        for path in track(files, "Checking papers", len(files)):
            try:
                paper = read_paper(path)
            except LinklensError as error:
                if len(files) == 1:
                    raise
                log.warning(f"{error} It is not checked.")
                citations.append(Citation(path.name, note=f"It cannot be read: {str(error).removeprefix(f'{path}: ')}"))
                continue
            if (listed := find_entry(paper, entries)) is None:
                citations.append(Citation(path.name, note=NOT_LISTED))
            elif listed not in citing:
                citations.append(Citation(path.name, reference=listed.text, note=NOT_CITED))
            else:
                citations += self._cited(locator, path, paper, listed, citing[listed])
        citations.sort(key=lambda one: (one.match is None, one.match))
        return Checked(self.manuscript.name, locator.name, len(entries), citations)

    def _files(self) -> list[Path]:
        """The manuscript may lie in the same folder."""
        files = []
        for given in self.papers:
            if not os.path.exists(given):  # noqa: PTH110
                raise LinklensError(f"{given}: there is no such file or folder.")
            files += files_at(given)
        distinct = {path.resolve(): path for path in files if path.resolve() != self.manuscript.resolve()}
        if not 0 < len(distinct) <= MAX_PAPERS:
            raise LinklensError(f"--papers must give from 1 to {MAX_PAPERS} cited papers, not {len(distinct):,}.")
        return list(distinct.values())

    def _cited(
        self, locator: Locator, path: Path, paper: Paper, entry: Entry, sentences: list[Sentence]
    ) -> Iterator[Citation]:
        if len(sentences) > MAX_CITANCES:
            raise LinklensError(f"{path} is cited in {len(sentences):,} sentences; the limit is {MAX_CITANCES:,}.")
        located = locator.locate(path.name, paper, tuple(one.text for one in sentences), self.top)
        padded = ["", *paper.texts, ""]
        for sentence, picks, places in zip(sentences, located.picks, located.places, strict=True):
            passages = tuple(
                CitedPassage(pick.sid, pick.text, pick.score, pick.page, pick.section, padded[place], padded[place + 2])
                for pick, place in zip(picks, places, strict=True)
            )
            yield Citation(path.name, sentence.text, sentence.page, picks[0].match, passages, entry.text)
