"""The library's side of the citation experiment."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from linklens.citations.catalogue import DEFAULT_ENCODER
from linklens.citations.xts import checked_width
from linklens.errors import chosen_names
from linklens.figures.citations import curves, leaders_by_topic
from linklens.reports import citations as reports
from linklens.reports.methods.citations import of_rankers
from linklens.reports.methods.paragraph import Methods
from linklens.studies.citations.experiment import CitationsRequest, Results, with_pooled

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


class CitationStudy:
    """Rankers' results on the CL-SciSumm sets, and on those sets pooled. The methods' examples use this one:

    >>> citations = linklens.evaluate_citations(rankers="fusion,bm25")
    """

    def __init__(self, results: Results) -> None:
        self._results = with_pooled(results)

    def mrr(self) -> pd.DataFrame:
        """A row for each set and ranker, and a column for each width of the extended target span (XTS).

        >>> citations.mrr().columns.tolist()
        ['set', 'ranker', '±0', '±1', '±2', '±3', '±4', '±5']
        """
        return reports.curve_table(self._results).to_frame()

    def table(self, *, width: int = 0, set: str = "pooled") -> pd.DataFrame:
        """The rankers, best first: MRR with its 95% interval over topics, and hit rates.

        Args:
            width: A sentence counts as right within so many sentences of a target, from 0 to 5.
            set: tac2014, dsa2016, srd2016 or pooled.

        >>> citations.table(width=0).ranker.tolist()
        ['fusion', 'bm25']
        """
        name = chosen_names([set], self._results, "set")[0]
        return reports.width_table(self._results[name], checked_width(width)).to_frame()

    def methods(self) -> Methods:
        """A paragraph for a paper, as in `HeadStudy.methods`.

        >>> print(citations.methods())
        For each sentence that cites a paper ... CL-SciSumm (Jaidka et al., 2016), ...
        """
        return of_rankers(self._results)

    def curves(self, *, intervals: bool = True, paper: bool = False, set: str | None = None) -> go.Figure:
        """MRR against XTS width, with a panel for each set.

        Args:
            intervals: Draw 95% intervals over topics as bands.
            paper: Add the figures printed in the citation paper.
            set: As in `table`, for that panel alone, which fits one column.

        >>> citations.curves().write_html("curves.html")
        """
        shown = {name: self._results[name] for name in chosen_names(set, self._results, "set")}
        return curves(shown, reports.rankers_in(shown), intervals=intervals, paper=paper)

    def topic_chart(self, *, width: int = 0, set: str = "pooled") -> go.Figure:
        """The best ranker's lead over the second, topic by topic.

        Args:
            width: As in `table`.
            set: As in `table`.

        >>> citations.topic_chart().write_html("topics.html")
        """
        return leaders_by_topic(self._results[chosen_names([set], self._results, "set")[0]], checked_width(width))


def _listed(names: str | Iterable[str] | None) -> str | None:
    return names if names is None or isinstance(names, str) else ",".join(names)


def evaluate_citations(
    *,
    sets: str | Iterable[str] | None = None,
    rankers: str | Iterable[str] | None = None,
    run_files: Sequence[str | Path] = (),
    encoder: str = DEFAULT_ENCODER,
    task: str | Path | None = None,
    model: str | Path | None = None,
    dtype: str | None = None,
    device: str | None = None,
    force: bool = False,
) -> CitationStudy:
    """Score rankers on CL-SciSumm or a set of your own, or open the stored or shipped results that already have.

    Args:
        sets: Any of tac2014, dsa2016 and srd2016. By default all.
        rankers: Such as "fusion,bm25". By default all that are stored or quick.
        run_files: Your own scores, in TREC's run format.
        encoder: The sentence encoder of the rankers embedding and fusion.
        task: Your own labelled set in place of CL-SciSumm: a folder with the files that `citation-task` writes.
        model: The decoder of the rankers attention and fusion-attention. By default the shipped result's.
        dtype: Of that decoder, as in `scan_heads`.
        device: As in `scan_heads`.
        force: Score them again, whatever is stored or shipped.

    >>> linklens.evaluate_citations(rankers="bm25").table().mrr.round(2).item()
    0.24
    """
    request = CitationsRequest(
        sets=_listed(sets),
        rankers=_listed(rankers),
        run_files=tuple(map(Path, run_files)),
        encoder=encoder,
        task=None if task is None else Path(task),
        model=None if model is None else str(model),
        dtype=dtype,
        device=device,
        force=force,
    )
    return CitationStudy(request.perform().results)
