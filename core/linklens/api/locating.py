"""The library's side of locating citances in a user's own paper."""

from __future__ import annotations

from typing import TYPE_CHECKING

from linklens.api.given import Given, citance_texts, paper_path
from linklens.reports.locating import located_table
from linklens.studies.citations.locating import LocateRequest

if TYPE_CHECKING:
    import pandas as pd


def locate(paper: Given, citances: Given, *, top: int = 3, ranker: str = "fusion") -> pd.DataFrame:
    """The sentences of a paper that each citing sentence most likely means, and how well it matches the paper at all.

    Args:
        paper: A PDF, LaTeX, Word, Markdown, JATS, TEI, CL-SciSumm XML or plain text. Or the paper itself: its
            text; a dictionary with `text` (and `title`, `abstract`) or `sentences`; or its sentences, as strings or
            as dictionaries or a data frame with `text` (and `sid`, `section`).
        citances: One citing sentence, several, or a data frame with a column `citance` or `text`.
        top: How many sentences for each.
        ranker: fusion is the usual; fusion-lexical is faster and needs no download.

    >>> paper = "We built a lamp. Rain lowered the count of moths."
    >>> linklens.locate(paper, "Lee found fewer moths in rain.", top=1, ranker="bm25").text.item()
    'Rain lowered the count of moths.'
    """
    request = LocateRequest(paper=paper_path(paper), citances=citance_texts(citances), top=top, ranker=ranker)
    return located_table(request.perform()).to_frame()
