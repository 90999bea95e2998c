"""Requests made by a page. Each runs in a child process and reports through files, so it outlives a reload."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil

from linklens import progress
from linklens.errors import LinklensError, log
from linklens.keys import digest
from linklens.store.jobs import JobFolder, Label, job_folders, jobs_dir
from linklens.store.locks import at_work
from linklens.store.uploads import find_upload, reference_in
from linklens.studies.catalogue import StoredRequest, adapter
from linklens.studies.requests import Answer, Request

_KEPT_SECONDS = 7 * 24 * 3600
_KEPT_WARNINGS = 50
_STARTING = threading.Lock()


@dataclass(frozen=True)
class Job(JobFolder):
    @cached_property
    def request(self) -> Request[Any] | None:
        """None for a request that this version of Linklens does not know."""
        with suppress(LookupError, ValueError):
            return StoredRequest.model_validate(self.read("request")).request()
        return None

    def answer(self, request: Request[Answer]) -> Answer:
        """Once it is done. `request` is the job's own, and says what type the answer has."""
        return adapter(request.answer_type()).validate_python(self.read("answer"))

    @property
    def inputs(self) -> dict[str, str]:
        """Its piece of work as that was when it started. Release 0.2.0 had this in the address."""
        return self.read("inputs") or self.label.address

    @property
    def warnings(self) -> list[str]:
        """For showing, not for learning the result from."""
        return self.read("warnings") or []

    @property
    def error(self) -> str:
        return self.read("error") or (
            "The job stopped without a message, as happens when memory runs out. Finished work is kept; "
            f"try a smaller model. Its log is {self.folder / 'log.txt'}."
        )

    def resume(self) -> None:
        """The cache, with the uploads that it names, may have been moved since it stopped."""
        stored = self.read("request")
        again = start(self.label, StoredRequest.model_validate(_where_now(stored)).request(), self.read("inputs"))
        if again != self:
            self.forget()

    def _launch(self, label: Label, request: Request[Any], inputs: Mapping[str, str] | None) -> None:
        self.write("label", vars(label))
        self.write("request", StoredRequest.of(request).model_dump())
        if inputs:
            self.write("inputs", dict(inputs))
        with (self.folder / "log.txt").open("wb") as output:
            command = [sys.executable, "-X", "utf8", "-m", __name__, str(self.folder)]
            child = psutil.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            )
        self.write("job", {"pid": child.pid, "started": child.create_time()})
        with suppress(psutil.Error):  # browsing comes first
            child.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
        threading.Thread(target=child.wait, daemon=True).start()

    def _note(self, name: str, value: object) -> None:
        """A report that cannot be written is no reason to stop."""
        with suppress(LinklensError):
            self.write(name, value)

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
            self.write("answer", adapter(self.request.answer_type()).dump_python(answer, mode="json"))
            self.write("ended", "done")
        except LinklensError as error:
            self.write("error", str(error))
            self.write("ended", "failed")

    def _keep_warning(self, record: logging.LogRecord) -> bool:
        if len(kept := self.warnings) < _KEPT_WARNINGS:
            self._note("warnings", [*kept, record.getMessage()])
        return True


def _where_now(stored: Any) -> Any:
    if isinstance(stored, dict):
        return {name: _where_now(value) for name, value in stored.items()}
    if isinstance(stored, list):
        return list(map(_where_now, stored))
    upload = isinstance(stored, str) and find_upload(reference_in(stored))
    return str(upload) if upload else stored


def _holds_nothing(job: JobFolder) -> bool:
    """Neither an answer to take nor steps to resume from."""
    return not job.is_awaited if job.state == "done" else job.state != "running" and job.step is None


def _job_of(request: Request[Any]) -> Job:
    """A request has one job, so every page and browser finds it, and it cannot run twice at once."""
    return Job(jobs_dir() / digest(StoredRequest.of(request).model_dump()))


def start(label: Label, request: Request[Any], inputs: Mapping[str, str] | None = None) -> Job:
    """If that very request is running already, its job is returned."""
    with _STARTING:
        for old in job_folders():
            if old.ended_ago > _KEPT_SECONDS and _holds_nothing(old):
                old.forget()
        job = _job_of(request)
        if job.state != "running":
            job.forget()
            job._launch(label, request, inputs)
        return job


def find(request: Request[Any]) -> Job | None:
    job = _job_of(request)
    return job if job.started else None


def list_jobs() -> list[Job]:
    """Newest first."""
    return [job for job in (Job(one.folder) for one in job_folders()) if job.request]


if __name__ == "__main__":
    Job(Path(sys.argv[1]))._perform()
