"""The child process of a job: a command that reports its progress and its ending to the job's folder."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from linklens import progress
from linklens.cli import main
from linklens.errors import LinklensError
from linklens.jobs import Job


def _run(job: Job, arguments: Sequence[str]) -> None:
    def report(step: progress.Step) -> None:
        with suppress(LinklensError):
            job.record("progress", vars(step))

    progress.listener.set(report)
    try:
        main(arguments)
    except SystemExit as stop:
        sys.stdout.flush()
        job.record("ended", "failed" if stop.code else "done")


if __name__ == "__main__":
    _run(Job(Path(sys.argv[1])), sys.argv[2:])
