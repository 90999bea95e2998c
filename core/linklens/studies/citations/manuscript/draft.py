"""A manuscript's references, each with the claims that cite it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from linklens.citations.claims import Claim, claims_of
from linklens.citations.markers import markers_of, unlisted_citations
from linklens.corpora.papers.load import read_paper
from linklens.corpora.papers.paper import Paper
from linklens.corpora.papers.references.entry import Entry, squeezed
from linklens.errors import LinklensError
from linklens.keys import digest

MAX_REFERENCES = 5000


@dataclass(frozen=True)
class Draft:
    paper: Paper
    labels: list[str]  # for each entry, like the next two
    ids: list[str]
    claims: list[dict[int, Claim]]  # by the citance's place
    unlisted: list[str]  # citations that fit no entry

    @property
    def entries(self) -> Sequence[Entry]:
        return self.paper.references

    @classmethod
    def read(cls, path: Path) -> "Draft":
        paper = read_paper(path, is_manuscript=True)
        entries = paper.references
        if not entries:
            usual = (
                "It needs numbered entries, or entries with authors and years, best under a heading such as References."
            )
            raise LinklensError(f"{path}: no reference list was found. {paper.lacks or usual}")
        if len(entries) > MAX_REFERENCES:
            raise LinklensError(f"{path}: {len(entries):,} references is over the limit of {MAX_REFERENCES:,}.")
        claims: list[dict[int, Claim]] = [{} for _ in entries]
        markers = markers_of(paper)
        for place, claim in claims_of(paper, markers):
            for entry in (entry for marker in claim.markers for entry in marker.entries):
                claims[entry][place] = claim
        ids = [digest(one) for one in numbered_if_repeated([_identity(entry) for entry in entries])]
        labels = numbered_if_repeated([_label(entry) for entry in entries])
        return cls(paper, labels, ids, claims, unlisted_citations(paper, markers))


def _label(entry: Entry) -> str:
    return entry.label or f"{entry.short_names} {entry.year}".strip()


def _identity(entry: Entry) -> str:
    """Without its number, and without what a change of style changes."""
    first_author = squeezed("".join(entry.surnames[:1]).rpartition(" ")[2])
    return f"{first_author} {squeezed(entry.title)[:40]}" if entry.title else entry.squeezed_text


def numbered_if_repeated(names: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct
