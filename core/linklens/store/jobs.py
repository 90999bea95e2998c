"""A job's folder under jobs/: what was asked for, by which page, how far it is, and what it needs."""

import json
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import psutil

from linklens import progress, settings
from linklens.errors import DamagedFileError, first_line
from linklens.files import write_atomically
from linklens.store.uploads import reference_in

State = Literal["running", "done", "cancelled", "failed"]
_EXIT_SECONDS = 5
# They save it with a piece of work and then forget the job. Other pages read the store.
_PAGES_THAT_TAKE_ANSWERS = ("text", "locate")


@dataclass(frozen=True)
class Label:
    """How a job is shown."""

    title: str
    cost: str = ""  # how large and how long
    page: str = ""  # where it was started, with that page's address
    address: dict[str, str] = field(default_factory=dict)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for one in value.values() if isinstance(value, dict) else value:
            yield from _strings(one)


@dataclass(frozen=True)
class JobFolder:
    folder: Path

    def read(self, name: str) -> Any:
        with suppress(DamagedFileError):
            return self._read_or_fail(name)
        return None

    def _read_or_fail(self, name: str) -> Any:
        path = self.folder / f"{name}.json"
        try:
            return json.loads(path.read_bytes())
        except FileNotFoundError:
            return None
        except (OSError, ValueError) as error:
            raise DamagedFileError(f"{path} is damaged ({first_line(error)}).") from error

    def write(self, name: str, value: object) -> None:
        write_atomically(self.folder / f"{name}.json", json.dumps(value).encode())

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def label(self) -> Label:
        return Label(**(self.read("label") or {"title": "A job"}))

    @property
    def work_id(self) -> str | None:
        """Of the piece of work that it was started from."""
        address = self.label.address
        return address.get("work") or address.get("task")

    def uploads(self) -> set[str]:
        """Those that it names. Raises if that cannot be told."""
        named = _strings([self._read_or_fail("request"), self._read_or_fail("label")])
        return set(filter(None, map(reference_in, named)))

    @property
    def started(self) -> float:
        return float((self.read("job") or {}).get("started", 0))

    @property
    def ended_ago(self) -> float:
        """In seconds, counted from the last time that anything was written to its folder."""
        with suppress(OSError):
            return time.time() - self.folder.stat().st_mtime
        return float("inf")

    @property
    def step(self) -> progress.Step | None:
        reported = self.read("progress")
        return reported and progress.Step(**reported)

    @property
    def log(self) -> Path:
        return self.folder / "log.txt"

    def record_worker(self, pid: int, name: str) -> None:
        """`name` ends the worker's command line."""
        self.write("job", {"pid": pid, "started": time.time(), "worker": name, "folder": str(self.folder)})

    def _process(self) -> psutil.Process | None:
        """The one that it was given to, which goes on to other jobs once this one has ended."""
        with suppress(psutil.Error, OSError, TypeError, KeyError):
            record = self.read("job")
            process = psutil.Process(record["pid"])
            if self._was_given_to(process, record) and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None

    def _was_given_to(self, process: psutil.Process, record: dict[str, Any]) -> bool:
        """Its number may have passed to another process since. That is told by the command, as clocks can be set."""
        command = process.cmdline()
        if not command:  # for a moment, in one that is just starting
            return abs(process.create_time() - self.started) < 2
        if "worker" not in record:  # released versions start a process for each job
            return self.folder.samefile(command[-1])
        # The worker would never tell a copy of the folder that the job has ended.
        return command[-1] == record["worker"] and self.folder.samefile(record["folder"])

    @property
    def state(self) -> State:
        ended: State | None = self.read("ended")
        if ended is None and self._process():
            return "running"
        return ended or self.read("ended") or "failed"  # it may have ended, and its worker left, in between

    @property
    def is_awaited(self) -> bool:
        """It has an answer that its page has yet to take."""
        return self.label.page in _PAGES_THAT_TAKE_ANSWERS and self.read("answer") is not None

    def cancel(self) -> None:
        process = None if self.read("ended") else self._process()
        if process is None:
            return
        with suppress(psutil.Error):
            process.suspend()  # so that it cannot go on to another job between the look and the kill
            if self.read("ended"):
                process.resume()
                return
            process.kill()  # every write is atomic, so nothing finished is lost
            process.wait(_EXIT_SECONDS)
        if not self.read("ended"):
            self.write("ended", "cancelled")

    def forget(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def jobs_dir() -> Path:
    return settings.cache_dir() / "jobs"


def job_folders(wanted: Callable[[JobFolder], bool] = lambda _: True) -> list[JobFolder]:
    """Newest first."""
    found = (JobFolder(path.parent) for path in jobs_dir().glob("*/job.json"))
    return sorted(filter(wanted, found), key=lambda job: -job.started)
