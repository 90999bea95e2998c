"""Everything that the library can ask of one run."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from linklens.api.frames import head_frame
from linklens.api.given import wrong_type
from linklens.coreference.kinds import KINDS_OF_HEAD
from linklens.errors import log, require_choice
from linklens.figures.ablation import ablation_effects
from linklens.figures.arrow_file import ArrowView
from linklens.figures.arrows import head_view_data
from linklens.figures.combination import combination_chart, combination_curve
from linklens.figures.heads import by_layer, gap_heatmap, heatmap, kind_heatmap, profile_chart
from linklens.files import replacing
from linklens.head import Head, HeadLike, parse_head, write_heads
from linklens.outputs import RUN, checked_output
from linklens.reports import ablation, combination, heads
from linklens.reports.conditions import group_view
from linklens.reports.examples import find_examples
from linklens.reports.head_view import head_view
from linklens.reports.kinds import kinds_table
from linklens.reports.links import candidate_table, link_table, warn_if_coarse
from linklens.reports.methods import heads as head_methods
from linklens.reports.methods.causal import of_ablation
from linklens.reports.methods.paragraph import Methods
from linklens.store import archive
from linklens.store.attachments import Ablation, Combination
from linklens.store.runs import Run
from linklens.studies.causal.ablation import AblateRequest
from linklens.studies.heads.combination import CombineRequest, check_method
from linklens.studies.heads.kinds_request import KindsRequest
from linklens.studies.heads.linking import ensure_links
from linklens.studies.heads.scanning import ScanRequest
from linklens.studies.heads.systems import Rival, System, ensure_rival, ensure_stored
from linklens.studies.inputs import corpus_files
from linklens.studies.texts import passages_of

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

HeadList = str | Iterable[HeadLike]


def _written(where: Mapping[str, object] | None) -> tuple[str, ...]:
    listed = {name: one if isinstance(one, list | tuple) else [one] for name, one in (where or {}).items()}
    return tuple(f"{name}={','.join(map(str, values))}" for name, values in listed.items())


class HeadStudy:
    """One model's heads on one corpus. `scan_heads` and `import_run` make one.

    A head is written "18.3", "L18 H3" or (18, 3); where it is left out, it is the best by CoNLL F1. Several are a list,
    or one string as in "18.3,17.6". The methods' examples all use this study, which is shipped:

    >>> study = linklens.scan_heads("HuggingFaceTB/SmolLM2-135M-Instruct", "samples")
    """

    def __init__(self, run: Run, device: str | None = None) -> None:
        self._run = run
        self._scan = ScanRequest(run=run.key, device=device)

    def __repr__(self) -> str:
        return f"<{self._run.title}: {self.finding()}>"

    @property
    def source(self) -> str:
        """Model revision, corpus, options and version, for a caption.

        >>> study.source
        'HuggingFaceTB/SmolLM2-135M-Instruct @ 12fd25f77366fa; samples, 3 passages...'
        """
        return self._run.caption

    @property
    def passage_ids(self) -> list[str]:
        """The passages that were scored, in order.

        >>> study.passage_ids[-1]
        'the_ferry_ledger'
        """
        return list(self._run.ids)

    def finding(self) -> str:
        """The result in words: how many heads are winners, and which leads.

        >>> study.finding()
        'The passages are too few to say ... L... leads with CoNLL F1 ...'
        """
        return head_view(self._run).finding()

    def heads(self) -> pd.DataFrame:
        """Every measure of every head, one row a head.

        Every frame of heads has `layer` and `head_index`. Several go side by side like this:

        >>> import pandas as pd
        >>> frames = {"scores": study.heads(), "ranking": study.ranking(), "kinds": study.kinds()}
        >>> joined = pd.concat({name: one.set_index(["layer", "head_index"]) for name, one in frames.items()}, axis=1)
        >>> len(joined["kinds", "induction"])
        270
        """
        return head_frame(heads.all_heads_table(self._run))

    def baselines(self) -> pd.DataFrame:
        """The scores of the three baselines, and of the median head.

        >>> study.baselines().system.tolist()
        ['rules', 'nearest', 'random', 'median head']
        """
        return head_view(self._run).baseline_table().to_frame()

    def ranking(self, *, measure: str = "conll_f1", baseline: str | None = "rules", slice: str = "all") -> pd.DataFrame:
        """The heads, best first, with the 95% interval of each one's difference from the baseline.

        A winner clearly beats the strongest baseline by link F1 and by `measure`.

        Args:
            measure: conll_f1, link_f1, muc_f1, b3_f1, ceafe_f1, spearman or spearman_weighted.
            baseline: rules, nearest, random, same-string, or None for no comparison. Outside English, rules
                stands for same-string.
            slice: Which anaphors count, such as pronoun or hard. Any but all is scored by link F1.

        >>> study.ranking(slice="pronoun").columns.tolist()
        ['head', 'link_f1', 'difference', 'low', 'high', 'beats_baseline', 'winner', 'layer', 'head_index']
        """
        return head_frame(head_view(self._run, measure, baseline, slice).table)

    def heatmap(self, *, measure: str = "conll_f1", baseline: str | None = "rules", slice: str = "all") -> go.Figure:
        """Each head's score minus the baseline's, by layer and head.

        Args:
            measure: As in `ranking`.
            baseline: As in `ranking`. With None the scores themselves are drawn.
            slice: As in `ranking`.

        >>> study.heatmap(measure="link_f1").write_html("heatmap.html")
        """
        return heatmap(head_view(self._run, measure, baseline, slice))

    def layer_curve(self, *, measure: str = "conll_f1", slice: str = "all") -> go.Figure:
        """The best and the median head of each layer.

        Args:
            measure: As in `ranking`.
            slice: As in `ranking`.

        >>> study.layer_curve().write_html("layers.html")
        """
        return by_layer(head_view(self._run, measure, slice_name=slice))

    def profile_chart(self, head: HeadLike | None = None, which: str = "slices", *, slice: str = "all") -> go.Figure:
        """A part of `profile` as a chart.

        Args:
            head: As in `profile`.
            which: slices, or weights for its accuracy by weight.
            slice: As in `profile`.

        >>> study.profile_chart("17.0", "weights").write_html("weights.html")
        """
        return profile_chart(head_view(self._run, slice_name=slice), self._head(head), which)

    def profile(self, head: HeadLike | None = None, *, slice: str = "all") -> dict[str, pd.DataFrame]:
        """What kind of head this is: its score on each slice, its habits, its accuracy by weight, and its kinds.

        Args:
            head: The head to describe.
            slice: The anaphors that the habits and the accuracy cover.

        >>> list(study.profile("17.0"))
        ['slices', 'habits', 'accuracy_by_weight', 'kinds']
        """
        return {name: table.to_frame() for name, table in heads.profile(self._run, self._head(head), slice).items()}

    def groups(self, by: str, *, where: Mapping[str, object] | None = None, slice: str = "all") -> pd.DataFrame:
        """Every head's link F1 in each group of a condition, after chance. With two groups, their gap too.

        `attrs["source"]` has the scores of `nearest`, and a warning says if word order or a filter confounds the gap.

        Args:
            by: A condition of the corpus's rows, such as gender.
            where: Only rows with these values, as in {"type": 1} or {"gender": ["male", "female"]}.
            slice: As in `ranking`.

        >>> bias = linklens.scan_heads("openai-community/gpt2", "winobias")
        >>> bias.groups("stereotype", where={"type": 1}).columns.tolist()[:4]
        ['head', 'stereotype pro', 'stereotype anti', 'gap']
        """
        view = group_view(self._run, by, _written(where), slice)
        for caveat in view.caveats():
            log.warning(caveat)
        return head_frame(view.table(baselines=["random"]))

    def gap_heatmap(self, by: str, *, where: Mapping[str, object] | None = None, slice: str = "all") -> go.Figure:
        """The gap between two groups, by layer and head. Clear gaps and the heads that lead on novels are marked.

        Args:
            by: As in `groups`.
            where: As in `groups`.
            slice: As in `ranking`.

        >>> linklens.scan_heads("openai-community/gpt2", "winobias").gap_heatmap("stereotype").write_html("gap.html")
        """
        return gap_heatmap(group_view(self._run, by, _written(where), slice))

    def kinds(self) -> pd.DataFrame:
        """Every head's duplicate-token, induction and previous-token scores. They are computed if not stored.

        >>> study.kinds().columns.tolist()
        ['layer', 'head', 'duplicate_token', 'induction', 'previous_token', 'head_index']
        """
        return head_frame(kinds_table(*KindsRequest(scan=self._scan).perform(self._run)))

    def kind_heatmap(self, kind: str = "duplicate_token") -> go.Figure:
        """One of those scores, by layer and head.

        Args:
            kind: duplicate_token, induction or previous_token.

        >>> study.kind_heatmap("induction").write_html("induction.html")
        """
        require_choice(kind, KINDS_OF_HEAD, "There is no kind of head")
        return kind_heatmap(*KindsRequest(scan=self._scan).perform(self._run), kind)

    def candidates(self, head: HeadLike | None = None) -> pd.DataFrame:
        """Each anaphor's link (rank 1) and its runners-up, with their weights and the nearest true antecedent.

        Runners-up that are not stored are computed, which runs the model.

        Args:
            head: The head whose candidates are listed.

        >>> second_guesses = study.candidates("17.0").query("rank == 2 and correct")
        """
        chosen = self._head(head)
        passages = passages_of(self._run, download=True)
        ensure_links(self._run, passages, [chosen], self._scan.device)
        return candidate_table(self._run, passages, chosen).to_frame()

    def links(self, head: HeadLike | None = None) -> pd.DataFrame:
        """One row for each anaphor. Links that are not stored are computed, which runs the model.

        Where the weights are coarse, a warning and the frame's source say so.

        Args:
            head: The head whose links are listed.

        >>> errors = study.links("17.0").query("not correct")
        """
        chosen = self._head(head)
        passages = passages_of(self._run, download=True)
        ensure_stored(self._run, chosen, passages, self._scan.device)
        warn_if_coarse(self._run, passages, chosen)
        return link_table(self._run, passages, chosen).to_frame()

    def examples(self, head: HeadLike | None = None, *, top: int = 10, slice: str = "all") -> pd.DataFrame:
        """A head's most telling links, from the passages where they are stored.

        Args:
            head: The head whose links are searched.
            top: How many of each kind.
            slice: As in `ranking`.

        >>> study.examples("17.0", top=1).kind.tolist()
        ['confident-errors', 'longest-right', 'beats-rules']
        """
        passages = passages_of(self._run, download=True)
        return find_examples(self._run, passages, self._head(head), top, slice).table().to_frame()

    def arrows(
        self,
        head: HeadLike | None = None,
        passage: str | int = 0,
        *,
        versus: HeadLike | None = None,
        versus_study: HeadStudy | None = None,
    ) -> ArrowView:
        """A passage with a head's links as arrows, and the map of all heads. It renders in Jupyter and has `save`.

        Args:
            head: The head that is drawn first.
            passage: An id from `passage_ids`, or a place in that list.
            versus: A second head. The mentions where the two disagree are marked.
            versus_study: The study that the second head belongs to, if it is another model's.

        >>> study.arrows("17.0", "the_ferry_ledger").save("arrows.html")
        """
        other = versus_study or self
        rival = None if versus is None and versus_study is None else (other._run, other._head(versus))
        return self._arrows(self._head(head), passage, rival)

    def combine(
        self,
        method: str = "learned",
        *,
        top: int = 5,
        heads: HeadList = (),
        measure: str = "conll_f1",
        baseline: str = "rules",
        rank_by: str = "conll_f1",
        source: HeadStudy | None = None,
        force: bool = False,
    ) -> pd.DataFrame:
        """Several heads scored as one system.

        Args:
            method: oracle (an upper bound that sees the answer), max, learned, or all for a row of each. Or resolver,
                which is not told the anaphors, with rows for the same one with no attention and for rules, whose
                difference is the resolver's lead over them.
            top: How many of the best heads.
            heads: These heads instead.
            measure: What the difference is measured in: conll_f1, link_f1, muc_f1, b3_f1 or ceafe_f1.
            baseline: What it is the difference from: As for `ranking`, or best-head.
            rank_by: What makes a head one of the best, such as link_f1.
            source: A study of the same model on other text, on which the heads and weights are then chosen.
            force: Compute it again even if it is stored.

        >>> study.combine("max", top=5).heads[0]
        'top 5'
        """
        combination.check_comparison(measure, baseline)
        request = replace(self._request(method, top, heads, rank_by, source), scan=replace(self._scan, force=force))
        run, found = request.perform(self._run)
        if found[0].is_unaided:
            return combination.resolver_table(run, found[0], measure).to_frame()
        return combination.combination_table(run, found, measure, baseline).to_frame()

    def combination_arrows(
        self,
        method: str = "learned",
        passage: str | int = 0,
        *,
        top: int = 5,
        heads: HeadList = (),
        rank_by: str = "conll_f1",
        source: HeadStudy | None = None,
    ) -> ArrowView:
        """As `arrows`, for a combination. Each link names the heads behind it.

        Args:
            method: oracle, max, learned or resolver.
            passage: An id from `passage_ids`, or a place in that list.
            top: How many of the best heads.
            heads: These heads instead.
            rank_by: As in `combine`.
            source: As in `combine`.

        >>> study.combination_arrows("max").save("combined.html")
        """
        return self._arrows(self._combined(method, top, heads, rank_by, source), passage)

    def shared_errors(self, *, top: int = 5, heads: HeadList = (), rank_by: str = "conll_f1") -> pd.DataFrame:
        """For each pair of heads, how many anaphors both get wrong and how many either does.

        Args:
            top: How many of the best heads.
            heads: These heads instead.
            rank_by: As in `combine`.

        >>> len(study.shared_errors(top=5))
        10
        """
        return combination.shared_error_table(self._run, self._combined("oracle", top, heads, rank_by)).to_frame()

    def combination_curve(self, *, up_to: int = 16, measure: str = "conll_f1", rank_by: str = "conll_f1") -> go.Figure:
        """Each method's score against the number of heads combined.

        Args:
            up_to: The most heads.
            measure: As in `combine`.
            rank_by: As in `combine`.

        >>> study.combination_curve(up_to=2).write_html("curve.html")
        """
        run, found = CombineRequest(scan=self._scan, curve=True, top=up_to, rank_by=rank_by).perform(self._run)
        return combination_curve(run, found, measure)

    def combination_chart(
        self,
        which: str = "scores",
        *,
        top: int = 5,
        heads: HeadList = (),
        measure: str = "conll_f1",
        rank_by: str = "conll_f1",
    ) -> go.Figure:
        """One set of heads, combined in each way.

        Args:
            which: scores, or errors for the share that each pair of heads has in common.
            top: How many of the best heads.
            heads: These heads instead.
            measure: As in `combine`.
            rank_by: As in `combine`.

        >>> study.combination_chart("errors").write_html("errors.html")
        """
        combination.check_comparison(measure, "rules")
        return combination_chart(*self._request("all", top, heads, rank_by, None).perform(self._run), which, measure)

    def ablate(
        self,
        heads: HeadList | None = None,
        *,
        mode: str = "mean",
        draws: int = 5,
        sample: int | None = None,
        max_tokens: int | None = None,
        seed: int = 0,
        rank_by: str = "conll_f1",
        force: bool = False,
    ) -> pd.DataFrame:
        """What switching heads off does to loss and to later heads, beside random heads of the same layers.

        This runs the model, unless the same ablation is stored, as the example's is.

        Args:
            heads: The heads to switch off. By default the best five.
            mode: Their output is replaced by its mean, or by zero.
            draws: How many sets of random heads.
            sample: Only so many passages, evenly spaced.
            max_tokens: Only the opening of each passage.
            seed: For drawing the random heads.
            rank_by: As in `combine`.
            force: Compute it again even if it is stored.

        >>> novels = linklens.scan_heads("HuggingFaceTB/SmolLM2-1.7B-Instruct", "bookcoref-predicted")
        >>> novels.ablate(sample=20).outcome[0]
        'Loss at anaphors'
        """
        found = self._ablated(
            heads, force=force, mode=mode, draws=draws, sample=sample, max_tokens=max_tokens, seed=seed, rank_by=rank_by
        )
        return ablation.ablation_table(*found).to_frame()

    def ablation_chart(self, heads: HeadList | None = None, which: str = "loss", **options: Any) -> go.Figure:
        """The result of `ablate` as a chart.

        Args:
            heads: As in `ablate`.
            which: loss, or link_f1 for the later heads' scores.
            options: The other arguments of `ablate`.

        >>> novels = linklens.scan_heads("HuggingFaceTB/SmolLM2-1.7B-Instruct", "bookcoref-predicted")
        >>> novels.ablation_chart(sample=20).write_html("ablation.html")
        """
        require_choice(which, ("loss", "link_f1"), "There is no chart")
        return ablation_effects(*self._ablated(heads, **options), which)

    def methods(
        self,
        *,
        measure: str = "conll_f1",
        baseline: str | None = "rules",
        slice: str = "all",
        by: str | None = None,
        where: Mapping[str, object] | None = None,
        compared_with: Iterable[HeadStudy] = (),
    ) -> Methods:
        """A paragraph for a paper, from what was stored with the run. It has `text`, `latex`, `bibtex` and `save`.

        Args:
            measure: As in `ranking`.
            baseline: As in `ranking`.
            slice: As in `ranking`.
            by: For the paragraph of `groups`, as there.
            where: As in `groups`.
            compared_with: For the paragraph of `compare`, the other studies.

        >>> print(study.methods())
        We scored each attention head of HuggingFaceTB/SmolLM2-135M-Instruct (revision 12fd25f77366; ...
        >>> study.methods(slice="pronoun").save("methods.tex")
        """
        if others := runs_of(compared_with):
            return head_methods.of_comparison([self._run, *others], measure, slice)
        if by is not None:
            return head_methods.of_groups(group_view(self._run, by, _written(where), slice))
        return head_methods.of_heads(head_view(self._run, measure, baseline, slice))

    def combination_methods(
        self,
        method: str = "learned",
        *,
        top: int = 5,
        heads: HeadList = (),
        measure: str = "conll_f1",
        baseline: str = "rules",
        rank_by: str = "conll_f1",
        source: HeadStudy | None = None,
    ) -> Methods:
        """As `methods`, for `combine`.

        Args:
            method: As in `combine`.
            top: As in `combine`.
            heads: As in `combine`.
            measure: As in `combine`.
            baseline: As in `combine`.
            rank_by: As in `combine`.
            source: As in `combine`.

        >>> "leaving out one document at a time" in study.combination_methods().text
        True
        """
        combination.check_comparison(measure, baseline)
        run, found = self._request(method, top, heads, rank_by, source).perform(self._run)
        return head_methods.of_combinations(run, found, measure, baseline)

    def ablation_methods(self, heads: HeadList | None = None, **options: Any) -> Methods:
        """As `methods`, for `ablate`.

        Args:
            heads: As in `ablate`.
            options: The other arguments of `ablate`.

        >>> novels = linklens.scan_heads("HuggingFaceTB/SmolLM2-1.7B-Instruct", "bookcoref-predicted")
        >>> novels.ablation_methods(sample=20).save("ablation.txt")
        """
        return of_ablation(*self._ablated(heads, **options))

    def export(self, path: str | Path) -> None:
        """Write the run to one file with all its stored links, for `import_run` on another machine.

        Args:
            path: The .zip file to write.

        >>> study.export("run.zip")
        """
        with replacing(checked_output(path, RUN, corpus_files(self._run.corpus))) as file:
            archive.export_run(self._run, file)

    def _ablated(self, heads: HeadList | None, *, force: bool = False, **options: Any) -> tuple[Run, Ablation]:
        written = None if heads is None else write_heads(heads)
        return AblateRequest(scan=replace(self._scan, force=force), heads=written, **options).perform(self._run)

    def _head(self, head: HeadLike | None) -> Head:
        return self._run.ranked_heads[0] if head is None else parse_head(head, self._run.shape)

    def _request(
        self, method: str, top: int, heads: HeadList, rank_by: str, source: HeadStudy | None
    ) -> CombineRequest:
        return CombineRequest(
            scan=self._scan, method=method, top=top, heads=write_heads(heads), rank_by=rank_by, source=run_id(source)
        )

    def _combined(
        self, method: str, top: int, heads: HeadList, rank_by: str, source: HeadStudy | None = None
    ) -> Combination:
        check_method(method)
        return self._request(method, top, heads, rank_by, source).perform(self._run)[1][0]

    def _arrows(self, system: System, passage: str | int, rival: Rival | None = None) -> ArrowView:
        one = passages_of(self._run, download=True)[self._run.passage_index(passage)]
        if rival:
            ensure_rival(rival, one, self._scan.device)
        ensure_stored(self._run, system, [one], self._scan.device)
        inputs = [*corpus_files(self._run.corpus), *(corpus_files(rival[0].corpus) if rival else ())]
        return ArrowView(head_view_data(self._run, one, system, rival), inputs)


def run_id(study: HeadStudy | str | None) -> str | None:
    if not isinstance(study, HeadStudy | str | None):
        raise wrong_type("The source", study, "a study or a run's id")
    return study._run.key if isinstance(study, HeadStudy) else study


def runs_of(studies: HeadStudy | Iterable[HeadStudy]) -> list[Run]:
    listed = list(studies) if isinstance(studies, Iterable) and not isinstance(studies, str) else [studies]
    if others := [one for one in listed if not isinstance(one, HeadStudy)]:
        raise wrong_type("A study", others[0], "what `scan_heads` returns")
    return [one._run for one in listed]
