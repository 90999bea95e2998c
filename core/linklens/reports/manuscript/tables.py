"""A checked manuscript as rows."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from linklens.citations.match import MATCHES_NOTHING, NOTHING_MATCHES, WHAT_A_MATCH_IS
from linklens.corpora.papers.left_out import LOST, LeftOut
from linklens.reports.manuscript import wording
from linklens.reports.table import Table
from linklens.studies.citations.manuscript.checked import Checked, Citation
from linklens.studies.citations.manuscript.review import Review, earlier_notes, is_ticked, note_on

_FOR_THE_PAGE = ("shared", "not_found", "id", "reference_id")
_CHANGED = "This sentence has changed since the note was written, or is no longer checked."


def citation_json(citation: Citation) -> dict[str, Any]:
    def plain(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        return {name: value for name, value in fields if name not in _FOR_THE_PAGE}

    return {"status": citation.status, **asdict(citation, dict_factory=plain), "place": citation.place}


def citations(checked: Checked, review: Review | None = None) -> Table:
    """A row for each passage. The released columns keep their places."""
    rows: list[dict[str, Any]] = [
        {
            "paper": one.paper,
            "citance": one.citance,
            "page": one.page,
            "match": one.match,
            "rank": passage and rank,
            "passage": passage and passage.text,
            "passage_page": passage and passage.page,
            "score": passage and passage.score,
            "note": NOTHING_MATCHES if one.status == MATCHES_NOTHING else one.note,
            "status": one.status,
            "numbers_not_found": "; ".join(one.numbers_not_found),
            "quotes_not_found": "; ".join(one.quotes_not_found),
            "following": one.following,
            "place": one.place,
            "label": one.label,
            "reference": one.reference,
        }
        | ({} if review is None else {"ticked": is_ticked(review, one), "your_note": note_on(review, one)})
        for one in checked.citations
        for rank, passage in enumerate(one.passages or [None], start=1)
    ]
    for earlier in earlier_notes(review or {}, checked) if rows else ():
        rows.append(dict.fromkeys(rows[0]) | {"citance": earlier.citance, "note": _CHANGED, "your_note": earlier.note})
    return Table(rows, f"{wording.source(checked)}. {wording.how_many(checked)} {WHAT_A_MATCH_IS}")


def references(checked: Checked) -> Table:
    rows = [
        {
            "label": entry.label,
            "state": entry.state,
            "text": entry.text,
            "citances": entry.citances,
            "paper": entry.file and entry.file.name,
            "title": entry.file and entry.file.title,
            "authors": entry.file and entry.file.authors,
            "matched_by": entry.matched_by,
            "note": entry.file.note if entry.file else "",
        }
        for entry in checked.entries
    ]
    return Table(rows, wording.source(checked))


def left_out(parts: Sequence[LeftOut], source: str) -> Table:
    """What was lost comes first."""
    kinds = list(dict.fromkeys(one.kind for one in parts))
    ordered = sorted(parts, key=lambda one: (one.kind not in LOST, kinds.index(one.kind)))
    return Table([{"kind": one.kind, "page": one.page, "text": one.text} for one in ordered], source)
