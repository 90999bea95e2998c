"""The sentences that were located for citances, as sentences and tables."""

from collections.abc import Sequence
from typing import Any

from linklens.citations.catalogue import full_name
from linklens.citations.match import DOUBTFUL, NOTHING_MATCHES, is_unmatched, status_of
from linklens.reports.table import Table
from linklens.studies.citations.locating import Located, Pick
from linklens.version import __version__


def match_note(picks: Sequence[Pick]) -> str:
    """Of one citance."""
    if (match := picks[0].match) is None:
        return ""
    return no_match_note(picks[0]) or f"This citation is {status_of(match)}."


def no_match_note(pick: Pick) -> str:
    return NOTHING_MATCHES if is_unmatched(pick.match) else ""


def answer(located: Located, index: int) -> str:
    """For one citance, and whether all is well with the others."""
    first = located.picks[index][0]
    page = f", on page {first.page}" if first.page else ""
    said = f"This citation most likely means sentence {first.sid}{page}."
    if is_unmatched(first.match):
        said = "Nothing in the paper matches this citation."
    elif first.score == 0:
        said = f"No sentence stands out for this citation: {full_name(located.ranker)} finds nothing in any of them."
    elif status_of(first.match) == DOUBTFUL:
        said = f"This citation may mean sentence {first.sid}{page}, but it is doubtful that it is about this paper."
    others = [picks[0] for number, picks in enumerate(located.picks) if number != index]
    unmatched = sum(is_unmatched(pick.match) for pick in others)
    if not unmatched:
        return said
    which = "your other citation" if len(others) == 1 else f"{unmatched:,} of your {len(others):,} others"
    return f"{said} Nothing matches {which}."


def pick_rows(picks: Sequence[Pick]) -> list[dict[str, Any]]:
    return [vars(pick) | {"note": no_match_note(pick), "status": status_of(pick.match)} for pick in picks]


def located_table(located: Located, top: int | None = None) -> Table:
    rows = [
        {"citance": citance, "rank": rank} | row
        for citance, picks in zip(located.citances, located.picks, strict=True)
        for rank, row in enumerate(pick_rows(picks[:top]), start=1)
    ]
    return Table(rows, _source(located))


def narrow_table(located: Located, top: int) -> Table:
    """The same in three columns, which fit a phone. A citance is written once. A score would read as a verdict."""
    rows = [
        {
            "citance": citance if rank == 1 else None,
            "status": status_of(pick.match) if rank == 1 else None,
            "likeliest_sentences": f"#{rank} {pick.text} ({_place(pick)})",
        }
        for citance, picks in zip(located.citances, located.picks, strict=True)
        for rank, pick in enumerate(picks[:top], start=1)
    ]
    return Table(rows, _source(located))


def scores_table(located: Located, top: int) -> Table:
    rows = [
        {"citance": number, "match": pick.match, "rank": rank, "sentence": pick.sid, "score": pick.score}
        for number, picks in enumerate(located.picks, start=1)
        for rank, pick in enumerate(picks[:top], start=1)
    ]
    return Table(rows, _source(located))


def _place(pick: Pick) -> str:
    return ", ".join(filter(None, [f"sentence {pick.sid}", pick.section, f"page {pick.page}" if pick.page else ""]))


def _source(located: Located) -> str:
    return f"{located.paper}, ranked by {full_name(located.ranker)}; Linklens {__version__}"
