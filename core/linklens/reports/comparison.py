"""Models side by side, on the same passages."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from linklens.coreference.baselines import BASELINES
from linklens.coreference.measures import counted_measures
from linklens.coreference.statistics import differences
from linklens.errors import LinklensError, require_choice
from linklens.reports import plain
from linklens.reports.checkpoints import BestHead, are_checkpoints, over_training, training_answer, training_finding
from linklens.reports.head_view import HeadView, head_view, interval_note
from linklens.reports.table import Table, in_sentence, title_of
from linklens.store.runs import Run
from linklens.studies.heads.combination import stored_combinations

PAPER_NOTE = (
    "The paper ran Qwen2.5-1.5B-Instruct on BookCoref's gold labels. Its figures are as printed, and where the "
    "model or the labels differ from this run's they are a guide, not a like-for-like comparison."
)
# As printed in the paper: (link F1, CoNLL F1).
_PRINTED = {"Rules baseline": (0.71, 0.55), "Best head": (None, 0.77), "Oracle of five (upper bound)": (0.95, 0.88)}


def same_passages(first: Run, second: Run) -> bool:
    return first.passage_keys == second.passage_keys


def are_one_model_on_two_corpora(runs: Sequence[Run]) -> bool:
    return len(runs) == len({run.corpus for run in runs}) == 2 and _lineage(runs[0]) == _lineage(runs[1])


def _lineage(run: Run) -> tuple[str, str]:
    return run.model.name, run.model.lineage


def check_measure(measure: str) -> None:
    require_choice(measure, counted_measures(), "Models are not compared by")


def require_comparable(runs: Sequence[Run]) -> None:
    if len(runs) < 2:
        raise LinklensError("A comparison needs two or more runs.")
    for run in runs[1:]:
        if not same_passages(runs[0], run):
            raise LinklensError(
                f"{runs[0].title} ({len(runs[0].ids)} passages) and {run.title} "
                f"({len(run.ids)}) were not scored on the same passages, so they cannot be compared. "
                "A model with a short context cuts them differently."
            )


def run_names(runs: Sequence[Run]) -> list[str]:
    """Short, but telling checkpoints and precisions of one model apart."""
    names = [run.model_title for run in runs]
    return [
        f"{name} ({run.model.revision[:10]}, {run.options.dtype})" if names.count(name) > 1 else name
        for name, run in zip(names, runs, strict=True)
    ]


def relative_depth(run: Run, layer: int) -> float:
    return layer / max(run.shape[0] - 1, 1)


def comparison_table(runs: Sequence[Run], measure: str = "conll_f1", slice_name: str = "all") -> Table:
    """Each model's best head. The difference is from the first model's, paired by passage."""
    check_measure(measure)
    require_comparable(runs)
    views = [head_view(run, measure, slice_name=slice_name) for run in runs]
    measure = views[0].measure
    best = runs[0].by_unit(np.stack([view.counts[:, :, view.ranking[0]] for view in views], axis=2))
    found = differences(best, best[:, :, 0], measure).estimate
    from_first = [found.at(n).columns("difference") for n in range(len(runs))]
    from_first[0] = dict.fromkeys(from_first[0])
    rows = [
        {
            "model": name,
            **({"step": view.run.step} if are_checkpoints(runs) else {}),
            "heads": len(view.run.heads),
            "best_head": view.best.label,
            "depth": relative_depth(view.run, view.best.layer),
            measure: view.value(view.best),
            "held_out": view.held_out,
            **from_first[n],
            **_beside_the_best(view),
        }
        for n, (name, view) in enumerate(zip(run_names(runs), views, strict=True))
    ]
    about = plain.on_slice(
        slice_name, f"each model's best head by {in_sentence(measure)}, and its difference from the first model's."
    )
    return Table(rows, f"{about} {interval_note(rows)} {' | '.join(run.caption for run in runs)}")


def _beside_the_best(view: HeadView) -> dict[str, Any]:
    best = BestHead.of(view)
    return {name: view.value(name) if name in view.run.baselines else None for name in BASELINES} | {
        "induction": best.induction,
        "string_matcher": best.is_string_matcher,
        "only_strings": best.only_matches_strings,
    }


def comparison_finding(runs: Sequence[Run], measure: str = "conll_f1", slice_name: str = "all") -> str:
    view = head_view(runs[0], measure, slice_name=slice_name)
    if not view.anaphors:
        return view.finding()
    if are_checkpoints(runs):
        return training_finding(over_training(runs, measure, slice_name))
    measure = view.measure
    rows = sorted(comparison_table(runs, measure, slice_name).rows, key=lambda row: -row[measure])
    listed = "; ".join(f"{row[measure]:.3f} in {row['model']}, at {row['depth']:.0%} of its depth" for row in rows)
    matching = [row["model"] for row in rows if row["string_matcher"]]
    strings = f" In {plain.listed(matching)} it is a string matcher." * bool(matching)
    return plain.on_slice(
        slice_name, f"on the same passages, the best head's {title_of(measure)} is {listed}.{strings}"
    )


def comparison_answer(runs: Sequence[Run], measure: str = "conll_f1", slice_name: str = "all") -> str:
    """Whether every model has a head that beats the baselines, and how far apart their best heads are."""
    views = [head_view(run, measure, slice_name=slice_name) for run in runs]
    if not views[0].anaphors:
        return views[0].finding()
    if are_checkpoints(runs):
        return training_answer(over_training(runs, measure, slice_name))
    named = sorted(zip(views, run_names(runs), strict=True), key=lambda pair: pair[0].value(pair[0].best))
    worst, best = (f"{view.value(view.best):.2f} in {name}" for view, name in (named[0], named[-1]))
    spread = f"the best head's {in_sentence(views[0].measure)} runs from {worst} to {best}."
    if views[0].winners is None:
        return f"Too few passages to tell. {plain.on_slice(slice_name, spread)}"
    having = sum(bool(np.any(view.winners)) for view in views)
    total = plain.counted(len(runs), "model")
    which = {0: f"No. None of these {total}", len(runs): f"Yes. Each of these {total}"}.get(
        having, f"Not all. {plain.sentence(plain.count(having))} of these {total}"
    )
    has = "have" if 1 < having < len(runs) else "has"
    return f"{which} {has} a head that clearly beats every baseline. {plain.on_slice(slice_name, spread)}"


def paper_table(run: Run) -> Table:
    oracles = [one for one in stored_combinations(run) if (one.meta.method, one.which) == ("oracle", "top 5")]
    oracle = (oracles[0].score("link_f1"), oracles[0].score("conll_f1")) if oracles else (None, None)
    links = head_view(run, "link_f1")
    clusters = head_view(run)
    ours = [(links.value(system), clusters.value(system)) for system in ("rules", clusters.best)]
    rows = [
        {
            "system": name,
            "link_f1": here[0],
            "conll_f1": here[1],
            "paper's link F1": there[0],
            "paper's CoNLL F1": there[1],
        }
        for (name, there), here in zip(_PRINTED.items(), [*ours, oracle], strict=True)
    ]
    return Table(rows, f"{PAPER_NOTE} {run.caption}")
