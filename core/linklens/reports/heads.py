"""A whole run as JSON, and one head's profile."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from linklens.arrays import Floats
from linklens.coreference.baselines import BASELINES, baseline_links
from linklens.coreference.head_scores import HABITS, WEIGHT_BINS
from linklens.coreference.measures import counted_measures, score
from linklens.coreference.metrics import link_counts, ratio
from linklens.coreference.statistics import differences
from linklens.corpora.passage import Passage
from linklens.errors import log
from linklens.head import Head
from linklens.intervals import number
from linklens.reports.head_view import ANAPHORS, head_view, interval_note
from linklens.reports.kinds import kind_profile
from linklens.reports.language import language_warning
from linklens.reports.table import Table
from linklens.store.runs import Run
from linklens.studies.heads.kinds import stored_kinds

_HABIT_LABELS = {
    "nearest": "Picks the nearest mention",
    "same_string": "Picks the same string",
    "first_mention": "Picks the entity's first mention",
    "mention_share": "Attention on mentions",
}


def _baseline_report(totals: Floats, passages: int) -> dict[str, Any]:
    """`totals` is (COUNTS, baselines), and NaN for one that a run lacks."""
    scores = {
        name: {m: number(float(score(totals[:, n], m))) for m in counted_measures()}
        for n, name in enumerate(BASELINES)
        if not np.isnan(totals[ANAPHORS, n])
    }
    return {"passages": passages, "anaphors": int(totals[ANAPHORS, 0]), "baselines": scores}


def baseline_report(passages: Sequence[Passage]) -> dict[str, Any]:
    return _baseline_report(np.sum([link_counts(p, baseline_links(p)) for p in passages], axis=0), len(passages))


def mention_records(passage: Passage) -> list[dict[str, Any]]:
    """With `labels` where the passage has any."""
    labels = ({"labels": list(passage.labels.get(one[:2], ()))} if passage.labels else {} for one in passage.mentions)
    return [mention._asdict() | own for mention, own in zip(passage.mentions, labels, strict=True)]


def all_heads_table(run: Run) -> Table:
    values = {measure: head_view(run, measure).values.tolist() for measure in run.measures}
    rows = [head._asdict() | {m: number(values[m][n]) for m in values} for n, head in enumerate(run.heads)]
    return Table(rows, run.caption)


def run_report(run: Run) -> dict[str, Any]:
    totals = run.scores.counts_in("all").sum(axis=1)[:, len(run.heads) :]
    described = run.meta.model_dump(include={"model", "corpus", "options", "provenance", "dropped"}) | {
        "notes": run.notes,
        "language": run.language.code,
        "slices": run.filled_slices,
    }
    scores = _baseline_report(totals, len(run.ids)) | {"heads": all_heads_table(run).rows}
    return scores | {"run": run.key, "labels": run.labels, "hidden_by_window": run.scores.hidden.tolist(), **described}


def slice_table(run: Run, head: Head, baseline: str = "rules") -> Table:
    """Link F1 on every slice. Each interval stands alone: none is corrected for the number of slices."""
    rows = []
    baseline = run.in_place_of(baseline)
    for name in run.slices:
        counts = run.scores.slice_counts[:, run.scores.place_of(name), :, [run.index(head), run.index(baseline)]]
        own, other = (run.by_unit(one) for one in counts.astype(np.float64))
        if own[ANAPHORS].any():
            found = differences(own[:, :, None], other, "link_f1")
            rows.append(
                {
                    "slice": run.slice_title(name),
                    "anaphors": int(own[ANAPHORS].sum()),
                    "link_f1": float(score(own.sum(axis=1), "link_f1")),
                    baseline: float(score(other.sum(axis=1), "link_f1")),
                    **found.estimate.at(0).columns("difference"),
                }
            )
    return Table(rows, f"Link F1 of {head.label} and of {baseline} by slice. {interval_note(rows)} {run.caption}")


def habit_table(run: Run, head: Head, slice_name: str = "all") -> Table:
    view = head_view(run, slice_name=slice_name)
    shares = view.run.scores.habits[:, view.run.scores.place_of(slice_name)] / max(view.anaphors, 1)
    rows = [
        {
            "habit": _HABIT_LABELS[habit],
            "this_head": float(share[run.index(head)]),
            "median_head": float(np.median(share[: len(run.heads)])),
            "random_link": None if habit == "mention_share" else float(share[run.index("random")]),
        }
        for habit, share in zip(HABITS, shares, strict=True)
        if not np.isnan(share[0])
    ]
    return Table(rows, f"{head.label}, {run.slice_in_words(slice_name)}; {run.caption}")


def habit_finding(run: Run, head: Head, slice_name: str = "all") -> str:
    shares = {row["habit"]: row["this_head"] for row in habit_table(run, head, slice_name).rows}
    nearest, same, first = (shares[_HABIT_LABELS[name]] for name in ("nearest", "same_string", "first_mention"))
    share = shares.get(_HABIT_LABELS["mention_share"])
    attention = "" if share is None else f", and gives {share:.0%} of its attention to earlier mentions"
    return (
        f"{head.label} picks the nearest mention {nearest:.0%} of the time, the same string {same:.0%} and the "
        f"entity's first mention {first:.0%}{attention}."
    )


UNKNOWN_BY_WEIGHT = "Accuracy by weight is not known for this slice: it needs the exact weights of every link."


def calibration_table(run: Run, head: Head, slice_name: str = "all") -> Table:
    right, made = run.scores.calibration[:, run.scores.place_of(slice_name), run.index(head)]
    rows = [
        {"weight": WEIGHT_BINS[n], "links": int(made[n]), "accuracy": float(ratio(right, made)[n])}
        for n in np.flatnonzero(made)
    ]
    return Table(rows, f"{head.label}, {run.slice_in_words(slice_name)}; {run.caption}")


def profile(run: Run, head: Head, slice_name: str = "all") -> dict[str, Table]:
    run = head_view(run, slice_name=slice_name).run
    if warning := language_warning(run):
        log.warning(warning)
    return {
        "slices": slice_table(run, head),
        "habits": habit_table(run, head, slice_name),
        "accuracy_by_weight": calibration_table(run, head, slice_name),
    } | ({"kinds": kind_profile(run, kinds, head)} if (kinds := stored_kinds(run)) else {})
