"""The library's side of checking a manuscript."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from linklens.api.given import Given, paper_path, wrong_type
from linklens.files import files_at
from linklens.outputs import CHECK, checked_output
from linklens.reports import checking
from linklens.studies.citations.checking import CheckRequest

if TYPE_CHECKING:
    import pandas as pd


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
    request = CheckRequest(manuscript=paper_path(manuscript, "manuscript"), papers=paths, top=top, ranker=ranker)
    inputs = (file for path in (request.manuscript, *paths) for file in files_at(path))
    target = None if output is None else checked_output(output, CHECK, inputs)
    checked = request.perform()
    if target:
        checking.save(checked, target)
    return checking.table(checked).to_frame()
