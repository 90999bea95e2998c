"""A run's heads against its baselines."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from linklens.arrays import Floats, Ints
from linklens.coreference.baselines import BASELINES, baseline_links
from linklens.coreference.head_scores import CORRELATIONS, HABITS, WEIGHT_BINS
from linklens.coreference.links import Head
from linklens.coreference.measures import MEASURES, counted_measures, is_correlation, score
from linklens.coreference.metrics import COUNTS, link_counts, ratio
from linklens.coreference.slices import SLICES
from linklens.coreference.statistics import Differences, differences, held_out_best
from linklens.corpora.passage import Passage
from linklens.errors import LinklensError, require_choice
from linklens.reports.table import Table, number, title_of
from linklens.store.runs import Run

ANAPHORS = COUNTS.index("anaphors")
_HABIT_LABELS = {
    "nearest": "Picks the nearest mention",
    "same_string": "Picks the same string",
    "first_mention": "Picks the entity's first mention",
    "mention_share": "Attention on mentions",
}


@dataclass(frozen=True)
class HeadView:
    """One measure of every head, on one slice, beside one baseline or none."""

    run: Run
    measure: str
    baseline: str | None
    slice: str

    @cached_property
    def counts(self) -> Floats:
        return self.run.scores.counts_in(self.slice)

    @property
    def anaphors(self) -> int:
        return int(self.counts[ANAPHORS, :, 0].sum())

    @cached_property
    def values(self) -> Floats:
        """For the heads and then, unless it is a correlation, the baselines."""
        if is_correlation(self.measure):
            return self.run.scores.correlations[CORRELATIONS.index(self.measure)]
        return score(self.counts.sum(axis=1), self.measure)

    @property
    def head_values(self) -> Floats:
        return self.values[: len(self.run.heads)]

    def value(self, system: Head | str) -> float:
        return float(self.values[self.run.index(system)])

    @cached_property
    def ranking(self) -> Ints:
        return np.argsort(-self.head_values, kind="stable")

    @property
    def best(self) -> Head:
        return self.run.heads[self.ranking[0]]

    @cached_property
    def differences(self) -> Differences | None:
        if self.baseline is None:
            return None
        heads = self.counts[:, :, : len(self.run.heads)]
        return differences(heads, self.counts[:, :, self.run.index(self.baseline)], self.measure)

    @cached_property
    def held_out(self) -> float | None:
        books = self.run.books
        if is_correlation(self.measure) or len(set(books)) < 2:
            return None
        return held_out_best(self.counts[:, :, : len(self.run.heads)], books, self.measure)[0]

    @property
    def title(self) -> str:
        title = title_of(self.measure) + (f" minus {self.baseline}" if self.baseline else "")
        return title if self.slice == "all" else f"{title}: {SLICES[self.slice].lower()}"

    @property
    def source(self) -> str:
        return f"{self.title}; {self.run.caption}"

    def finding(self) -> str:
        if not self.anaphors:
            return "No anaphor of this run is in this slice."
        where = "" if self.slice == "all" else f"On the {self.anaphors:,} anaphors of this slice, "
        said = f"{where}{self.best.label} leads with {title_of(self.measure)} {self.value(self.best):.3f}"
        if self.held_out is not None:
            said += f" ({self.held_out:.3f} when the head is chosen on other books)"
        if self.baseline is None or self.differences is None:
            return said + "."
        said += f", against {self.value(self.baseline):.3f} for the {self.baseline} baseline"
        if not self.differences.tested:
            return f"{said}; the passages are too few to say which heads really beat it."
        beating = int(self.differences.beats.sum())
        return f"{said}; {beating or 'none'} of the {len(self.run.heads)} heads beat it by more than chance."

    @cached_property
    def table(self) -> Table:
        """Best first."""
        totals = self.counts.sum(axis=1)
        beside = {name: score(totals, name) for name in (("conll_f1", "link_f1") if self.slice == "all" else ())}
        columns: dict[str, list[Any]] = {
            name: [number(value) for value in values.tolist()]
            for name, values in ({self.measure: self.values} | beside).items()
        }
        if found := self.differences:
            columns |= {"difference": found.difference.tolist(), "low": found.low.tolist(), "high": found.high.tolist()}
            columns["beats_baseline"] = found.beats.tolist() if found.tested else [None] * len(found.beats)
        rows = [
            {"head": self.run.heads[n].label} | {name: values[n] for name, values in columns.items()}
            for n in self.ranking
        ]
        return Table(rows, self.source)

    def report(self) -> dict[str, Any]:
        described = {"measure": self.measure, "baseline": self.baseline, "slice": self.slice, "anaphors": self.anaphors}
        return described | {"best": str(self.best), "held_out": self.held_out, "heads": self.table.rows}

    def baseline_table(self) -> Table:
        totals = self.counts.sum(axis=1)
        names = [*dict.fromkeys(["conll_f1", "link_f1", self.measure])] if self.slice == "all" else ["link_f1"]
        scores = {name: score(totals, name) for name in names if not is_correlation(name)}
        rows = [
            {"system": name} | {measure: float(values[self.run.index(name)]) for measure, values in scores.items()}
            for name in self.run.baselines
        ]
        median = {"system": "median head"} | {m: float(np.median(v[: len(self.run.heads)])) for m, v in scores.items()}
        return Table([*rows, median], self.source)


def check_view(measure: str = "conll_f1", baseline: str | None = "rules", slice_name: str = "all") -> None:
    require_choice(measure, MEASURES, "There is no measure")
    require_choice(baseline or "rules", BASELINES, "There is no baseline")
    require_choice(slice_name, SLICES, "There is no slice")


def head_view(run: Run, measure: str = "conll_f1", baseline: str | None = "rules", slice_name: str = "all") -> HeadView:
    """A slice is scored by link F1 whatever is asked for, and a correlation has no baseline."""
    check_view(measure, baseline, slice_name)
    measure = measure if slice_name == "all" else "link_f1"
    baseline = None if is_correlation(measure) else baseline
    if measure not in run.measures or slice_name not in run.slices or baseline not in (None, *run.baselines):
        raise LinklensError(run.gaps)
    return _remembered_view(run, measure, baseline, slice_name)


_remembered_view = lru_cache(maxsize=64)(HeadView)


def _baseline_report(totals: Floats, passages: int) -> dict[str, Any]:
    """`totals` is (COUNTS, baselines)."""
    scores = {
        name: {m: number(float(score(totals[:, n], m))) for m in counted_measures()} for n, name in enumerate(BASELINES)
    }
    return {"passages": passages, "anaphors": int(totals[ANAPHORS, 0]), "baselines": scores}


def baseline_report(passages: Sequence[Passage]) -> dict[str, Any]:
    return _baseline_report(np.sum([link_counts(p, baseline_links(p)) for p in passages], axis=0), len(passages))


def all_heads_table(run: Run) -> Table:
    values = {measure: head_view(run, measure).values.tolist() for measure in run.measures}
    rows = [head._asdict() | {m: number(values[m][n]) for m in values} for n, head in enumerate(run.heads)]
    return Table(rows, run.caption)


def run_report(run: Run) -> dict[str, Any]:
    totals = run.scores.counts_in("all").sum(axis=1)[:, len(run.heads) :]
    described = run.meta.model_dump(include={"model", "corpus", "options", "provenance", "dropped"}) | {
        "notes": run.notes
    }
    scores = _baseline_report(totals, len(run.ids)) | {"heads": all_heads_table(run).rows}
    return scores | {"run": run.key, "labels": run.labels, "hidden_by_window": run.scores.hidden.tolist(), **described}


def slice_table(run: Run, head: Head, baseline: str = "rules") -> Table:
    """Link F1 on every slice. Each interval stands alone: none is corrected for the number of slices."""
    rows = []
    for name, label in SLICES.items():
        counts = run.scores.slice_counts[:, list(SLICES).index(name), :, [run.index(head), run.index(baseline)]]
        own, other = counts.astype(np.float64)
        if own[ANAPHORS].any():
            found = differences(own[:, :, None], other, "link_f1")
            rows.append(
                {
                    "slice": label,
                    "anaphors": int(own[ANAPHORS].sum()),
                    "link_f1": float(score(own.sum(axis=1), "link_f1")),
                    baseline: float(score(other.sum(axis=1), "link_f1")),
                    **{field: float(getattr(found, field)[0]) for field in ("difference", "low", "high")},
                }
            )
    return Table(rows, f"{head.label}; {run.caption}")


def habit_table(run: Run, head: Head, slice_name: str = "all") -> Table:
    shares = run.scores.habits[:, list(SLICES).index(slice_name)] / max(
        head_view(run, slice_name=slice_name).anaphors, 1
    )
    rows = [
        {
            "habit": _HABIT_LABELS[habit],
            "this_head": float(share[run.index(head)]),
            "median_head": float(np.median(share[: len(run.heads)])),
            "random_link": None if habit == "mention_share" else float(share[run.index("random")]),
        }
        for habit, share in zip(HABITS, shares, strict=True)
        if habit not in run.lacks.get("habit", ())
    ]
    return Table(rows, f"{head.label}, {SLICES[slice_name].lower()}; {run.caption}")


def habit_finding(run: Run, head: Head, slice_name: str = "all") -> str:
    shares = {row["habit"]: row["this_head"] for row in habit_table(run, head, slice_name).rows}
    nearest, same, first, share = (
        shares[_HABIT_LABELS[name]] for name in ("nearest", "same_string", "first_mention", "mention_share")
    )
    return (
        f"{head.label} picks the nearest mention {nearest:.0%} of the time, the same string {same:.0%} and the "
        f"entity's first mention {first:.0%}, and gives {share:.0%} of its attention to earlier mentions."
    )


def calibration_table(run: Run, head: Head, slice_name: str = "all") -> Table:
    right, made = run.scores.calibration[:, list(SLICES).index(slice_name), run.index(head)]
    rows = [
        {"weight": WEIGHT_BINS[n], "links": int(made[n]), "accuracy": float(ratio(right, made)[n])}
        for n in np.flatnonzero(made)
    ]
    return Table(rows, f"{head.label}, {SLICES[slice_name].lower()}; {run.caption}")


def profile(run: Run, head: Head, slice_name: str = "all") -> dict[str, Table]:
    slice_name = head_view(run, slice_name=slice_name).slice
    return {
        "slices": slice_table(run, head),
        "habits": habit_table(run, head, slice_name),
        "accuracy_by_weight": calibration_table(run, head, slice_name),
    }
