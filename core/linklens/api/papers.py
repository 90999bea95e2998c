"""The library's side of a user's own papers and manuscripts."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from linklens.api.given import Given, citance_texts, paper_path, wrong_type
from linklens.reports import checks
from linklens.reports.citations import located_table
from linklens.studies.check import CheckRequest
from linklens.studies.locate import LocateRequest

if TYPE_CHECKING:
    import pandas as pd


def locate(paper: Given, citances: Given, *, top: int = 3, ranker: str = "fusion") -> pd.DataFrame:
    """The sentences of a paper that each citing sentence most likely means, and how well it matches the paper at all.

    Args:
        paper: A file: plain text, a PDF with a text layer, GROBID's TEI or CL-SciSumm XML. Or the paper itself: its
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


def check(
    manuscript: Given, papers: Given, *, top: int = 3, ranker: str = "fusion", output: str | Path | None = None
) -> pd.DataFrame:
    """Where a manuscript cites each of these papers, and the passages that it may mean, the weakest match first.

    A match is about topic: it does not show that a claim is true. A paper that is never found cited has one row.

    Args:
        manuscript: A file or a text, with its reference list.
        papers: A file or a folder, a list of files or texts, or a dictionary from names to papers as in `locate`.
        top: How many passages for each citing sentence.
        ranker: As in `locate`.
        output: Also save the result, as .csv or as one .html file for co-authors.

    >>> draft = "Rain keeps moths away (Lee, 2020).\\n\\nReferences\\n\\nLee, A. 2020. Moths at lamps in the rain."
    >>> cited = {"lee": "Moths at lamps in the rain\\n\\nWe built a lamp. Rain lowered the count of moths."}
    >>> linklens.check(draft, cited, top=1, ranker="bm25").citance.item()
    'Rain keeps moths away (Lee, 2020).'
    """
    if isinstance(papers, str | os.PathLike):
        papers = [papers]
    if isinstance(papers, bytes) or hasattr(papers, "columns") or not isinstance(papers, Iterable):
        raise wrong_type("The papers", papers, "a path, a list, or a dictionary from names to papers")
    named = papers.items() if isinstance(papers, Mapping) else ((f"paper-{n}", one) for n, one in enumerate(papers, 1))
    paths = tuple(paper_path(paper, str(name)) for name, paper in named)
    if output is not None:
        checks.check_suffix(Path(output))
    checked = CheckRequest(
        manuscript=paper_path(manuscript, "manuscript"), papers=paths, top=top, ranker=ranker
    ).perform()
    if output is not None:
        checks.save(checked, Path(output))
    return checks.table(checked).to_frame()
