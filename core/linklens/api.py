"""The library: the command line's jobs, returning data frames and Plotly figures.

A frame's `attrs["source"]` and a figure's `layout.meta["source"]` say where its numbers came from.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from linklens.citations.encoder import DEFAULT_ENCODER
from linklens.coreference.links import Head, HeadLike, parse_head, parse_heads
from linklens.coreference.scorer import score_corpora
from linklens.corpora import download
from linklens.corpora.load import LABELS, load_corpus
from linklens.corpora.papers import read_paper
from linklens.corpora.prepare import select
from linklens.figures import citation_figures, head_figures, study_figures
from linklens.figures.arrows import ArrowView, head_view_data
from linklens.files import replacing
from linklens.reports import citations as citation_reports
from linklens.reports import combinations, comparison, heads
from linklens.reports.examples import find_examples
from linklens.reports.links import link_table, warn_if_coarse
from linklens.reports.table import Table
from linklens.store import archive
from linklens.store.runs import Run
from linklens.studies import citations as citation_study
from linklens.studies import locate as locating
from linklens.studies.ablate import ablate
from linklens.studies.combine import Combination, combine, curve_sizes, possible_methods
from linklens.studies.scan import ScanRequest, scan
from linklens.studies.systems import Rival, System, ensure_rival, ensure_stored

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


class HeadStudy:
    """One model's heads on one corpus. A head is written "18.3" or (18, 3); left out, it is the best by CoNLL F1."""

    def __init__(self, run: Run, device: str | None = None) -> None:
        self._run, self._device = run, device

    def __repr__(self) -> str:
        return f"<{self._run.title}: {self.finding()}>"

    @property
    def source(self) -> str:
        """Model revision, corpus, options and version."""
        return self._run.caption

    @property
    def passage_ids(self) -> list[str]:
        return self._run.column("id")

    def finding(self) -> str:
        return heads.head_view(self._run).finding()

    def heads(self) -> pd.DataFrame:
        """Every measure of every head."""
        return heads.all_heads_table(self._run).to_frame()

    def baselines(self) -> pd.DataFrame:
        return heads.head_view(self._run).baseline_table().to_frame()

    def ranking(self, *, measure: str = "conll_f1", baseline: str | None = "rules", slice: str = "all") -> pd.DataFrame:
        """Heads best first, with the interval of each one's difference from the baseline."""
        return heads.head_view(self._run, measure, baseline, slice).table.to_frame()

    def heatmap(self, *, measure: str = "conll_f1", baseline: str | None = "rules", slice: str = "all") -> go.Figure:
        return head_figures.heatmap(heads.head_view(self._run, measure, baseline, slice))

    def profile(self, head: HeadLike | None = None, *, slice: str = "all") -> dict[str, pd.DataFrame]:
        """The frames `slices`, `habits` and `accuracy_by_weight`."""
        return {name: table.to_frame() for name, table in heads.profile(self._run, self._head(head), slice).items()}

    def links(self, head: HeadLike | None = None) -> pd.DataFrame:
        """One row for each anaphor. Links that are not stored are computed."""
        chosen, passages = self._head(head), self._run.passages(download=True)
        ensure_stored(self._run, chosen, passages, self._device)
        warn_if_coarse(self._run, passages, chosen)
        return link_table(self._run, passages, chosen).to_frame()

    def examples(self, head: HeadLike | None = None, *, top: int = 10) -> pd.DataFrame:
        """The `top` links of each kind: `confident-errors`, `longest-right` and `beats-rules`."""
        return find_examples(self._run, self._run.passages(download=True), self._head(head), top).table().to_frame()

    def arrows(
        self,
        head: HeadLike | None = None,
        passage: str | int = 0,
        *,
        versus: HeadLike | None = None,
        versus_study: HeadStudy | None = None,
    ) -> ArrowView:
        """The arrow view, which renders in Jupyter and has `save(path)`.

        `versus` draws a second head, of this model or of `versus_study`'s, and marks where the two disagree.
        """
        other = versus_study or self
        rival = None if versus is None and versus_study is None else (other._run, other._head(versus))
        return self._arrows(self._head(head), passage, rival)

    def combine(
        self,
        method: str = "learned",
        *,
        top: int = 5,
        heads: str | Iterable[HeadLike] = (),
        measure: str = "conll_f1",
        baseline: str = "rules",
    ) -> pd.DataFrame:
        """By `oracle` (an upper bound that sees the answer), `max` or `learned`. The baseline may be `best-head`."""
        combinations.check_comparison(measure, baseline)
        found = self._combined(method, top, heads)
        return combinations.combination_table(self._run, [found], measure, baseline).to_frame()

    def combination_arrows(
        self, method: str = "learned", passage: str | int = 0, *, top: int = 5, heads: str | Iterable[HeadLike] = ()
    ) -> ArrowView:
        """The arrow view of a combination. Each link names the heads behind it."""
        return self._arrows(self._combined(method, top, heads), passage)

    def shared_errors(self, *, top: int = 5, heads: str | Iterable[HeadLike] = ()) -> pd.DataFrame:
        """For each pair of heads, the anaphors that both and that either get wrong."""
        return combinations.shared_error_table(self._run, self._combined("oracle", top, heads)).to_frame()

    def combination_curve(self, *, up_to: int = 16, measure: str = "conll_f1") -> go.Figure:
        sizes = curve_sizes(up_to)
        methods = possible_methods(self._run, named=False)
        found = [combine(self._run, method, top=size, device=self._device) for size in sizes for method in methods]
        return study_figures.combination_curve(self._run, found, measure)

    def ablate(
        self,
        heads: str | Iterable[HeadLike],
        *,
        mode: str = "mean",
        draws: int = 5,
        sample: int | None = None,
        max_tokens: int | None = None,
        seed: int = 0,
    ) -> pd.DataFrame:
        """Switch heads off by `mean` or `zero`, beside random heads of the same layers."""
        chosen = parse_heads(heads, self._run.shape)
        found = ablate(
            self._run,
            chosen,
            mode=mode,
            draws=draws,
            sample=sample,
            max_tokens=max_tokens,
            seed=seed,
            device=self._device,
        )
        return combinations.ablation_table(self._run, found).to_frame()

    def export(self, path: str | Path) -> None:
        """Write the run to one file, for `import_run` on another machine."""
        with replacing(Path(path)) as file:
            archive.export_run(self._run, file)

    def _head(self, head: HeadLike | None) -> Head:
        return self._run.ranked_heads[0] if head is None else parse_head(head, self._run.shape)

    def _combined(self, method: str, top: int, heads: str | Iterable[HeadLike]) -> Combination:
        return combine(self._run, method, top=top, heads=parse_heads(heads, self._run.shape), device=self._device)

    def _arrows(self, system: System, passage: str | int, rival: Rival | None = None) -> ArrowView:
        one = self._run.passages(download=True)[self._run.passage_index(passage)]
        if rival:
            ensure_rival(rival, one, self._device)
        ensure_stored(self._run, system, [one], self._device)
        return ArrowView(head_view_data(self._run, one, system, rival))


class CitationStudy:
    """Rankers' results on the CL-SciSumm sets, and on those sets pooled."""

    def __init__(self, results: citation_study.Results) -> None:
        self._results = citation_study.with_pooled(results)

    def mrr(self) -> pd.DataFrame:
        return citation_reports.curve_table(self._results).to_frame()

    def table(self, *, width: int = 0, set: str = "pooled") -> pd.DataFrame:
        """MRR with its interval over topics, and hit rates, at one XTS width."""
        name = citation_study.chosen_names([set], self._results, "set")[0]
        return citation_reports.width_table(self._results[name], width).to_frame()

    def curves(self, *, intervals: bool = True, paper: bool = False) -> go.Figure:
        rankers = list(dict.fromkeys(name for found in self._results.values() for name in found))
        return citation_figures.curves(self._results, rankers, intervals=intervals, paper=paper)


def scan_heads(
    model: str | Path,
    corpus: str | Path = "samples",
    *,
    limit: int | None = None,
    use_filter: bool = True,
    dtype: str | None = None,
    device: str | None = None,
    revision: str | None = None,
    shard: str | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> HeadStudy:
    """Score every head of a model, or open the stored or shipped run that already has."""
    request = ScanRequest(
        model=str(model),
        corpus=corpus,
        limit=limit,
        use_filter=use_filter,
        dtype=dtype,
        device=device,
        revision=revision,
        shard=shard,
        scheduler=scheduler,
        force=force,
    )
    return HeadStudy(scan(request), device)


def import_run(path: str | Path) -> HeadStudy:
    return HeadStudy(archive.import_run(Path(path), str(path)))


def compare(*studies: HeadStudy, measure: str = "conll_f1") -> tuple[pd.DataFrame, go.Figure]:
    """Models on the same passages, by depth; or one model on two corpora, head by head."""
    runs = [study._run for study in studies]
    if len(runs) == 2 and runs[0].model == runs[1].model and runs[0].corpus != runs[1].corpus:
        first, second = runs
        return comparison.leader_table(first, second, measure).to_frame(), study_figures.across_corpora(
            first, second, measure
        )
    return comparison.comparison_table(runs, measure).to_frame(), study_figures.by_depth(runs, measure)


def fetch(name: str) -> list[Path]:
    """Download a public corpus, and return its files."""
    return download.fetch(name)


def inspect(corpus: str | Path) -> pd.DataFrame:
    """A corpus as it is read, one row for each mention."""
    loaded = load_corpus(corpus)
    rows = [
        {"passage": p.id, **m._asdict(), "text": text}
        for p in loaded.passages
        for m, text in zip(p.mentions, p.strings, strict=True)
    ]
    return Table(rows, f"{loaded.name} ({LABELS[loaded.labels]})").to_frame()


def baselines(corpus: str | Path, *, limit: int | None = None, use_filter: bool = True) -> pd.DataFrame:
    loaded = load_corpus(corpus)
    scores = heads.baseline_report(select(loaded, limit=limit, use_filter=use_filter).passages)["baselines"]
    rows = [{"baseline": name} | found for name, found in scores.items()]
    return Table(rows, f"{loaded.name} ({LABELS[loaded.labels]})").to_frame()


def score(key: str | Path, response: str | Path) -> dict[str, Any]:
    """MUC, B³ and CEAFe, each with precision, recall and F1, and their mean as `conll_f1`."""
    return score_corpora(load_corpus(key), load_corpus(response))


def evaluate_citations(
    *,
    sets: str | Iterable[str] | None = None,
    rankers: str | Iterable[str] | None = None,
    run_files: Sequence[str | Path] = (),
    encoder: str = DEFAULT_ENCODER,
    force: bool = False,
) -> CitationStudy:
    """`run_files` are your own scores in TREC's run format."""
    paths = [Path(path) for path in run_files]
    return CitationStudy(citation_study.evaluate(sets, rankers, run_files=paths, encoder=encoder, force=force))


def locate(paper: str | Path, citances: str | Sequence[str], *, top: int = 3, ranker: str = "fusion") -> pd.DataFrame:
    """The likeliest sentences of a paper (a text, PDF or CL-SciSumm XML file) for each citing sentence."""
    queries = [citances] if isinstance(citances, str) else list(citances)
    found, used = locating.locate(read_paper(Path(paper)), queries, top=top, ranker=ranker)
    return citation_reports.located_table(Path(paper).name, used, queries, found).to_frame()
