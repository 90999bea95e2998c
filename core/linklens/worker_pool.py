"""The server's workers. A job goes to the idle one, or else to a new one, so it never queues behind a long job.

A worker reads jobs' folders from its standard input, and answers each with `FREE`. It leaves once that input is
closed and its job is over. So it outlives its server by one job at most, and is never given a job while it leaves.
"""

import json
import os
import subprocess
import sys
import threading
import time
import uuid
from contextlib import suppress

import psutil

from linklens import settings
from linklens.store.jobs import JobFolder

FREE = b"free\n"
# A warm worker's job may well be over in this time, which is far less than a new worker needs to load a model.
_PATIENCE_SECONDS = 2
_EXIT_SECONDS = 10
_DEFAULT_ENVIRONMENT = {
    "HF_HUB_VERBOSITY": "error",
    # Torch's threads would spin while they wait for each other, which beside a long job makes a short one crawl.
    "OMP_WAIT_POLICY": "PASSIVE",
}

_changed = threading.Condition()
_workers: set["_Worker"] = set()  # those that may be given another job


class _Worker:
    def __init__(self, first: JobFolder, idle_seconds: float) -> None:
        self.name = uuid.uuid4().hex
        self.environment = dict(os.environ)
        self.job: JobFolder | None = None
        self.is_warm = False
        self._given_at = 0.0
        self._idle_seconds = idle_seconds
        self._timer: threading.Timer | None = None
        command = [sys.executable, "-X", "utf8", "-m", "linklens.worker", self.name]
        with first.log.open("ab") as log:
            self.process = psutil.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=_DEFAULT_ENVIRONMENT | self.environment,
                start_new_session=True,
            )
        with suppress(psutil.Error):  # browsing comes first
            self.process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
        self.listener = threading.Thread(target=self._listen, daemon=True)
        self.listener.start()

    def take(self, job: JobFolder) -> None:
        job.record_worker(self.process.pid, self.name)
        self.job = job
        self._given_at = time.monotonic()
        self._stop_timer()
        with suppress(OSError):  # it has just died, which the job's state shows
            self.process.stdin.write(json.dumps(str(job.folder)).encode() + b"\n")
            self.process.stdin.flush()

    def may_soon_be_free(self) -> bool:
        has_just_begun = time.monotonic() - self._given_at < _PATIENCE_SECONDS
        return self.job is not None and ((self.is_warm and has_just_begun) or self.job.state != "running")

    def dismiss(self) -> None:
        """It finishes its job first."""
        _workers.discard(self)
        self._stop_timer()
        with suppress(OSError):
            self.process.stdin.close()

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _listen(self) -> None:
        with self.process.stdout as said:
            for line in said:
                if line.endswith(FREE):
                    self._rest()
        with _changed:
            self.dismiss()
            _changed.notify_all()
        self.process.wait()

    def _rest(self) -> None:
        """Only one worker is idle, so only one model stays in memory."""
        with _changed:
            if self not in _workers:
                return
            if other := _idle():
                other.dismiss()
            self.job = None
            self.is_warm = True
            self._timer = threading.Timer(self._idle_seconds, self._expire)
            self._timer.daemon = True
            self._timer.start()
            _changed.notify_all()

    def _expire(self) -> None:
        with _changed:
            if self.job is None:
                self.dismiss()


def _idle() -> _Worker | None:
    return next((worker for worker in _workers if worker.job is None), None)


def hand_over(job: JobFolder) -> None:
    idle_seconds = settings.idle_seconds()
    with _changed:
        for stale in [one for one in _workers if one.environment != dict(os.environ)]:
            stale.dismiss()
        _changed.wait_for(lambda: _idle() or not any(one.may_soon_be_free() for one in _workers), _PATIENCE_SECONDS)
        worker = _idle() or _Worker(job, idle_seconds)
        _workers.add(worker)
        worker.take(job)


def shut_down() -> None:
    """Ends this process's workers now, with any job that they are on."""
    with _changed:
        workers = list(_workers)
        for worker in workers:
            worker.dismiss()
            with suppress(psutil.Error):
                worker.process.kill()
    for worker in workers:
        worker.listener.join(_EXIT_SECONDS)
