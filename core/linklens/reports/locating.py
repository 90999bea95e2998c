"""The sentences that were located for citances, as sentences and tables."""

from collections.abc import Sequence
from typing import Any

from linklens.citations.catalogue import full_name
from linklens.citations.match import NOTHING_MATCHES, is_unmatched
from linklens.reports.table import Table
from linklens.studies.citations.locating import Located, Pick
from linklens.version import __version__

_EVEN_ODDS = 0.5


def match_note(picks: Sequence[Pick]) -> str:
    """Of one citance."""
    if (match := picks[0].match) is None:
        return ""
    return f"{no_match_note(picks[0])} The match is {match:.2f}.".strip()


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
    elif first.match is not None and first.match < _EVEN_ODDS:
        said = f"This citation may mean sentence {first.sid}{page}, but it matches the paper only weakly."
    others = [picks[0] for number, picks in enumerate(located.picks) if number != index]
    unmatched = sum(is_unmatched(pick.match) for pick in others)
    if not unmatched:
        return said
    which = "your other citation" if len(others) == 1 else f"{unmatched:,} of your {len(others):,} others"
    return f"{said} Nothing matches {which}."


def pick_rows(picks: Sequence[Pick]) -> list[dict[str, Any]]:
    return [vars(pick) | {"note": no_match_note(pick)} for pick in picks]


def located_table(located: Located, top: int | None = None) -> Table:
    rows = [
        {"citance": citance, "rank": rank} | row
        for citance, picks in zip(located.citances, located.picks, strict=True)
        for rank, row in enumerate(pick_rows(picks[:top]), start=1)
    ]
    return Table(rows, _source(located))


def narrow_table(located: Located, top: int) -> Table:
    """The same in three columns, which fit a phone. A citance is written once."""
    rows = [
        {
            "citance": _with_match(citance, pick) if rank == 1 else None,
            "likeliest_sentences": f"#{rank} {pick.text} ({_place(pick)})",
            "score": pick.score,
        }
        for citance, picks in zip(located.citances, located.picks, strict=True)
        for rank, pick in enumerate(picks[:top], start=1)
    ]
    return Table(rows, _source(located))


def _with_match(citance: str, pick: Pick) -> str:
    match = "" if pick.match is None else f"(match {pick.match:.3f})"
    return " ".join(filter(None, [citance, match, no_match_note(pick)]))


def _place(pick: Pick) -> str:
    return ", ".join(filter(None, [f"sentence {pick.sid}", pick.section, f"page {pick.page}" if pick.page else ""]))


def _source(located: Located) -> str:
    return f"{located.paper}, ranked by {full_name(located.ranker)}; Linklens {__version__}"
