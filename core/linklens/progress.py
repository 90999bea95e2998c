"""Progress with time left: a bar in a terminal, lines in a log, or a listener's own display."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")
_SECONDS_BETWEEN_LINES = 10


@dataclass(frozen=True)
class Step:
    task: str
    done: int
    total: int
    seconds_left: float | None

    def __str__(self) -> str:
        left = "" if self.seconds_left is None or self.done == self.total else f", {duration(self.seconds_left)} left"
        return f"{self.task}: {self.done} of {self.total}{left}"


listener: ContextVar[Callable[[Step], None] | None] = ContextVar("listener", default=None)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def track(items: Iterable[T], task: str, total: int) -> Iterator[T]:
    report = listener.get()
    if total == 0:
        yield from items
    elif report is None and sys.stderr.isatty():
        import rich.console
        import rich.progress

        yield from rich.progress.track(items, task, total=total, console=rich.console.Console(stderr=True))
    else:
        report = report or _line_printer()
        started = time.monotonic()
        report(Step(task, 0, total, None))
        for done, item in enumerate(items, start=1):
            yield item
            report(Step(task, done, total, (time.monotonic() - started) / done * (total - done)))


@contextmanager
def working_on(task: str) -> Iterator[None]:
    """For work that has just one step."""
    for _ in track([task], task, 1):
        yield


def _line_printer() -> Callable[[Step], None]:
    last = time.monotonic()

    def report(step: Step) -> None:
        nonlocal last
        if step.done in (0, 1, step.total) or time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            print(step, file=sys.stderr, flush=True)
            last = time.monotonic()

    return report
