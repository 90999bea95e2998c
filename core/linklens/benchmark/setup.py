"""What is benchmarked, and how a process is measured."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from typing import NamedTuple

from linklens.errors import LinklensError


class Setup(NamedTuple):
    model: str
    corpus: str
    passages: int
    dtype: str
    device: str


class Measure(NamedTuple):
    measure: str
    against: str
    unit: str
    ours: float
    reference: float


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def run_python(arguments: Sequence[str]) -> Cost:
    """A fresh process with an empty cache: its wall time and its peak resident memory."""
    if not hasattr(os, "wait4"):
        raise LinklensError("Measuring a process needs Linux or macOS.")
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        environment = os.environ | {"LINKLENS_CACHE": cache}
        child = subprocess.Popen([sys.executable, *arguments], env=environment, stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - started, status
        output.seek(0)
        printed = output.read()
    if status:
        raise LinklensError(f"A benchmark step failed: {printed[-500:]}")
    return Cost(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024), printed)
