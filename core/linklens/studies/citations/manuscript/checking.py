"""The requests: to account for every reference, and to check each citation of those that have a paper."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from linklens.citations.catalogue import RANKERS
from linklens.citations.claims import Claim, Contents, Quoted, shared_spans
from linklens.citations.match import MATCHES_NOTHING
from linklens.citations.numbers import Stated
from linklens.corpora.papers.paper import MAX_CITANCES
from linklens.errors import LinklensError, chosen_names, log, require_at_least
from linklens.files import files_at
from linklens.keys import digest
from linklens.progress import track
from linklens.studies.citations.locating import Locator, RankerName
from linklens.studies.citations.manuscript.assigning import Given, assign, choices, read_given
from linklens.studies.citations.manuscript.checked import Checked, Citation, CitedPassage, Reference, State
from linklens.studies.citations.manuscript.draft import Draft, numbered_if_repeated
from linklens.studies.requests import Flag, Request
from linklens.warning import warning_once_each

MAX_PAPERS = 500
NOT_CITED = "It is in the reference list, but no sentence was found that cites it."


@dataclass(frozen=True, kw_only=True)
class ReferencesRequest(Request[Checked]):
    manuscript: Annotated[
        Path, Flag("LaTeX (a file, a folder or an archive), Word, Markdown, JATS, PDF, TEI or text.", positional=True)
    ]
    papers: Annotated[tuple[Path, ...], Flag("A cited paper, or a folder of them. Repeatable.")] = ()
    assign: Annotated[
        tuple[str, ...], Flag("LABEL=FILE gives a reference that paper, and LABEL= gives it none. Repeatable.")
    ] = ()

    @warning_once_each()
    def perform(self) -> Checked:
        return self._listed(*self._assigned())

    def sources(self, names: tuple[str, ...]) -> list[Path]:
        """The manuscript's own files, from their names within its folder."""
        is_a_folder = os.path.isdir(self.manuscript)  # noqa: PTH112
        return [self.manuscript, *((self.manuscript if is_a_folder else self.manuscript.parent) / one for one in names)]

    def _assigned(self, *, needs_a_paper: bool = False) -> tuple[Draft, list[Given]]:
        listed = []
        for path in self.papers:
            if not os.path.exists(path):  # noqa: PTH110
                raise LinklensError(f"{path}: there is no such file or folder.")
            listed += files_at(path)
        draft = Draft.read(self.manuscript)
        own = {path.resolve() for path in self.sources(draft.paper.files)}  # they may lie in the same folder
        files = list({path.resolve(): path for path in listed if path.resolve() not in own}.values())
        chosen = choices(self.assign, draft, files)
        files = list(dict.fromkeys([*files, *filter(None, chosen.values())]))
        if not needs_a_paper <= len(files) <= MAX_PAPERS:
            raise LinklensError(f"--papers must give from 1 to {MAX_PAPERS} cited papers, not {len(files):,}.")
        given = read_given(files)
        for one in (one for one in given if one.paper is None):
            said = f"{one.path}: {one.note.removeprefix('It cannot be read: ')}"
            if needs_a_paper and len(given) == 1:
                raise LinklensError(said)
            log.warning(f"{said} It is not checked.")
        assign(draft, given, chosen)
        return draft, given

    def _listed(self, draft: Draft, given: list[Given]) -> Checked:
        described = {one: one.described(draft) for one in given}
        by_entry = {entry: one for one in given for entry in one.matched_by}
        entries = []
        for place, entry in enumerate(draft.entries):
            own = by_entry.get(place)
            citances = len(draft.claims[place])
            listed = Reference(draft.ids[place], draft.labels[place], entry.text, citances, _state(citances, own))
            file = replace(described[own], left_out=()) if own else None
            entries.append(replace(listed, file=file, matched_by=own.matched_by[place] if own else None))
        paper = draft.paper
        files = tuple(described.values())
        name = self.manuscript.resolve().name
        unlisted = tuple(draft.unlisted)
        return Checked(name, "", len(entries), [], tuple(entries), files, paper.left_out, paper.files, unlisted)


def _state(citances: int, given: Given | None) -> State:
    if not citances:
        return "never cited"
    return "no paper given" if given is None else "checked" if given.paper else "unreadable"


@dataclass(frozen=True, kw_only=True)
class CheckRequest(ReferencesRequest):
    top: Annotated[int, Flag("Passages for each citing sentence.")] = 3
    ranker: RankerName = "fusion"

    @warning_once_each()
    def perform(self) -> Checked:
        require_at_least(self, top=1)
        name = chosen_names([self.ranker], RANKERS, "ranker")[0]
        draft, given = self._assigned(needs_a_paper=True)
        listed = self._listed(draft, given)
        checker = _Checker(draft, given, Locator(name), self.top)
        citations = [one for paper in track(given, "Checking papers", len(given)) for one in checker.citations(paper)]
        return replace(listed, ranker=checker.locator.name, citations=sorted(citations, key=_reading_order))


def _reading_order(citation: Citation) -> tuple[bool, bool, bool, bool, float]:
    lacks_nothing = not (citation.numbers_not_found or citation.quotes_not_found)
    is_unchecked = citation.citance is None
    return is_unchecked, not citation.is_flagged, citation.status != MATCHES_NOTHING, lacks_nothing, citation.match or 0


class _Checker:
    def __init__(self, draft: Draft, given: list[Given], locator: Locator, top: int) -> None:
        self._draft = draft
        self.locator = locator
        self._top = top
        self._contents: Mapping[int, Contents] = {
            entry: Contents(one.paper) for one in given if one.paper for entry in one.matched_by
        }

    def citations(self, given: Given) -> Iterator[Citation]:
        name = given.path.name
        if not (given.matched_by or given.is_a_copy):
            title = f" Its title reads “{given.described(self._draft).title}”." if given.paper else ""
            yield Citation(name, note=given.note + title)
        for entry in given.matched_by:
            listed = Citation(name, reference=self._draft.entries[entry].text, label=self._draft.labels[entry])
            if given.paper and self._draft.claims[entry]:
                yield from self._cited(given, entry, replace(listed, reference_id=self._draft.ids[entry]))
            else:
                yield replace(listed, note=given.note or NOT_CITED)

    def _cited(self, given: Given, entry: int, listed: Citation) -> Iterator[Citation]:
        assert given.paper and given.kept
        claims = self._draft.claims[entry]
        if len(claims) > MAX_CITANCES:
            raise LinklensError(f"{given.path} is cited in {len(claims):,} sentences; the limit is {MAX_CITANCES:,}.")
        queries = tuple(claim.query for claim in claims.values())
        located = self.locator.locate(listed.paper, given.paper, queries, self._top, given.kept.remember)
        padded = ["", *given.paper.texts, ""]
        wordings = numbered_if_repeated([claim.wording for claim in claims.values()])
        for (place, claim), wording, picks, spots in zip(
            claims.items(), wordings, located.picks, located.places, strict=True
        ):
            shared = [shared_spans(claim, pick.text) for pick in picks]
            passages = (
                CitedPassage(
                    pick.sid,
                    pick.text,
                    pick.score,
                    pick.page,
                    pick.section,
                    padded[spot],
                    padded[spot + 2],
                    tuple(spans),
                )
                for pick, spot, (_, spans) in zip(picks, spots, shared, strict=True)
            )
            citation = replace(listed, match=picks[0].match, passages=tuple(passages), shared=tuple(shared[0][0]))
            yield self._with_flags(self._placed(citation, place, claim, entry), claim, entry, wording)

    def _placed(self, citation: Citation, place: int, claim: Claim, entry: int) -> Citation:
        sentence = self._draft.paper.sentences[place]
        origin = self._draft.paper.origins[place]
        marker = next(one for one in claim.markers if entry in one.entries)
        return replace(
            citation,
            citance=claim.citance,
            following=claim.following,
            page=sentence.page,
            section=sentence.section,
            file=marker.file or origin.file or None,
            line=marker.line or origin.line,
        )

    def _with_flags(self, citation: Citation, claim: Claim, entry: int, wording: str) -> Citation:
        def is_missing(said: Stated | Quoted) -> bool:
            """What is said of several works together need only be in one of them."""
            works = claim.works_at(said.start)
            return entry in works and not any(self._contents[one].has(said) for one in works if one in self._contents)

        numbers = list(filter(is_missing, claim.numbers))
        quotes = list(filter(is_missing, claim.quotations))
        return replace(
            citation,
            numbers_not_found=tuple(dict.fromkeys(one.text for one in numbers)),
            quotes_not_found=tuple(dict.fromkeys(one.text for one in quotes)),
            not_found=tuple(
                sorted([(one.start, one.end) for one in numbers] + [(one.start, one.end) for one in quotes])
            ),
            id=digest(citation.reference_id, wording),
        )
