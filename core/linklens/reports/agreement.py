"""Whether the same heads of one model lead on two corpora, or in two languages."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from linklens.errors import LinklensError
from linklens.head import Head
from linklens.models import short_name
from linklens.reports import plain
from linklens.reports.head_view import HeadView, head_view
from linklens.reports.kinds import string_matchers
from linklens.reports.table import Table
from linklens.store.runs import Run
from linklens.studies.heads.kinds import stored_kinds

LEADERS = 10
_BY_CHANCE = 0.05


def question(first: Run, second: Run) -> str:
    is_one_language = first.language.code == second.language.code
    return f"Do the same heads lead {'on another corpus' if is_one_language else 'in another language'}?"


@dataclass(frozen=True)
class Agreement:
    here: HeadView
    there: HeadView

    @classmethod
    def of(cls, first: Run, second: Run, measure: str = "conll_f1", slice_name: str = "all") -> "Agreement":
        if first.model.lineage != second.model.lineage:
            raise LinklensError(
                f"{first.title} and {second.title} are different models, so their heads do not correspond."
            )
        return cls(*(head_view(run, measure, None, slice_name) for run in (first, second)))

    @cached_property
    def leaders(self) -> list[Head]:
        return [self.here.run.heads[index] for index in self.here.ranking[:LEADERS]]

    @cached_property
    def shared(self) -> list[Head]:
        return [head for head in self.leaders if self._rank_there(head) <= LEADERS]

    @cached_property
    def matchers(self) -> list[Head] | None:
        """Among all the heads. None if neither run has its kinds measured."""
        run = next((view.run for view in (self.here, self.there) if stored_kinds(view.run)), None)
        return string_matchers(run, run.heads) if run else None

    @cached_property
    def correlation(self) -> float:
        from scipy.stats import spearmanr

        is_flat = any(np.ptp(view.head_values) == 0 for view in (self.here, self.there))
        return (
            0.0 if is_flat else float(np.nan_to_num(spearmanr(self.here.head_values, self.there.head_values).statistic))
        )

    def _rank_there(self, head: Head) -> int:
        return int(np.flatnonzero(self.there.ranking == self.there.run.index(head))[0]) + 1

    def place(self, view: HeadView) -> str:
        """As in "on litbank", with the language where the two differ in it."""
        is_one_language = self.here.run.language.code == self.there.run.language.code
        return f"on {short_name(view.run.corpus)}" + f" ({view.run.language.name})" * (not is_one_language)

    def _on_strings(self) -> str:
        if self.matchers is None or not self.shared:
            return ""
        count = len(set(self.shared) & set(self.matchers))
        are = "are string matchers" if count > 1 else "is a string matcher"
        return plain.sentence(f"{plain.count(count) if count else 'none'} of those {are}.")

    def _verdict(self) -> str:
        from scipy.stats import hypergeom

        for view in (self.here, self.there):
            above_chance = head_view(view.run, "link_f1", "random", view.slice).beats
            if above_chance is None:
                return "Too few passages to tell."
            if not above_chance.any():
                return f"No head is above chance {self.place(view)}."
        top, shared = len(self.leaders), len(self.shared)
        if hypergeom.sf(shared - 1, len(self.here.run.heads), top, top) > _BY_CHANCE:
            return "Not clearly."
        return "Mostly." if 2 * shared > top else "In part."

    def _overlap(self) -> str:
        top = f"the top {len(self.leaders)}"
        return f"{len(self.shared)} of {top} heads {self.place(self.here)} are also in {top} {self.place(self.there)}"

    def answer(self) -> str:
        said = f"{self._verdict()} {plain.on_slice(self.here.slice, self._overlap())}."
        return plain.as_many_as_fit(said, self._on_strings())

    def finding(self) -> str:
        said = f"{self._overlap()}, and over all heads the two rankings correlate at {self.correlation:.2f}."
        return plain.on_slice(self.here.slice, said)

    def report(self) -> dict[str, Any]:
        shared = [str(head) for head in self.shared]
        return {
            "shared_leaders": shared,
            "spearman": self.correlation,
            "finding": self.finding(),
            "answer": self.answer(),
        }

    def table(self) -> Table:
        rows = [
            {
                "head": head.label,
                "rank_here": rank,
                "score_here": self.here.value(head),
                "rank_there": self._rank_there(head),
                "score_there": self.there.value(head),
                "string_matcher": None if self.matchers is None else head in self.matchers,
            }
            for rank, head in enumerate(self.leaders, start=1)
        ]
        return Table(rows, f"{self.here.title}. Here: {self.here.run.caption} | There: {self.there.run.caption}")
