"""What is benchmarked, and how a process is measured."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import psutil

from linklens.corpora.passage import Mention, Passage
from linklens.errors import LinklensError

_SAMPLING_SECONDS = 0.005


class Setup(NamedTuple):
    model: str
    corpus: str
    passages: int
    dtype: str
    device: str
    repeats: int


class Comparison(NamedTuple):
    measure: str
    against: str
    unit: str
    ours: float
    reference: float


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def joined(passages: Sequence[Passage], is_enough: Callable[[Passage], bool]) -> Passage:
    """The passages end to end, over and over, until there is enough."""
    whole = Passage("joined", "", (), "joined")
    supply = cycle(passages)
    while not is_enough(whole):
        one = next(supply)
        offset = len(whole.text)
        moved = (Mention(start + offset, end + offset, entity) for start, end, entity in one.mentions)
        whole = replace(whole, text=f"{whole.text}{one.text}\n", mentions=(*whole.mentions, *moved))
    return whole


def run_python(arguments: Sequence[str], cache: Path | None = None) -> Cost:
    """A fresh process, by default with an empty cache: its wall time and its peak resident memory.

    Memory is sampled, because the peak that the system reports for a child starts at its parent's.
    """
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        peak = 0
        environment = os.environ | {"LINKLENS_CACHE": str(cache or empty)}
        child = psutil.Popen([sys.executable, *arguments], env=environment, stdout=output, stderr=output)
        while child.poll() is None:
            time.sleep(_SAMPLING_SECONDS)
            with suppress(psutil.Error):
                peak = max(peak, child.memory_info().rss)
        seconds = time.perf_counter() - started
        output.seek(0)
        printed = output.read()
    if child.returncode:
        raise LinklensError(f"A benchmark step failed: {printed[-500:]}")
    return Cost(seconds, peak / 1e6, printed)
