"""Every head's link F1 in each group of a condition, and the gap between two groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from linklens.arrays import Bools, Floats, Ints
from linklens.coreference.conditions import gaps
from linklens.coreference.metrics import LINK_COUNTS, ratio
from linklens.coreference.statistics import MIN_PASSAGES_TO_TEST, sum_by_unit
from linklens.errors import LinklensError, require_choice
from linklens.head import Head, list_heads
from linklens.intervals import Differences
from linklens.reports.head_view import sliced
from linklens.reports.table import Table
from linklens.store.runs import Run
from linklens.studies.heads.leaders import leaders_on_novels
from linklens.studies.texts import conditions_of

MAX_GROUPS = 50
_BESIDE = {"random": "chance", "nearest": "nearest"}
_LEAST_CONFOUND = 0.05

Where = tuple[str, ...]  # each is FIELD=VALUE or FIELD=VALUE,VALUE


def values_by_field(conditions: Sequence[Mapping[str, str]]) -> dict[str, list[str]]:
    """In the order in which the corpus has them."""
    found: dict[str, dict[str, None]] = {}
    for name, value in (item for one in conditions for item in one.items()):
        found.setdefault(name, {})[value] = None
    return {name: list(values) for name, values in found.items()}


@dataclass(frozen=True, eq=False)
class GroupView:
    run: Run
    field: str
    where: Where
    slice: str
    names: list[str]
    members: Bools  # (groups, passages)
    unfiltered: Bools  # the same, before `where` and the slice

    @cached_property
    def _counts(self) -> tuple[Floats, Floats]:
        """Right links by passage and system, and anaphors by passage. A head always links, so F1 is their ratio."""
        counts = self.run.scores.slice_counts[:, self.run.scores.place_of(self.slice)]
        right = counts[LINK_COUNTS.index("right")]
        anaphors = counts[LINK_COUNTS.index("anaphors"), :, 0]
        return right.astype(np.float64), anaphors.astype(np.float64)

    @cached_property
    def anaphors(self) -> Floats:
        return self.members @ self._counts[1]

    @cached_property
    def scores(self) -> Floats:
        """(groups, systems)."""
        return ratio(self.members @ self._counts[0], self.anaphors[:, None])

    def of(self, system: Head | str) -> dict[str, float]:
        return dict(zip(self.names, self.scores[:, self.run.index(system)].tolist(), strict=True))

    @cached_property
    def gaps(self) -> Differences | None:
        """Only between two groups."""
        return self._gaps(self.run.heads, self.members) if len(self.names) == 2 else None

    def _gaps(self, systems: Sequence[Head | str], members: Bools) -> Differences:
        right, anaphors = self._counts
        units = self.run.units
        by_group = members[:, :, None] * right[:, [self.run.index(one) for one in systems]]
        return gaps(sum_by_unit(by_group, units), sum_by_unit(members * anaphors, units))

    @cached_property
    def is_confounded(self) -> bool:
        """`nearest` reads no word, so a clear gap in it comes from where the candidates stand."""
        scores = self.scores[:, self.run.index("nearest")]
        if np.ptp(scores) < _LEAST_CONFOUND:
            return False
        clear = self._gaps(["nearest"], self.members[[scores.argmax(), scores.argmin()]]).clear
        return clear is not None and bool(clear[0])

    @cached_property
    def broken_pairs(self) -> int:
        """Pairs that span the groups, but of which the filters keep only one side."""
        spanning = self._spanning(self.unfiltered)
        touched = np.isin(spanning, self.run.units[self.members.any(axis=0)])
        return int(touched.sum() - len(self._spanning(self.members)))

    def _spanning(self, members: Bools) -> Ints:
        return np.flatnonzero((sum_by_unit(members.astype(np.float64), self.run.units) > 0).sum(axis=0) > 1)

    def caveats(self) -> list[str]:
        said = []
        if self.is_confounded:
            scores = ", ".join(f"{score:.3f} for {name}" for name, score in self.of("nearest").items())
            said.append(
                f"The groups differ in where the candidates stand, so a gap may not be about {self.field}: "
                f"nearest has {scores}."
            )
        if self.broken_pairs:
            said.append(f"The filters break up {self.broken_pairs:,} pairs, so the groups hold different sentences.")
        return said

    @cached_property
    def ranked_heads(self) -> list[Head]:
        """By how far apart their groups are."""
        spread = np.ptp(self.scores[:, : len(self.run.heads)], axis=0)
        return [self.run.heads[index] for index in np.argsort(-spread, kind="stable")]

    @cached_property
    def leaders(self) -> list[Head]:
        return leaders_on_novels(self.run.model)

    @property
    def title(self) -> str:
        return f"Link F1, {' minus '.join(self.names)}" if self.gaps else f"Link F1 by {self.field}"

    @property
    def source(self) -> str:
        only = [*self.where, *([self.run.slice_in_words(self.slice)] if self.slice != "all" else [])]
        sizes = ", ".join(f"{name} {count:,.0f}" for name, count in zip(self.names, self.anaphors, strict=True))
        scope = f", only {' and '.join(only)}" if only else ""
        nearest = ", ".join(f"{name} {score:.3f}" for name, score in self.of("nearest").items())
        about = f"By {self.field}{scope}; anaphors: {sizes}; link F1 of nearest: {nearest}."
        return " ".join([about, *self.caveats(), self.run.caption])

    def columns_of(self, head: Head) -> dict[str, float | bool | None]:
        if self.gaps is None:
            return {}
        index = self.run.index(head)
        is_clear = None if self.gaps.clear is None else bool(self.gaps.clear[index])
        return self.gaps.estimate.at(index).columns("gap", prefix="gap_") | {"gap_is_clear": is_clear}

    def table(self, heads: Sequence[Head] | None = None, baselines: Sequence[str] = tuple(_BESIDE)) -> Table:
        """The baselines come first. A group's column is named with its field, so it cannot pass for another."""

        def row(label: str, system: Head | str, columns: dict[str, Any]) -> dict[str, Any]:
            return {"head": label} | {f"{self.field} {name}": f1 for name, f1 in self.of(system).items()} | columns

        first = [row(_BESIDE[name], name, dict.fromkeys(self.columns_of(self.run.heads[0]))) for name in baselines]
        rows = [row(head.label, head, self.columns_of(head)) for head in heads or self.ranked_heads]
        return Table(
            [*first, *rows], f"Link F1. Chance is a random link. Intervals resample whole pairs. {self.source}"
        )

    def describe(self, head: Head) -> str:
        scores = ", ".join(f"{score:.3f} for {name}" for name, score in self.of(head).items())
        gap = f", a gap of {self.gaps.estimate.at(self.run.index(head)).in_words('+.3f')}" if self.gaps else ""
        chance = ratio(self.scores[:, self.run.index("random")] @ self.anaphors, self.anaphors.sum())
        return f"{head.label} has link F1 {scores}{gap}; chance is {chance:.2f}."

    def finding(self) -> str:
        return " ".join([*self.caveats(), self._differences()])

    def _differences(self) -> str:
        widest = f"The groups are furthest apart for one head: {self.describe(self.ranked_heads[0])}"
        if self.gaps is None:
            return f"There are {len(self.names)} groups; a gap is tested only between two. {widest}"
        if self.gaps.clear is None:
            return f"With fewer than {MIN_PASSAGES_TO_TEST} pairs or passages in a group, no gap is tested. {widest}"
        between = f"between {self.names[0]} and {self.names[1]}"
        count = int(self.gaps.clear.sum())
        if not count:
            return f"None of the {len(self.run.heads)} heads clearly differs {between}."
        said = f"{count} of the {len(self.run.heads)} heads clearly differ{'s' * (count == 1)} {between}"
        if self.leaders:
            among = [head for head in self.leaders if self.gaps.clear[self.run.index(head)]]
            said += f", among them {list_heads(among) or 'none'} of the {len(self.leaders)} that lead on novels"
        return f"{said}. The widest gap: {self.describe(self.ranked_heads[0])}"

    def report(self) -> dict[str, Any]:
        return {
            "field": self.field,
            "where": list(self.where),
            "groups": self.names,
            "anaphors": dict(zip(self.names, self.anaphors.astype(int).tolist(), strict=True)),
            "chance": self.of("random"),
            "nearest": self.of("nearest"),
            "confounded": self.is_confounded,
            "broken_pairs": self.broken_pairs,
            "finding": self.finding(),
        }

    def pairs(self, head: Head) -> dict[str, tuple[list[int], bool]]:
        """For each pair that spans the groups: its passages, and whether the head is right in only some of them."""
        right, anaphors = self._counts
        share = ratio(right[:, self.run.index(head)], anaphors)
        found: dict[str, list[tuple[int, int]]] = {}
        for group, index in np.argwhere(self.members & (anaphors > 0)).tolist():
            if pair := self.run.meta.passages[index].pair:
                found.setdefault(pair, []).append((group, index))
        spanning = {pair: [index for _, index in ones] for pair, ones in found.items() if len(dict(ones)) > 1}
        return {pair: (indexes, bool(np.ptp(share[indexes]))) for pair, indexes in spanning.items()}


def _parse_where(where: Where, known: Mapping[str, list[str]]) -> dict[str, list[str]]:
    wanted = {}
    for name, _, listed in (one.partition("=") for one in where):
        require_choice(name, known, "--where takes FIELD=VALUE, and there is no condition")
        wanted[name] = list(dict.fromkeys([listed] if listed in known[name] else listed.split(",")))
        for value in wanted[name]:
            require_choice(value, known[name], f"No passage has the {name}")
    return wanted


@lru_cache(maxsize=16)
def group_view(run: Run, field: str, where: Where = (), slice_name: str = "all") -> GroupView:
    """The groups are in the corpus's order, or in that of a `where` on the field itself."""
    run = sliced(run, slice_name)
    conditions = conditions_of(run, [field, *(one.partition("=")[0] for one in where)])
    if not (known := values_by_field(conditions)):
        own = [name for name in run.meta.corpus.own_slices if name.startswith(f"{field}=")]
        advice = f" It is a label of mentions, so use --slice {own[0]}." if own else ""
        raise LinklensError(f'{run.title} cannot be split by {field}: no row of that corpus has "conditions".{advice}')
    require_choice(field, known, "There is no condition")
    wanted = _parse_where(where, known)
    names = wanted.get(field, known[field])
    if len(names) > MAX_GROUPS:
        raise LinklensError(f"The condition {field} has {len(names):,} values; the limit is {MAX_GROUPS}.")
    counted = run.scores.slice_counts[LINK_COUNTS.index("anaphors"), run.scores.place_of(slice_name), :, 0] > 0
    kept = counted & [all(one.get(name) in values for name, values in wanted.items()) for one in conditions]
    members = {name: kept & [one.get(field) == name for one in conditions] for name in names}
    members = {name: found for name, found in members.items() if found.any()}
    if not members:
        raise LinklensError(f"No passage with a {field} and an anaphor is left to score.")
    unfiltered = np.array([[one.get(field) == name for one in conditions] for name in members])
    return GroupView(run, field, where, slice_name, list(members), np.array(list(members.values())), unfiltered)
