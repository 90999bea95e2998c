"""The process that does jobs one after another, and keeps its libraries and its last model loaded between them."""

import importlib
import json
import os
import sys
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path

from linklens import kept
from linklens.jobs import Job
from linklens.worker_pool import FREE


def _print_to(path: Path) -> None:
    """Whatever is printed from now on, by compiled libraries too."""
    with path.open("ab") as file:
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
            os.dup2(file.fileno(), stream.fileno())


def main() -> None:
    """An error that Linklens does not expect ends the process, with its traceback in that job's log."""
    kept.is_keeping.set(True)
    to_server = os.dup(sys.stdout.fileno())
    from_server = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    with Path(os.devnull).open("rb") as nothing:  # a library that asks a question is not to wait, or read the next job
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    for line in from_server:
        job = Job(Path(json.loads(line)))
        _print_to(job.log)
        importlib.invalidate_caches()  # spaCy's pipeline may have been installed meanwhile
        if not copy_context().run(job.perform):
            kept.release_all()  # it may have stopped halfway through changing a model, or for lack of memory
        kept.return_spare_gpu_memory()
        _print_to(Path(os.devnull))
        with suppress(OSError):  # the server is gone
            os.write(to_server, FREE)


if __name__ == "__main__":
    main()
