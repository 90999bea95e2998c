"""Requests made by a page. Each runs in a child process and reports through files, so it outlives a reload."""

import json
import logging
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import psutil

from linklens import progress, settings
from linklens.errors import LinklensError, log
from linklens.files import write_atomically
from linklens.keys import digest
from linklens.store.locks import at_work
from linklens.studies.catalogue import StoredRequest, adapter
from linklens.studies.requests import Answer, Request

State = Literal["running", "done", "cancelled", "failed"]
_KEPT_SECONDS = 7 * 24 * 3600
_KEPT_WARNINGS = 50
_STARTING = threading.Lock()


@dataclass(frozen=True)
class Label:
    """How a job is shown."""

    title: str
    cost: str = ""  # how large and how long
    page: str = ""  # where it was started, with that page's address
    address: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    folder: Path

    def _read(self, name: str) -> Any:
        with suppress(OSError, ValueError):
            return json.loads((self.folder / f"{name}.json").read_bytes())
        return None

    def _write(self, name: str, value: object) -> None:
        write_atomically(self.folder / f"{name}.json", json.dumps(value).encode())

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def label(self) -> Label:
        return Label(**(self._read("label") or {"title": "A job"}))

    @cached_property
    def request(self) -> Request[Any] | None:
        """None for a request that this version of Linklens does not know."""
        with suppress(LookupError, ValueError):
            return StoredRequest.model_validate(self._read("request")).request()
        return None

    def answer(self, request: Request[Answer]) -> Answer:
        """Once it is done. `request` is the job's own, and says what type the answer has."""
        return adapter(request.answer_type()).validate_python(self._read("answer"))

    @property
    def started(self) -> float:
        return float((self._read("job") or {}).get("started", 0))

    @property
    def ended_ago(self) -> float:
        """In seconds. Nothing is written to a job's folder once it has ended."""
        with suppress(OSError):
            return time.time() - self.folder.stat().st_mtime
        return _KEPT_SECONDS

    @property
    def step(self) -> progress.Step | None:
        reported = self._read("progress")
        return reported and progress.Step(**reported)

    @property
    def warnings(self) -> list[str]:
        """For showing, not for learning the result from."""
        return self._read("warnings") or []

    @property
    def error(self) -> str:
        return self._read("error") or (
            "The job stopped without a message, as happens when memory runs out. Finished work is kept; "
            f"try a smaller model or bfloat16. Its log is {self.folder / 'log.txt'}."
        )

    def _process(self) -> psutil.Process | None:
        with suppress(psutil.Error, TypeError, KeyError):
            process = psutil.Process(self._read("job")["pid"])
            # The number may have passed to another process since.
            if process.status() != psutil.STATUS_ZOMBIE and abs(process.create_time() - self.started) < 2:
                return process
        return None

    @property
    def state(self) -> State:
        alive = self._process() is not None  # asked first: a job writes its ending and then exits
        return self._read("ended") or ("running" if alive else "failed")

    def cancel(self) -> None:
        if process := self._process():
            with suppress(psutil.Error):
                process.kill()  # every write is atomic, so nothing finished is lost
            self._write("ended", "cancelled")

    def forget(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _launch(self, label: Label, request: Request[Any]) -> None:
        self._write("label", vars(label))
        self._write("request", StoredRequest.of(request).model_dump())
        with (self.folder / "log.txt").open("wb") as output:
            command = [sys.executable, "-X", "utf8", "-m", __name__, str(self.folder)]
            child = psutil.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            )
        self._write("job", {"pid": child.pid, "started": child.create_time()})
        with suppress(psutil.Error):  # browsing comes first
            child.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
        threading.Thread(target=child.wait, daemon=True).start()

    def _note(self, name: str, value: object) -> None:
        """A report that cannot be written is no reason to stop."""
        with suppress(LinklensError):
            self._write(name, value)

    def _perform(self) -> None:
        """In the child process."""
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")
        progress.listener.set(lambda step: self._note("progress", vars(step)))
        log.addFilter(self._keep_warning)
        try:
            if self.request is None:
                raise LinklensError("The job's request cannot be read. Start it again.")
            with at_work():
                answer = self.request.answer()
            self._write("answer", adapter(self.request.answer_type()).dump_python(answer, mode="json"))
            self._write("ended", "done")
        except LinklensError as error:
            self._write("error", str(error))
            self._write("ended", "failed")

    def _keep_warning(self, record: logging.LogRecord) -> bool:
        if len(kept := self.warnings) < _KEPT_WARNINGS:
            self._note("warnings", [*kept, record.getMessage()])
        return True


def _jobs_dir() -> Path:
    return settings.cache_dir() / "jobs"


def _every_job() -> list[Job]:
    return sorted((Job(path.parent) for path in _jobs_dir().glob("*/job.json")), key=lambda job: -job.started)


def _job_of(request: Request[Any]) -> Job:
    """A request has one job, so every page and browser finds it, and it cannot run twice at once."""
    return Job(_jobs_dir() / digest(StoredRequest.of(request).model_dump()))


def start(label: Label, request: Request[Any]) -> Job:
    """If that very request is running already, its job is returned."""
    with _STARTING:
        for old in _every_job():
            if old.state != "running" and old.ended_ago > _KEPT_SECONDS:
                old.forget()
        job = _job_of(request)
        if job.state != "running":
            job.forget()
            job._launch(label, request)
        return job


def find(request: Request[Any]) -> Job | None:
    job = _job_of(request)
    return job if job.started else None


def list_jobs() -> list[Job]:
    """Newest first."""
    return [job for job in _every_job() if job.request]


if __name__ == "__main__":
    Job(Path(sys.argv[1]))._perform()
