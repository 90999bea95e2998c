"""The default run's site, written by the command in a fresh process."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from linklens.benchmark.setup import Comparison, Setup, run_python
from linklens.files import files_at

_GOAL_SECONDS = 120
_GOAL_MEGABYTES = 40


def site(_setup: Setup) -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        command = ["-m", "linklens", "publish", "--corpus=bookcoref-predicted", "--citations", f"--output={folder}"]
        seconds = run_python(command).seconds
        size = sum(file.stat().st_size for file in files_at(Path(folder)))
    name = "`publish`, the default run with the citation curves"
    yield Comparison(name, "the goal", "s", seconds, _GOAL_SECONDS)
    yield Comparison(name, "the goal", "MB on disk", size / 1e6, _GOAL_MEGABYTES)
