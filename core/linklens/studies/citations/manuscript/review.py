"""An author's ticks and notes. They are kept by citation, apart from any one draft's result."""

from collections.abc import Mapping
from dataclasses import dataclass

from linklens.studies.citations.manuscript.checked import Checked, Citation


@dataclass(frozen=True)
class Remark:
    ticked: str = ""  # the citation's findings when it was
    note: str = ""
    # So that a note can still be shown once its sentence has changed.
    citance: str = ""
    reference_id: str = ""


Review = Mapping[str, Remark]  # by the citation's id


def is_ticked(review: Review, citation: Citation) -> bool:
    return review.get(citation.id, Remark()).ticked == citation.findings


def note_on(review: Review, citation: Citation) -> str:
    return review.get(citation.id, Remark()).note


def earlier_notes(review: Review, checked: Checked) -> list[Remark]:
    """On sentences that have changed, or are not checked now. Those of another manuscript are not among them."""
    ids = {citation.id for citation in checked.citations}
    references = {"", *(entry.id for entry in checked.entries)}
    return [one for key, one in review.items() if one.note and key not in ids and one.reference_id in references]
