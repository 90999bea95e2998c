"""The list of stored runs."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from linklens.reports.table import Table
from linklens.store.runs import Run


def local_time(moment: str) -> str:
    """A stored time to the minute, in this machine's zone."""
    with suppress(ValueError):
        return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"
    return moment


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
