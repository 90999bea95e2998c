"""Combinations as tables and sentences."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from linklens.arrays import Floats
from linklens.coreference.baselines import BASELINES
from linklens.coreference.combination import BESIDE, BEST_HEAD, FITTED, METHODS, NO_ATTENTION
from linklens.coreference.measures import counted_measures
from linklens.coreference.metrics import ratio
from linklens.coreference.statistics import differences
from linklens.errors import LinklensError, require_choice
from linklens.head import Head, list_heads
from linklens.intervals import Estimate, number
from linklens.reports import plain
from linklens.reports.head_view import head_view, interval_note
from linklens.reports.table import Table, in_sentence, title_of
from linklens.store.attachments import Combination
from linklens.store.runs import Run
from linklens.studies.heads.combination import held_out_on

METHOD_NAMES = {"oracle": "oracle", "max": "strongest link", "learned": "learned weights"}
COMPARED_WITH = (*BASELINES, BEST_HEAD)
WHAT_THE_RESOLVER_IS = (
    "Every score above is told which mentions have an antecedent. The resolver decides that for itself, from these "
    "heads and from the words."
)
_DIFFERENCE = ("difference", "low", "high")
_SAME = ", which is given the mentions alone too"


def check_comparison(measure: str, baseline: str) -> None:
    require_choice(measure, counted_measures(), "A combination has no measure")
    require_choice(baseline, COMPARED_WITH, "A combination has no baseline")


def difference_title(run: Run, measure: str, baseline: str) -> str:
    best = f"the best head alone ({head_view(run, measure).best.label})"
    return f"{title_of(measure)} from {best if baseline == BEST_HEAD else run.in_place_of(baseline)}"


def how_chosen(run: Run, combination: Combination) -> str:
    """What had no sight of the text that is scored, and what may have had."""
    where = held_out_on(run, combination)
    is_fitted = combination.meta.method in FITTED
    if combination.meta.top is None:
        return "The heads were picked by hand." + f" The weights are fitted on {where}." * is_fitted
    if combination.meta.method == "oracle" and not combination.meta.source:
        return "The heads are the best on this very text."
    return f"The heads{' and weights' * is_fitted} are chosen on {where}."


def most_fitted(combinations: Sequence[Combination]) -> Combination:
    """The one that speaks for combinations of the same heads: a real system, if there is one."""
    return max(combinations, key=lambda one: list(METHODS).index(one.meta.method))


def combination_table(
    run: Run, combinations: Sequence[Combination], measure: str = "conll_f1", baseline: str = "rules"
) -> Table:
    """The best head is the one on all books, which has had sight of the answers: a bar that errs on the high side."""
    check_comparison(measure, baseline)
    baseline = run.in_place_of(baseline)
    run = head_view(run, measure, None if baseline == BEST_HEAD else baseline).run
    counts = np.stack([combination.counts for combination in combinations], axis=2).astype(np.float64)
    if combinations[0].is_unaided:
        other = combinations[0].counts_beside(baseline)
        if np.isnan(other).any():
            raise LinklensError(f"This resolver was scored before Linklens had {baseline}. Combine again with --force.")
        against = f"{title_of(measure)} from {baseline}{_SAME}"
    else:
        system = head_view(run, measure).best if baseline == BEST_HEAD else baseline
        other = run.scores.counts_in("all")[:, :, run.index(system)]
        against = difference_title(run, measure, baseline)
    found = differences(run.by_unit(counts), run.by_unit(other), measure).estimate
    rows = [
        {
            "method": METHODS[combination.meta.method],
            "heads": combination.which,
            **{name: combination.score(name) for name in ("link_f1", "conll_f1", measure)},
            **found.at(n).columns("difference"),
        }
        for n, combination in enumerate(combinations)
    ]
    about = f"Difference in {against}. {how_chosen(run, most_fitted(combinations))}"
    return Table(rows, f"{about} {interval_note(rows)} {run.caption}")


def _lead(run: Run, resolver: Combination, other: str, measure: str) -> Estimate:
    """The resolver's, over one of the systems that are scored beside it."""
    own = run.by_unit(resolver.counts[:, :, None])
    return differences(own, run.by_unit(resolver.counts_beside(other)), measure).estimate.at(0)


def _beside(run: Run, resolver: Combination, measure: str) -> dict[str, dict[str, float | None]]:
    """Each other system's scores, and the resolver's lead over it."""
    found = {}
    for name in (one for one in BESIDE if not np.isnan(resolver.counts_beside(one)).any()):
        scores = {one: number(resolver.score_beside(name, one)) for one in counted_measures()}
        found[name] = scores | _lead(run, resolver, name, measure).columns("difference")
    return found


def resolver_table(run: Run, resolver: Combination, measure: str = "conll_f1") -> Table:
    beside = _beside(run, resolver, measure)
    shown = list(dict.fromkeys(("link_f1", "conll_f1", measure)))
    names = {NO_ATTENTION: "resolver with no attention", run.usual_baseline: run.usual_baseline}
    rows: list[dict[str, Any]] = [
        {"method": "resolver", "heads": resolver.which}
        | {name: resolver.score(name) for name in shown}
        | dict.fromkeys(_DIFFERENCE),
        *(
            {"method": title, "heads": ""} | {column: beside[name][column] for column in (*shown, *_DIFFERENCE)}
            for name, title in names.items()
        ),
    ]
    about = f"Each is given the mentions alone. The difference is the resolver's lead in {in_sentence(measure)}"
    return Table(rows, f"{about}. {how_chosen(run, resolver)} {interval_note(rows[1:])} {run.caption}")


def behind_the_resolver(table: Table) -> Table:
    """A `resolver_table` to read, in which a worse row has a minus. Scripts rely on that one's signs."""

    def turned(row: dict[str, Any]) -> dict[str, Any]:
        lead, low, high = (None if row[name] is None else -row[name] for name in _DIFFERENCE)
        return row | {"difference": lead, "low": high, "high": low}

    return Table(list(map(turned, table.rows)), table.source.replace("the resolver's lead in", "from the resolver, in"))


def resolver_finding(run: Run, resolver: Combination, measure: str = "conll_f1") -> str:
    gain = _lead(run, resolver, NO_ATTENTION, measure)
    added = "too few passages to say whether the heads add anything"
    if gain.has_interval:
        verdict = gain.verdict(above="add", below="do harm:", unclear="make no clear difference:")
        added = f"the heads {verdict} {gain.value:+.3f}, {gain.interval_in_words('+.3f')}"
    return (
        f"Given the mentions alone, the resolver reaches {in_sentence(measure)} {resolver.score(measure):.3f}. With no "
        f"attention it has {resolver.score_beside(NO_ATTENTION, measure):.3f} ({added}), and "
        f"{'rules have' if run.language.is_english else 'same-string has'} "
        f"{resolver.score_beside(run.usual_baseline, measure):.3f}."
    )


def combination_report(
    run: Run, combination: Combination, row: dict[str, Any], measure: str, baseline: str
) -> dict[str, Any]:
    """`row` is the combination's own in `combination_table`."""
    against = {"measure": measure, "baseline": run.in_place_of(baseline)} | {name: row[name] for name in _DIFFERENCE}
    meta = combination.meta
    books = np.array(run.books)
    return {
        "method": meta.method,
        "sees_the_answer": meta.method == "oracle",
        "chosen_on": held_out_on(run, combination) if len(meta.fold_heads) > 1 or meta.source else None,
        **{name: number(combination.score(name)) for name in counted_measures()},
        "heads": [str(head) for head in meta.heads],
        "ranked_by": meta.ranked_by if meta.top else None,
        "folds": [
            {"books": sorted(set(books[combination.fold_of == fold].tolist())), "heads": [str(head) for head in heads]}
            for fold, heads in enumerate(meta.fold_heads)
        ],
        "against": against,
        "shared_errors": shared_error_table(run, combination).rows,
    } | ({"beside": _beside(run, combination, measure)} if combination.is_unaided else {})


def error_overlaps(combination: Combination) -> Floats:
    """(heads, heads): of the anaphors that either gets wrong, the share that both do."""
    both = combination.shared_errors
    return ratio(both, both.diagonal() + both.diagonal()[:, None] - both)


def shared_error_table(run: Run, combination: Combination) -> Table:
    """Each pair of heads, the most alike first."""
    both = combination.shared_errors
    overlaps = error_overlaps(combination)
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
    most = rows[0]
    least = rows[-1]
    said = f"{most['head']} and {most['other_head']} share {most['overlap']:.0%} of their errors"
    if len(rows) == 1:
        return f"{said}."
    return f"{said}, the most of any pair; {least['head']} and {least['other_head']} share {least['overlap']:.0%}."


def combination_finding(run: Run, combinations: Sequence[Combination], measure: str = "conll_f1") -> str:
    """Of combinations of the same heads."""
    if combinations[0].is_unaided:
        return resolver_finding(run, combinations[0], measure)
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


def best_alone(run: Run, combination: Combination, measure: str) -> Head:
    """Of heads picked by hand, the best among them. Otherwise the run's best."""
    view = head_view(run, measure)
    return view.best if combination.meta.top else max(combination.meta.heads, key=view.value)


def combination_answer(run: Run, combinations: Sequence[Combination], measure: str = "conll_f1") -> str:
    """Whether the same heads, combined in these ways, do better than the best of them alone."""
    system = most_fitted(combinations)
    meta = system.meta
    head = best_alone(run, system, measure)
    which = f"{'the top' if meta.top else 'these'} {plain.counted(len(meta.heads), 'head')}"
    scores = (
        f"{which} {'reaches' if len(meta.heads) == 1 else 'reach'} {in_sentence(measure)} {system.score(measure):.3f}, "
        f"and {'the best head' if meta.top else 'the best of them'} alone {head_view(run, measure).value(head):.3f}."
    )
    if meta.method == "oracle":
        return f"Only the ceiling is known. With an oracle, {scores}"
    alone = run.scores.counts_in("all")[:, :, run.index(head)]
    own = system.counts[:, :, None].astype(np.float64)
    gain = differences(run.by_unit(own), run.by_unit(alone), measure).estimate.at(0)
    verdict = gain.verdict(above="Yes.", below="No, worse.", unclear="Not clearly.")
    how = "With learned weights" if meta.method in FITTED else "By their strongest link"
    more = _beside_the_scores(run, system, head, measure, is_a_gain=bool(gain.value > 0))
    return f"{verdict if gain.has_interval else 'Too few passages to tell.'} {how}, {scores} {more}".rstrip()


def _beside_the_scores(run: Run, system: Combination, alone: Head, measure: str, *, is_a_gain: bool) -> str:
    """The caveat that changes the answer most, or else the scores in plainer terms."""
    name, does, picks = (
        ("simple rules", "do", "pick") if run.language.is_english else ("string matching", "does", "picks")
    )
    if head_view(run, measure).value(run.usual_baseline) > system.score(measure):
        return plain.sentence(f"{name} {does} better{' than either' * is_a_gain}.")
    if not system.meta.top:
        return "They were picked by hand, which can flatter them."
    if measure == "link_f1":
        return ""
    links = head_view(run, "link_f1")
    together = system.score("link_f1")
    if links.value(run.usual_baseline) >= together:
        return f"But {name} {picks} the right antecedent at least as often."
    return f"They pick {plain.percent(together)} of antecedents right, against {plain.percent(links.value(alone))}."
