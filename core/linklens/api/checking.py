"""The library's side of checking a manuscript."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from linklens.api.given import Given, paper_path, wrong_type
from linklens.errors import log
from linklens.files import files_at
from linklens.outputs import CHECK, check_apart, checked_output
from linklens.reports.manuscript import page, tables, wording
from linklens.studies.citations.manuscript.checked import Checked
from linklens.studies.citations.manuscript.checking import CheckRequest, ReferencesRequest

if TYPE_CHECKING:
    import pandas as pd

Assignments = Mapping[str | int, str | Path | None]


def check(
    manuscript: Given,
    papers: Given,
    *,
    top: int = 3,
    ranker: str = "fusion",
    output: str | Path | None = None,
    assign: Assignments | tuple[()] = (),
) -> pd.DataFrame:
    """Where a manuscript cites each of these papers, and the passages that it may mean. Flagged citations come first.

    The `status` is about topic: it does not show that a claim is true. A paper that is not checked has one row. The
    references that have no paper are listed by `references`.

    Args:
        manuscript: LaTeX (a file, a folder or an archive), Word, Markdown, JATS, a PDF or TEI. Or its text.
        papers: A file or a folder, a list of files or texts, or a dictionary from names to papers as in `locate`.
        top: How many passages for each citing sentence.
        ranker: As in `locate`.
        output: Also save the result, as .csv or as one .html file for co-authors.
        assign: From a reference's label to the file that is its paper, or to None.

    >>> draft = "Rain cuts moths by 47% (Lee, 2020).\\n\\nReferences\\n\\nLee, A. 2020. Moths at lamps in the rain."
    >>> cited = {"lee": "Moths at lamps in the rain\\n\\nWe built a lamp. Rain lowered the count of moths by 12%."}
    >>> linklens.check(draft, cited, top=1, ranker="bm25").numbers_not_found.item()
    '47'
    """
    request = CheckRequest(**_inputs(manuscript, papers, assign), top=top, ranker=ranker)
    checked = _performed(request, output)
    if any(entry.state != "checked" for entry in checked.entries):
        log.warning(f"{wording.how_many(checked)} `references` lists the others.")
    return tables.citations(checked).to_frame()


def references(
    manuscript: Given, papers: Given = (), *, output: str | Path | None = None, assign: Assignments | tuple[()] = ()
) -> pd.DataFrame:
    """Each entry of a manuscript's reference list, with its state, and the title and authors read from its paper.

    The state is "checked", "no paper given", "unreadable" or "never cited".

    Args:
        manuscript: As in `check`.
        papers: As in `check`. With none, the list is only read.
        output: As in `check`.
        assign: As in `check`.

    >>> draft = "Rain keeps moths away (Lee, 2020).\\n\\nReferences\\n\\nLee, A. 2020. Moths at lamps in the rain."
    >>> linklens.references(draft)[["label", "citances", "state"]].values.tolist()
    [['Lee 2020', 1, 'no paper given']]
    """
    return tables.references(_performed(ReferencesRequest(**_inputs(manuscript, papers, assign)), output)).to_frame()


def _inputs(manuscript: Given, papers: Given, assign: Assignments | tuple[()]) -> dict[str, Any]:
    if isinstance(papers, str | os.PathLike):
        papers = [papers]
    if isinstance(papers, bytes) or hasattr(papers, "columns") or not isinstance(papers, Iterable):
        raise wrong_type("The papers", papers, "a path, a list, or a dictionary from names to papers")
    if assign and not isinstance(assign, Mapping):
        raise wrong_type("assign", assign, "a dictionary from labels to files")
    named = papers.items() if isinstance(papers, Mapping) else ((f"paper-{n}", one) for n, one in enumerate(papers, 1))
    paths = {str(name): paper_path(paper, str(name)) for name, paper in named}
    assignments = (f"{label}={paths.get(str(file), file or '')}" for label, file in dict(assign).items())
    return {"manuscript": paper_path(manuscript, "manuscript"), "papers": (*paths.values(),), "assign": (*assignments,)}


def _performed(request: ReferencesRequest, output: str | Path | None) -> Checked:
    inputs = (file for path in (request.manuscript, *request.papers) for file in files_at(path))
    target = None if output is None else checked_output(output, CHECK, inputs)
    checked = request.perform()
    if checked.unlisted:
        log.warning(wording.unlisted(checked))
    if target:
        check_apart([target], request.sources(checked.sources))
        page.save(checked, target)
    return checked
