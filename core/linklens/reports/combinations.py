"""Combinations as tables and sentences."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from linklens.arrays import Floats
from linklens.coreference.baselines import BASELINES
from linklens.coreference.combination import METHODS
from linklens.coreference.links import list_heads
from linklens.coreference.measures import counted_measures
from linklens.coreference.metrics import ratio
from linklens.coreference.statistics import differences
from linklens.errors import require_choice
from linklens.reports.head_view import head_view, interval_note
from linklens.reports.table import Table, in_sentence, number, title_of
from linklens.store.attachments import Combination
from linklens.store.runs import Run
from linklens.studies.combine import held_out_on

BEST_HEAD = "best-head"
COMPARED_WITH = (*BASELINES, BEST_HEAD)


def check_comparison(measure: str, baseline: str) -> None:
    require_choice(measure, counted_measures(), "A combination has no measure")
    require_choice(baseline, COMPARED_WITH, "A combination has no baseline")


def difference_title(run: Run, measure: str, baseline: str) -> str:
    best = f"the best head alone ({head_view(run, measure).best.label})"
    return f"{title_of(measure)} from {best if baseline == BEST_HEAD else baseline}"


def combination_table(
    run: Run, combinations: Sequence[Combination], measure: str = "conll_f1", baseline: str = "rules"
) -> Table:
    """The best head is the one on all books, which has had sight of the answers: a bar that errs on the high side."""
    check_comparison(measure, baseline)
    head_view(run, measure, None if baseline == BEST_HEAD else baseline)  # says so if the run lacks either
    counts = np.stack([combination.counts for combination in combinations], axis=2).astype(np.float64)
    other = run.index(head_view(run, measure).best if baseline == BEST_HEAD else baseline)
    found = differences(run.by_unit(counts), run.by_unit(run.scores.counts_in("all")[:, :, other]), measure)
    rows = [
        {
            "method": METHODS[combination.meta.method],
            "heads": combination.which,
            **{name: combination.score(name) for name in ("link_f1", "conll_f1", measure)},
            **found.of(n),
        }
        for n, combination in enumerate(combinations)
    ]
    about = f"Difference in {difference_title(run, measure, baseline)}; chosen on {held_out_on(run)}"
    return Table(rows, f"{about}. {interval_note(rows)} {run.caption}")


def combination_report(
    run: Run, combination: Combination, row: dict[str, Any], measure: str, baseline: str
) -> dict[str, Any]:
    """`row` is the combination's own in `combination_table`."""
    against = {"measure": measure, "baseline": baseline} | {name: row[name] for name in ("difference", "low", "high")}
    meta, books = combination.meta, np.array(run.books)
    return {
        "method": meta.method,
        "sees_the_answer": meta.method == "oracle",
        "chosen_on": held_out_on(run) if len(meta.fold_heads) > 1 else None,
        **{name: number(combination.score(name)) for name in counted_measures()},
        "heads": [str(head) for head in meta.heads],
        "ranked_by": meta.ranked_by if meta.top else None,
        "folds": [
            {"books": sorted(set(books[combination.fold_of == fold].tolist())), "heads": [str(head) for head in heads]}
            for fold, heads in enumerate(meta.fold_heads)
        ],
        "against": against,
        "shared_errors": shared_error_table(run, combination).rows,
    }


def error_overlaps(combination: Combination) -> Floats:
    """(heads, heads): of the anaphors that either gets wrong, the share that both do."""
    both = combination.shared_errors
    return ratio(both, both.diagonal() + both.diagonal()[:, None] - both)


def shared_error_table(run: Run, combination: Combination) -> Table:
    """Each pair of heads, the most alike first."""
    both, overlaps = combination.shared_errors, error_overlaps(combination)
    rows: list[dict[str, Any]] = [
        {
            "head": combination.meta.heads[first].label,
            "other_head": combination.meta.heads[second].label,
            "both_wrong": int(both[first, second]),
            "either_wrong": int(both[first, first] + both[second, second] - both[first, second]),
            "overlap": float(overlaps[first, second]),
        }
        for first, second in itertools.combinations(range(len(both)), 2)
    ]
    return Table(sorted(rows, key=lambda row: -row["overlap"]), run.caption)


def shared_error_finding(pairs: Table) -> str:
    """Of a whole `shared_error_table`."""
    rows = pairs.rows
    if not rows or not rows[0]["both_wrong"]:
        return "No two of these heads are wrong on the same anaphor." if rows else "One head has no errors to share."
    most, least = rows[0], rows[-1]
    said = f"{most['head']} and {most['other_head']} share {most['overlap']:.0%} of their errors"
    if len(rows) == 1:
        return f"{said}."
    return f"{said}, the most of any pair; {least['head']} and {least['other_head']} share {least['overlap']:.0%}."


def combination_finding(run: Run, combinations: Sequence[Combination], measure: str = "conll_f1") -> str:
    """Of combinations of the same heads."""
    view = head_view(run, measure)
    phrases = {
        "max": "by the strongest link",
        "learned": "with learned weights",
        "oracle": "for an oracle that sees the answer",
    }
    by_method = {combination.meta.method: combination.score(measure) for combination in combinations}
    scores = ", ".join(f"{by_method[method]:.3f} {phrase}" for method, phrase in phrases.items() if method in by_method)
    meta = combinations[0].meta
    named = list_heads(meta.heads)
    which = (
        f"The top {meta.top} heads by {in_sentence(meta.ranked_by)}" if meta.top else f"These {len(meta.heads)} heads"
    )
    alone = f"the best head alone has {view.value(view.best):.3f}"
    return f"{which} ({named}) together reach {title_of(measure)} {scores}; {alone}."
