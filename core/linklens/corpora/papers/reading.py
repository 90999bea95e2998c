"""What a format's reader hands over."""

from dataclasses import dataclass, field

from linklens.corpora.papers.left_out import LeftOut
from linklens.corpora.papers.lines import Line
from linklens.corpora.papers.references.entry import Entry


@dataclass
class Reading:
    """What is empty here is looked for in the lines: the title and authors, and the reference list."""

    lines: list[Line] = field(default_factory=list)
    title: str = ""
    authors: str = ""
    imprint: str = ""  # where and when it was published, and its DOI
    entries: list[Entry] = field(default_factory=list)
    cited_records: list[Entry] = field(default_factory=list)  # which a printed list may repeat
    notes: list[Entry] = field(default_factory=list)  # they serve as the entries where there is no list
    left_out: list[LeftOut] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    marks_all_headings: bool = False
    has_exact_citations: bool = False  # so that "[1]" which is only typed is none
    files: list[str] = field(default_factory=list)  # that were read for it
    lacks: str = ""  # why there may be no reference list
