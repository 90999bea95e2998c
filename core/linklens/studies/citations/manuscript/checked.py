"""What a check finds. It is saved with the user's work, so a new field needs a default."""

from dataclasses import dataclass
from typing import Literal

from linklens.citations.match import DOUBTFUL, MATCHES_NOTHING, Status, status_of
from linklens.corpora.papers.left_out import LeftOut
from linklens.corpora.papers.references.entry import squeezed
from linklens.keys import digest

Span = tuple[int, int]
State = Literal["checked", "no paper given", "unreadable", "never cited"]


@dataclass(frozen=True)
class CitedPassage:
    sid: int
    text: str
    score: float
    page: int | None
    section: str
    before: str  # the sentences on either side
    after: str
    shared: tuple[Span, ...] = ()  # its words and numbers that the claim has too


@dataclass(frozen=True)
class Citation:
    """One sentence citing one paper. A paper that is not checked has one, with no citance."""

    paper: str  # the file's name
    citance: str | None = None
    page: int | None = None  # in the manuscript
    match: float | None = None
    passages: tuple[CitedPassage, ...] = ()
    reference: str | None = None  # the entry of the reference list that the paper was taken for
    note: str = ""  # why there is no citance
    label: str | None = None  # that entry's
    file: str | None = None  # of the manuscript, with the line in it
    line: int | None = None
    section: str = ""
    following: str = ""  # the sentences after the citance that go on about the same work
    numbers_not_found: tuple[str, ...] = ()
    quotes_not_found: tuple[str, ...] = ()
    # In the claim, which is the citance and what follows it.
    shared: tuple[Span, ...] = ()
    not_found: tuple[Span, ...] = ()
    # The same in every draft that has this sentence and this reference.
    id: str = ""
    reference_id: str = ""

    @property
    def claim(self) -> str:
        return f"{self.citance or ''} {self.following}".strip()

    @property
    def status(self) -> Status:
        return status_of(self.match)

    @property
    def is_flagged(self) -> bool:
        return bool(self.status in (MATCHES_NOTHING, DOUBTFUL) or self.numbers_not_found or self.quotes_not_found)

    @property
    def place(self) -> str:
        if self.page:
            return f"page {self.page}"
        return f"{self.file}, line {self.line}" if self.file and self.line else self.section

    @property
    def findings(self) -> str:
        """Differs when there is something new to see, so that an earlier tick does not hide it."""
        return digest(self.paper, self.status, self.numbers_not_found, self.quotes_not_found, squeezed(self.following))


@dataclass(frozen=True)
class GivenFile:
    name: str
    title: str = ""  # as read from it
    authors: str = ""
    labels: tuple[str, ...] = ()  # of the entries that it was taken for
    note: str = ""  # why it was taken for none, or cannot be read
    is_readable: bool = True
    is_a_copy: bool = False  # of another that was given
    left_out: tuple[LeftOut, ...] = ()


@dataclass(frozen=True)
class Reference:
    id: str  # the same in every draft
    label: str
    text: str
    citances: int
    state: State
    file: GivenFile | None = None
    matched_by: str | None = None


@dataclass(frozen=True)
class Checked:
    manuscript: str
    ranker: str  # none if the references were only listed
    references: int
    citations: list[Citation]  # the flagged ones first, and those with no citance last
    entries: tuple[Reference, ...] = ()  # none in a result of release 0.2.0
    files: tuple[GivenFile, ...] = ()
    left_out: tuple[LeftOut, ...] = ()  # of the manuscript
    sources: tuple[str, ...] = ()  # the manuscript's files
    unlisted: tuple[str, ...] = ()  # what reads as a citation, and fits no entry

    @property
    def cited(self) -> list[Citation]:
        return [one for one in self.citations if one.citance]

    @property
    def unused_files(self) -> list[GivenFile]:
        return [one for one in self.files if not one.labels]
