"""The methods of a scan, and of what is made from its links: gaps, combinations, comparisons and kinds of head."""

from collections.abc import Sequence

from linklens.coreference.combination import BEST_HEAD, FITTED
from linklens.coreference.kinds import SEQUENCE_TOKENS, SEQUENCES
from linklens.coreference.statistics import MIN_PASSAGES_TO_TEST
from linklens.corpora.load import NOVELS
from linklens.corpora.public.credits import CREDITS
from linklens.intervals import DRAWS
from linklens.reports import plain
from linklens.reports.comparison import are_one_model_on_two_corpora, check_measure, require_comparable
from linklens.reports.conditions import GroupView
from linklens.reports.head_view import HeadView, head_view
from linklens.reports.kinds import HOW_MEASURED
from linklens.reports.methods import runs
from linklens.reports.methods.paragraph import Methods, Sentence, heads_named, many, model_in, software
from linklens.reports.table import in_sentence
from linklens.store.attachments import Combination, HeadKinds
from linklens.store.runs import Run, list_runs

_WAYS = {
    "oracle": (
        "The oracle took a right link whenever any of the heads had one; it sees the answer, so it is a ceiling on "
        "their first choices."
    ),
    "max": "The method max took the strongest of their links.",
    "learned": (
        "The method learned was a linear softmax over the candidates that they attended to most, which reads no words."
    ),
    "resolver": (
        "The resolver was given the mentions alone, and chose an antecedent or a new entity by a small network over "
        "the heads' attention and the words. Its control was the same network with no attention."
    ),
}
_SETTLED_ON = {
    "learned": ("SmolLM2-135M", ("bookcoref", "bookcoref-predicted")),
    "resolver": ("SmolLM2-135M and 360M", NOVELS),
}


def _scan(run: Run, *, is_told_the_anaphors: bool = True) -> list[Sentence]:
    opening = f"We scored each attention head of {model_in(run.meta.model, run.options.dtype)} as a coreference system."
    return [opening, runs.corpus(run), runs.passages(run), runs.GIVEN * is_told_the_anaphors, runs.LINKING]


def of_heads(view: HeadView) -> Methods:
    run = view.run
    return Methods(
        *_scan(run),
        runs.measure(run, view.measure, view.slice),
        f"The baseline was {runs.baseline(view.baseline)}." if view.baseline else "",
        _best_head(view),
        runs.intervals(run, view.slice) if view.baseline else "",
        _winners(view),
        software([run.meta.provenance]),
    )


def _best_head(view: HeadView) -> str:
    if view.held_out is None:
        return "Nothing was held out: the best head was chosen on the passages that it was scored on."
    return (
        "The best head was chosen on all passages, which flatters it; for its held-out score, the head was chosen "
        f"{runs.folds(view.run)}."
    )


def _winners(view: HeadView) -> str:
    if view.winners is None:
        return ""
    measures = " and by ".join(in_sentence(bar.measure) for bar in view.bars)
    return (
        f"A head counts as clearly better if it beat the strongest of the baselines {plain.listed(view.run.baselines)} "
        f"by {measures} in a one-sided max-t bootstrap test, which holds the family-wise error over all "
        f"{len(view.run.heads):,} heads to 5%."
    )


def of_groups(view: GroupView) -> Methods:
    run = view.run
    sizes = [f"{name} ({many(int(count), 'anaphor')})" for name, count in zip(view.names, view.anaphors, strict=True)]
    only = f", using only rows with {' and '.join(view.where)}" if view.where else ""
    if view.gaps is None:
        tested = "A gap is tested only between two groups, so none was."
    elif view.gaps.clear is None:
        tested = (
            f"We give no intervals or tests, since a group had fewer than {MIN_PASSAGES_TO_TEST} pairs or passages."
        )
    else:
        tested = (
            f"The 95% interval of a gap is a percentile interval from {DRAWS:,} bootstrap draws, in which a pair stays "
            f"together. A gap counts as clear if it passed a two-sided max-t test with {DRAWS:,} permutations, which "
            f"holds the family-wise error over all {len(run.heads):,} heads to 5%."
        )
    return Methods(
        *_scan(run),
        runs.measure(run, "link_f1", view.slice),
        f"We split the passages by {view.field} into {plain.listed(sizes)}{only}.",
        *view.caveats(),
        "Nothing was fitted, so nothing was held out.",
        tested,
        software([run.meta.provenance]),
    )


def of_combinations(
    run: Run, combinations: Sequence[Combination], measure: str = "conll_f1", baseline: str = "rules"
) -> Methods:
    """Of the same heads, or of the best so many."""
    by_method = {one.meta.method: one for one in combinations}
    meta = combinations[-1].meta
    sizes = sorted({len(one.meta.heads) for one in combinations})
    which = f"the best {plain.listed(list(map(str, sizes)))} by {in_sentence(meta.ranked_by)}"
    which += ", in turn," * (len(sizes) > 1)
    if meta.top is None:
        which = f"{heads_named(meta.heads)}, which we picked ourselves,"
    return Methods(
        *_scan(run, is_told_the_anaphors=not all(one.is_unaided for one in combinations)),
        f"We combined {which} into one system.",
        *(f"{_WAYS[method]} {_chosen(run, one)}".strip() for method, one in by_method.items()),
        _source(combinations[-1]),
        *(_settled_here(run, method) for method in by_method),
        runs.measure(run, measure),
        _differences(run, combinations, baseline),
        runs.intervals(run),
        software([run.meta.provenance, *(one.meta.provenance for one in combinations)]),
    )


def _source(combination: Combination) -> Sentence:
    if not combination.meta.source:
        return ""
    source = next((run for run in list_runs() if run.key == combination.meta.source), None)
    credit = CREDITS.get(source.corpus) if source else None
    return (f"That run was on {credit.title}", credit, ".") if credit else ""


def _settled_here(run: Run, method: str) -> str:
    models, corpora = _SETTLED_ON.get(method, ("", ()))
    said = f"The method {method} was designed on held-out scores of {models} on this corpus, which flatters it."
    return said * (run.corpus in corpora)


def _differences(run: Run, combinations: Sequence[Combination], baseline: str) -> str:
    if all(one.is_unaided for one in combinations):
        return f"It was compared with that control, and with {runs.baseline(run.usual_baseline)}."
    if baseline == BEST_HEAD:
        return "Differences are from the best head alone, which was chosen on all passages."
    return f"Differences are from {runs.baseline(run.in_place_of(baseline))}."


def _chosen(run: Run, combination: Combination) -> str:
    meta = combination.meta
    what = " and ".join(["heads"] * bool(meta.top) + ["weights"] * (meta.method in FITTED))
    if not what:
        return ""
    if meta.source:
        return f"Its {what} were chosen on another run, {meta.source_title}."
    if meta.method == "oracle":
        return "Its heads were chosen on the passages that it was scored on."
    return f"Its {what} were chosen {runs.folds(run)}."


def of_comparison(compared: Sequence[Run], measure: str = "conll_f1", slice_name: str = "all") -> Methods:
    """Models on the same passages, or one model on two corpora."""
    check_measure(measure)
    first = head_view(compared[0], measure, None, slice_name)
    models = dict.fromkeys(model_in(run.meta.model, run.options.dtype) for run in compared)
    opening = f"We scored each attention head of {plain.listed(list(models))} as a coreference system."
    made = software(run.meta.provenance for run in compared)
    if not are_one_model_on_two_corpora(compared):
        require_comparable(compared)
        return Methods(
            opening,
            runs.corpus(first.run),
            runs.passages(first.run),
            runs.GIVEN,
            runs.LINKING,
            runs.measure(first.run, first.measure, slice_name),
            "We compared the models by their best heads, on the same passages.",
            _best_head(first),
            runs.intervals(first.run, slice_name),
            made,
        )
    return Methods(
        opening,
        "We did so on two corpora in turn.",
        *(sentence for run in compared for sentence in (runs.corpus(run), runs.passages(run))),
        runs.GIVEN,
        runs.LINKING,
        runs.measure(first.run, first.measure),
        f"It covers only the slice “{first.run.slice_title(slice_name)}”." * (slice_name != "all"),
        "We compared the two rankings of the heads by Spearman's correlation and by the overlap of their top tens, "
        "against the overlap that chance would give at 5%. Nothing was fitted, and there are no intervals.",
        made,
    )


def of_kinds(run: Run, kinds: HeadKinds) -> Methods:
    return Methods(
        f"We gave each attention head of {model_in(run.meta.model, run.options.dtype)} three scores.",
        HOW_MEASURED,
        f"The mean is over {SEQUENCES} sequences of up to {SEQUENCE_TOKENS} distinct tokens.",
        "No corpus was used, nothing was fitted, and there are no intervals.",
        software([kinds.meta.provenance]),
    )
