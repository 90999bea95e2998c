"""One measure of a run's heads against its baselines, and which heads may be called winners."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any

import numpy as np

from linklens.arrays import Bools, Floats, Ints
from linklens.coreference.baselines import BASELINES
from linklens.coreference.head_scores import CORRELATIONS
from linklens.coreference.measures import MEASURES, is_correlation, score
from linklens.coreference.metrics import COUNTS
from linklens.coreference.own_slices import is_own_slice
from linklens.coreference.slices import SLICES
from linklens.coreference.statistics import MIN_PASSAGES_TO_TEST, differences, held_out_best
from linklens.errors import LinklensError, require_choice
from linklens.head import Head
from linklens.intervals import Differences, number
from linklens.reports.kinds import string_matcher_note
from linklens.reports.language import why_not_offered
from linklens.reports.table import Table, in_sentence, title_of
from linklens.store.runs import Run
from linklens.studies.heads.slicing import with_baseline, with_slice

ANAPHORS = COUNTS.index("anaphors")
NO_INTERVAL = f"There is no interval, since fewer than {MIN_PASSAGES_TO_TEST} passages have anaphors to resample."
_INTERVAL = "The 95% interval is of the difference, from resampling passages."
_LEADERS = 3
_LISTED = 5


def interval_note(rows: Sequence[dict[str, Any]]) -> str:
    """What a table's low and high are, or why they are empty."""
    return _INTERVAL if any(row["low"] is not None for row in rows) else NO_INTERVAL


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

    def label_of(self, head: Head) -> str:
        return f"{head.label} · {title_of(self.measure)} {self.value(head):.3f}"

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
        counts = self.run.by_unit(self.counts)
        return differences(
            counts[:, :, : len(self.run.heads)], counts[:, :, self.run.index(self.baseline)], self.measure
        )

    @cached_property
    def held_out(self) -> float | None:
        books = self.run.books
        if is_correlation(self.measure) or len(set(books)) < 2:
            return None
        return held_out_best(self.counts[:, :, : len(self.run.heads)], books, self.measure)[0]

    @property
    def title(self) -> str:
        title = title_of(self.measure) + (f" minus {self.baseline}" if self.baseline else "")
        return title if self.slice == "all" else f"{title}: {self.run.slice_in_words(self.slice)}"

    @property
    def source(self) -> str:
        return f"{self.title}; {self.run.caption}"

    @property
    def strongest_baseline(self) -> str:
        return max(self.run.baselines, key=self.value)

    @cached_property
    def bars(self) -> list["HeadView"]:
        """What a winner must clear: the strongest baseline by link F1, and the strongest by this measure.

        CoNLL F1 alone would not do, since a head that always makes the same mistake still clusters well.
        """
        measures = [name for name in dict.fromkeys(["link_f1", self.measure]) if not is_correlation(name)]
        plain = [_remembered_view(self.run, name, None, self.slice) for name in measures]
        return [_remembered_view(self.run, view.measure, view.strongest_baseline, self.slice) for view in plain]

    @property
    def beats(self) -> Bools | None:
        """The heads that clearly beat this view's baseline. None if that cannot be told."""
        return self.differences.clear if self.differences else None

    @cached_property
    def winners(self) -> Bools | None:
        """None where the passages are too few to tell."""
        cleared = [bar.beats for bar in self.bars if bar.beats is not None]
        return np.all(cleared, axis=0) if cleared else None

    @property
    def winning(self) -> str:
        """What a winner does, for a legend."""
        clauses = []
        for baseline, bars in groupby(self.bars, key=lambda bar: bar.baseline):
            clauses.append(f"{baseline} {' and '.join(f'by {in_sentence(bar.measure)}' for bar in bars)}")
        return f"clearly beats {' and '.join(clauses)}"

    def finding(self) -> str:
        if not self.anaphors:
            return "No anaphor of this run is in this slice, so nothing is scored."
        leaders = [self.run.heads[index] for index in self.ranking[:_LEADERS]]
        return f"{self._verdict()} {self._leader()} {string_matcher_note(self.run, leaders)}".strip()

    def _verdict(self) -> str:
        heads = f"the {len(self.run.heads)} heads"
        where = "" if self.slice == "all" else f" on the {self.anaphors:,} anaphors of this slice"
        if self.winners is None:
            return f"The passages are too few to say whether any of {heads} is above chance{where}."
        bars = " and by ".join(
            f"{in_sentence(bar.measure)} ({bar.baseline}, {bar.value(bar.strongest_baseline):.3f})" for bar in self.bars
        )
        if count := int(self.winners.sum()):
            return f"{count} of {heads} clearly beat{'s' * (count == 1)} the strongest baseline{where}, by {bars}."
        chance = _remembered_view(self.run, "link_f1", "random", self.slice)
        if not np.any(chance.beats):
            return (
                f"No head is above chance{where}: none of {heads} clearly beats random links "
                f"(link F1 {chance.value('random'):.3f})."
            )
        return f"None of {heads} clearly beats the strongest baseline{where}, by {bars}."

    def _leader(self) -> str:
        said = f"{self.best.label} leads with {in_sentence(self.measure)} {self.value(self.best):.3f}"
        if self.held_out is not None:
            said += f" ({self.held_out:.3f} when the head is chosen on other books)"
        if self.baseline is None:
            return f"{said}."
        median = f"{np.median(self.head_values):.3f} for the median head"
        return f"{said}, against {self.value(self.baseline):.3f} for the {self.baseline} baseline and {median}."

    @cached_property
    def table(self) -> Table:
        """Best first."""
        totals = self.counts.sum(axis=1)
        beside = {name: score(totals, name) for name in (("conll_f1", "link_f1") if self.slice == "all" else ())}
        columns: dict[str, list[Any]] = {
            name: [number(value) for value in values.tolist()]
            for name, values in ({self.measure: self.values} | beside).items()
        }
        unknown = [None] * len(self.run.heads)
        if found := self.differences:
            for name, values in zip(("difference", "low", "high"), found.estimate, strict=True):
                columns[name] = [number(value) for value in values.tolist()]
            columns["beats_baseline"] = unknown if self.beats is None else self.beats.tolist()
        columns["winner"] = unknown if self.winners is None else self.winners.tolist()
        rows = [
            {"head": self.run.heads[n].label} | {name: values[n] for name, values in columns.items()}
            for n in self.ranking
        ]
        about = f"{interval_note(rows)} " if found else ""
        return Table(rows, f"{self.title}. {about}A winner {self.winning}. {self.run.caption}")

    def report(self) -> dict[str, Any]:
        described = {"measure": self.measure, "baseline": self.baseline, "slice": self.slice, "anaphors": self.anaphors}
        winners = None if self.winners is None else [str(self.run.heads[n]) for n in self.ranking if self.winners[n]]
        found = {"finding": self.finding(), "winners": winners, "best": str(self.best), "held_out": self.held_out}
        return described | found | {"heads": self.table.rows}

    def leader_table(self) -> Table:
        """The best few heads, and the baselines under them."""
        baselines = self.baseline_table().rows[:-1]
        columns = [name for name in dict.fromkeys([self.measure, "link_f1"]) if name in self.table.rows[0]]
        rows = [{"head": row["head"]} | {name: row[name] for name in columns} for row in self.table.rows[:_LISTED]]
        rows += [{"head": row["system"]} | {name: row.get(name) for name in columns} for row in baselines]
        return Table(rows, self.source)

    def baseline_table(self) -> Table:
        totals = self.counts.sum(axis=1)
        names = [*dict.fromkeys(["conll_f1", "link_f1", self.measure])] if self.slice == "all" else ["link_f1"]
        scores = {name: score(totals, name) for name in names if not is_correlation(name)}
        rows = [
            {"system": name} | {measure: float(values[self.run.index(name)]) for measure, values in scores.items()}
            for name in dict.fromkeys([*self.run.baselines, *filter(None, [self.baseline])])
        ]
        median = {"system": "median head"} | {m: float(np.median(v[: len(self.run.heads)])) for m, v in scores.items()}
        return Table([*rows, median], self.source)


def usual_baseline_on(run: Run, slice_name: str) -> str:
    """The rules, unless they do worse than chance, as on hard cases and on Winogender: then every head would be red."""
    links = head_view(run, "link_f1", None, slice_name)
    return links.strongest_baseline if links.value(run.usual_baseline) < links.value("random") else run.usual_baseline


def check_view(measure: str = "conll_f1", baseline: str | None = "rules", slice_name: str = "all") -> None:
    require_choice(measure, MEASURES, "There is no measure")
    require_choice(baseline or "rules", BASELINES, "There is no baseline")
    if not is_own_slice(slice_name):
        require_choice(slice_name, [*SLICES, "LABEL=VALUE"], "There is no slice")


def sliced(run: Run, slice_name: str) -> Run:
    """The run with scores for this slice."""
    if slice_name in SLICES and slice_name not in run.every_slice:
        raise LinklensError(f"The slice {slice_name} cannot be worked out here. {why_not_offered(run.language)}")
    require_choice(slice_name, run.every_slice, f"{run.title} has no slice")
    return with_slice(run, slice_name)


def head_view(run: Run, measure: str = "conll_f1", baseline: str | None = "rules", slice_name: str = "all") -> HeadView:
    """A slice is scored by link F1 whatever is asked for, and a correlation has no baseline.

    Outside English, `rules` stands for same-string.
    """
    check_view(measure, baseline, slice_name)
    run = sliced(run, slice_name)
    measure = measure if slice_name == "all" else "link_f1"
    baseline = None if is_correlation(measure) or baseline is None else run.in_place_of(baseline)
    run = with_baseline(run, baseline)
    if measure not in run.measures:
        raise LinklensError(run.gaps)
    return _remembered_view(run, measure, baseline, slice_name)


_remembered_view = lru_cache(maxsize=64)(HeadView)
