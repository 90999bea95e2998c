"""The sentences that were located for citances, as a note and a table."""

from collections.abc import Sequence

from linklens.citations.match import NO_MATCH_BELOW, NOTHING_MATCHES
from linklens.reports.table import Table
from linklens.studies.citations.locating import Located, Pick
from linklens.version import __version__


def match_note(picks: Sequence[Pick]) -> str:
    """Of one citance."""
    if (match := picks[0].match) is None:
        return ""
    return f"{NOTHING_MATCHES} The match is {match:.2f}." if match < NO_MATCH_BELOW else f"The match is {match:.2f}."


def located_table(located: Located, top: int | None = None) -> Table:
    rows = [
        {"citance": citance, "rank": rank} | vars(pick)
        for citance, picks in zip(located.citances, located.picks, strict=True)
        for rank, pick in enumerate(picks[:top], start=1)
    ]
    return Table(rows, f"{located.paper}, ranked by {located.ranker}; Linklens {__version__}")
