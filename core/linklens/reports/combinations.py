"""Combinations and ablations as tables and sentences."""

from collections.abc import Sequence

import numpy as np

from linklens.coreference.combination import METHODS
from linklens.coreference.statistics import differences
from linklens.reports.heads import head_view
from linklens.reports.table import Table
from linklens.store.runs import Run
from linklens.studies.ablate import OUTCOMES, Ablation
from linklens.studies.combine import Combination, held_out_on


def combination_table(run: Run, combinations: Sequence[Combination]) -> Table:
    """The difference is in CoNLL F1, from the rules baseline."""
    counts = np.stack([combination.counts for combination in combinations], axis=2).astype(np.float64)
    found = differences(counts, run.scores.counts_in("all")[:, :, run.index("rules")], "conll_f1")
    rows = [
        {
            "method": METHODS[combination.method],
            "heads": f"top {combination.top}"
            if combination.top
            else ", ".join(head.label for head in combination.heads),
            "link_f1": combination.score("link_f1"),
            "conll_f1": combination.score("conll_f1"),
            **{field: float(getattr(found, field)[n]) for field in ("difference", "low", "high")},
        }
        for n, combination in enumerate(combinations)
    ]
    return Table(rows, f"Difference in CoNLL F1 from rules; chosen on {held_out_on(run)}; {run.caption}")


def combination_finding(run: Run, combinations: Sequence[Combination]) -> str:
    """Of combinations of the same heads."""
    view = head_view(run)
    phrases = {
        "max": "by the strongest link",
        "learned": "with learned weights",
        "oracle": "for an oracle that sees the answer",
    }
    by_method = {combination.method: combination.score("conll_f1") for combination in combinations}
    scores = ", ".join(f"{by_method[method]:.3f} {phrase}" for method, phrase in phrases.items() if method in by_method)
    which = f"The top {top} heads" if (top := combinations[0].top) else f"These {len(combinations[0].heads)} heads"
    return f"{which} together reach CoNLL F1 {scores}; the best head alone has {view.value(view.best):.3f}."


def ablation_table(run: Run, ablation: Ablation) -> Table:
    rows = [
        {
            "outcome": OUTCOMES[effect["outcome"]],
            "count": effect["n"],
            "intact": effect["intact"],
            "chosen_change": effect["chosen"]["change"],
            "random_change": effect["random"]["change"],
            "excess": effect["excess"]["change"],
            "low": effect["excess"]["low"],
            "high": effect["excess"]["high"],
        }
        for effect in ablation.effects()
    ]
    return Table(rows, f"{ablation.title}; {run.caption}")
