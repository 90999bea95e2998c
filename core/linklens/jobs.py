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
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, get_type_hints

import psutil
from pydantic import TypeAdapter

from linklens import progress, settings
from linklens.errors import LinklensError, log
from linklens.files import write_atomically
from linklens.keys import digest
from linklens.store.locks import at_work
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


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _answer_adapter(request: Request[Any]) -> TypeAdapter[Any]:
    return _adapter(get_type_hints(request.answer)["return"])


def _described(request: Request[Any]) -> dict[str, Any]:
    kind: Any = type(request)
    fields = _adapter(kind).dump_python(request, mode="json")
    return {"study": kind.__module__.rpartition(".")[2], "kind": kind.__name__, "fields": fields}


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
        """None for a folder that this version of Linklens did not write."""
        stored = self._read("request")
        with suppress(TypeError, LookupError, ValueError, ImportError, AttributeError):
            kind = getattr(import_module(f"linklens.studies.{stored['study']}"), stored["kind"])
            return _adapter(kind).validate_python(stored["fields"])
        return None

    def answer(self, request: Request[Answer]) -> Answer:
        """Once it is done. `request` is the job's own, and says what type the answer has."""
        return _answer_adapter(request).validate_python(self._read("answer"))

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
        self._write("request", _described(request))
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
            self._write("answer", _answer_adapter(self.request).dump_python(answer, mode="json"))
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
    return Job(_jobs_dir() / digest(_described(request)))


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
