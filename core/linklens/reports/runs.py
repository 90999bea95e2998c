"""The list of stored runs."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from linklens import settings
from linklens.corpora.load import BUILT_IN, HAS_COPIES
from linklens.reports.language import language_warning
from linklens.reports.table import Table
from linklens.store.runs import Run, list_runs
from linklens.studies.heads.scanning import CANNOT_READ

_USUAL_CORPUS = "bookcoref-predicted"


def local_time(moment: str) -> str:
    """A stored time to the minute, in this machine's zone."""
    with suppress(ValueError):
        return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"
    return moment


def run_facts(run: Run) -> tuple[list[str], str]:
    """What every page says of its run, and a caution if its labels are not people's."""
    facts = [run.title, f"{len(run.ids)} passages kept, {len(run.meta.dropped)} dropped", f"{run.anaphors:,} anaphors"]
    if run.meta.corpus.language or run.corpus in BUILT_IN:
        facts.insert(1, run.language.name)
    if run.corpus not in BUILT_IN:
        facts.append(f"scanned {local_time(run.meta.provenance.created)}")
    return ([*facts, run.labels], "") if run.meta.corpus.labels in ("gold", "user") else (facts, run.labels)


def doubts_about(run: Run) -> list[str]:
    """Those that come before any of its results."""
    doubts = [note for note in run.meta.notes if note.startswith((CANNOT_READ, HAS_COPIES))]
    return list(filter(None, [language_warning(run), *doubts]))


def run_table(runs: Sequence[Run]) -> Table:
    rows = [
        {
            "id": run.key,
            "model": run.model.name,
            "revision": run.model.revision[:12],
            "revision_name": run.meta.model.revision_name or "",
            "corpus": run.corpus,
            "passages": len(run.ids),
            "dtype": run.options.dtype,
            "shard": run.options.shard or "",
            "made": run.meta.provenance.created[:10],
            "shipped": run.shipped,
        }
        for run in runs
    ]
    return Table(rows)


def runs_to_open() -> list[Run]:
    """Of runs on a built-in corpus the largest comes first. A user's file may have been edited, so there the newest.

    Of checkpoints, the latest in training does.
    """
    newest_first = sorted(list_runs(), key=lambda run: run.meta.provenance.created, reverse=True)
    return sorted(
        newest_first,
        key=lambda run: (
            run.model.name != settings.DEFAULT_MODEL,
            run.corpus != _USUAL_CORPUS,
            -len(run.heads),
            run.has_conditions,
            -len(run.ids) if run.corpus in BUILT_IN else 0,
            -run.training,
        ),
    )
