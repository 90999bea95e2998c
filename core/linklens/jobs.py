"""Requests made by a page. Each runs in a worker process and reports through files, so it outlives a reload."""

import logging
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from linklens import progress, worker_pool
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


class _Abandoned(BaseException):
    """The job's folder was removed or moved, so nobody can see its result or cancel it."""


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
            f"try a smaller model. Its log is {self.log}."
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
        try:
            worker_pool.hand_over(self)
        except LinklensError:
            self.forget()
            raise

    def _note(self, name: str, value: object) -> None:
        """A report that cannot be written is no reason to stop."""
        with suppress(LinklensError):
            self.write(name, value)

    def perform(self) -> bool:
        """In the worker. True if it went well."""
        log.addFilter(self._keep_warning)
        try:
            self._answer()
            self.write("ended", "done")
            return True
        except LinklensError as error:
            self.write("error", str(error))
            self.write("ended", "failed")
        except _Abandoned:
            pass
        finally:
            log.removeFilter(self._keep_warning)
        return False

    def _answer(self) -> None:
        started = self.started

        def require_folder() -> None:
            if not started or self.started != started:
                raise _Abandoned

        def report(step: progress.Step) -> None:
            require_folder()
            self._note("progress", vars(step))

        progress.listener.set(report)
        try:
            if self.request is None:
                raise LinklensError("The job's request cannot be read. Start it again.")
            with at_work():
                answer = self.request.answer()
        finally:
            require_folder()
        self.write("answer", adapter(self.request.answer_type()).dump_python(answer, mode="json"))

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


def list_jobs(wanted: Callable[[JobFolder], bool] = lambda _: True) -> list[Job]:
    """Newest first. Only the requests of those that are `wanted` are read."""
    return [job for job in (Job(one.folder) for one in job_folders(wanted)) if job.request]
