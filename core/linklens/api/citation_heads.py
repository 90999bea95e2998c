"""The library's side of heads as citation rankers."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from linklens.api.frames import head_frame
from linklens.api.given import wrong_type
from linklens.api.head_study import HeadStudy
from linklens.citations.catalogue import DEFAULT_READER
from linklens.citations.xts import checked_width
from linklens.figures.citation_heads import mrr_against_links, mrr_heatmap
from linklens.reports import citation_heads as reports
from linklens.reports.methods.citations import of_citation_heads
from linklens.reports.methods.paragraph import Methods
from linklens.store.citation_heads import CitationHeads
from linklens.studies.citation_heads.scoring import CitationHeadsRequest

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


class CitationHeadStudy:
    """Every head of a decoder as a ranker of cited sentences. The methods' examples use this one, which is shipped:

    >>> following = linklens.citation_heads("HuggingFaceTB/SmolLM2-360M-Instruct")
    """

    def __init__(self, result: CitationHeads) -> None:
        self._result = result

    def __repr__(self) -> str:
        return f"<{reports.finding(self._result, 0)}>"

    def heads(self) -> pd.DataFrame:
        """Each head's MRR at every width of the extended target span, the best at ±0 first.

        >>> following.heads().shape
        (480, 9)
        """
        return head_frame(reports.table(self._result))

    def methods(self) -> Methods:
        """A paragraph for a paper, as in `HeadStudy.methods`.

        >>> print(following.methods())
        We scored each attention head of ... as a ranker ...
        """
        return of_citation_heads(self._result)

    def heatmap(self, *, width: int = 0) -> go.Figure:
        """MRR by layer and head.

        Args:
            width: A sentence counts as right within so many sentences of a target, from 0 to 5.

        >>> following.heatmap().write_html("following.html")
        """
        return mrr_heatmap(self._result, checked_width(width))

    def against_links(self, study: HeadStudy, *, width: int = 0) -> go.Figure:
        """Each head's MRR against its link F1.

        Args:
            study: A scan of the same model.
            width: As in `heatmap`.

        >>> novels = linklens.scan_heads("HuggingFaceTB/SmolLM2-360M-Instruct", "bookcoref-predicted")
        >>> following.against_links(novels).write_html("both.html")
        """
        return mrr_against_links(self._result, study._run, checked_width(width))


def citation_heads(
    model: str | Path = DEFAULT_READER,
    *,
    task: str | Path | None = None,
    limit: int | None = None,
    dtype: str | None = None,
    device: str | None = None,
    revision: str | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> CitationHeadStudy:
    """Score every head as a ranker of the sentences that a citance means, or open the result that already has.

    Args:
        model: A decoder's Hugging Face id, or a folder.
        task: As in `evaluate_citations`.
        limit: Only the first so many cited papers.
        dtype: As in `scan_heads`.
        device: As in `scan_heads`.
        revision: A branch, tag or commit of the model.
        scheduler: The address of a Dask scheduler to read the papers on.
        force: Compute it again, whatever is stored or shipped.

    >>> len(linklens.citation_heads("HuggingFaceTB/SmolLM2-135M-Instruct").heads())
    270
    """
    if not isinstance(model, str | Path):
        raise wrong_type("The model", model, "a Hugging Face id or a folder")
    request = CitationHeadsRequest(
        model=str(model),
        task=None if task is None else Path(task),
        limit=limit,
        dtype=dtype,
        device=device,
        revision=revision,
        scheduler=scheduler,
        force=force,
    )
    return CitationHeadStudy(request.perform())
