"""Time and memory against their references, side by side. Every figure is a ratio from one run on one machine."""

import os
import platform
from collections.abc import Callable, Iterator
from typing import Any

from linklens.benchmark import (
    arrow_view,
    commands,
    edits,
    growth,
    manuscript,
    pages,
    patching,
    publishing,
    resolving,
    scanning,
)
from linklens.benchmark.setup import Comparison, Setup
from linklens.errors import chosen_names
from linklens.progress import track
from linklens.reports.table import Table
from linklens.version import __version__

__all__ = ["Setup", "run_benchmark"]

PARTS: dict[str, Callable[[Setup], Iterator[Comparison]]] = {
    "scan": scanning.speed,
    "batching": scanning.batching,
    "memory": scanning.memory,
    "scaling": commands.scaling,
    "precision": scanning.precision,
    "patching": patching.speed,
    "paths": patching.paths,
    "resolver": resolving.speed,
    "book": resolving.growth,
    "pages": pages.waits,
    "arrows": arrow_view.clicks,
    "edits": edits.waits,
    "locate": commands.locate,
    "manuscript": manuscript.drafts,
    "publish": publishing.site,
    "growth": growth.measure,
}


def run_benchmark(parts: str | None, setup: Setup) -> Table:
    names = chosen_names(parts, PARTS, "part of the benchmark")
    rows: list[dict[str, Any]] = [
        measure._asdict() | {"ratio": measure.ours / measure.reference}
        for name in track(names, "Benchmark", len(names))
        for measure in PARTS[name](setup)
    ]
    machine = f"{os.cpu_count()} cores, {platform.machine()}"
    return Table(
        rows, f"{setup.model} on {setup.corpus}, {setup.dtype}, {setup.device} ({machine}); Linklens {__version__}"
    )
