"""Commands started from a page. Each runs in a child process and reports through files, so it outlives a reload."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from linklens import progress, settings
from linklens.files import write_atomically
from linklens.keys import digest

_KEPT_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Job:
    folder: Path

    def _read(self, name: str) -> Any:
        with suppress(OSError, ValueError):
            return json.loads((self.folder / f"{name}.json").read_bytes())
        return None

    def record(self, name: str, value: object) -> None:
        write_atomically(self.folder / f"{name}.json", json.dumps(value).encode())

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def about(self) -> dict[str, Any]:
        return self._read("job") or {}

    @property
    def result(self) -> Any:
        return self._read("result")

    @property
    def step(self) -> progress.Step | None:
        reported = self._read("progress")
        return reported and progress.Step(**reported)

    def _process(self) -> psutil.Process | None:
        with suppress(psutil.Error, KeyError):
            process = psutil.Process(self.about["pid"])
            # The number may have passed to another process since.
            if process.status() != psutil.STATUS_ZOMBIE and abs(process.create_time() - self.about["started"]) < 2:
                return process
        return None

    @property
    def state(self) -> str:
        """running, done, cancelled or failed."""
        alive = self._process() is not None  # asked first: a job writes its ending and then exits
        return self._read("ended") or ("running" if alive else "failed")

    def messages(self, kind: str) -> list[str]:
        """The command's lines that start with `warning:` or `error:`."""
        with suppress(OSError):
            return re.findall(rf"(?m)^{kind}: (.*)$", (self.folder / "log.txt").read_text("utf-8", "replace"))
        return []

    @property
    def error(self) -> str:
        stopped = (
            "The job stopped without a message, as happens when memory runs out. Finished work is kept; "
            f"try a smaller model or bfloat16. Its log is {self.folder / 'log.txt'}."
        )
        return " ".join(self.messages("error")) or stopped

    def cancel(self) -> None:
        if process := self._process():
            with suppress(psutil.Error):
                process.kill()  # every write is atomic, so nothing finished is lost
            self.record("ended", "cancelled")

    def forget(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _jobs_dir() -> Path:
    return settings.cache_dir() / "jobs"


def start(title: str, arguments: Sequence[str], **notes: object) -> Job:
    """Runs `linklens ARGUMENTS`. If that very command is running already, its job is returned.

    `notes` are kept in the job's `about`, for the page that shows its result.
    """
    for job in list_jobs():
        if job.about["arguments"] == list(arguments) and job.state == "running":
            return job
        if job.state != "running" and time.time() - job.about["started"] > _KEPT_SECONDS:
            job.forget()
    job = Job(_jobs_dir() / uuid.uuid4().hex[:12])
    write_atomically(job.folder / "log.txt", b"")
    with (job.folder / "result.json").open("wb") as output, (job.folder / "log.txt").open("wb") as log:
        command = [sys.executable, "-X", "utf8", "-m", "linklens.cli.job", str(job.folder), *arguments]
        child = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=log, start_new_session=True)
    job.record(
        "job", {"title": title, "arguments": list(arguments), "pid": child.pid, "started": child.create_time()} | notes
    )
    with suppress(psutil.Error):  # browsing comes first
        child.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    threading.Thread(target=child.wait, daemon=True).start()
    return job


def find(job_id: str | None) -> Job | None:
    job = Job(_jobs_dir() / job_id) if job_id and re.fullmatch("[0-9a-f]{12}", job_id) else None
    return job if job and job.about else None


def list_jobs() -> list[Job]:
    """Newest first."""
    jobs = [Job(path.parent) for path in _jobs_dir().glob("*/job.json")]
    return sorted((job for job in jobs if job.about), key=lambda job: -job.about["started"])


def save_upload(name: str, data: bytes) -> Path:
    """Where a job can read it. The folder is named after the contents, so the same file gives the same run."""
    safe = re.sub(r"[^\w.-]+", "_", re.split(r"[/\\]", name)[-1]).strip(".")[-100:] or "upload"
    path = settings.cache_dir() / "uploads" / digest(hashlib.sha256(data).hexdigest()) / safe
    if not path.exists():
        write_atomically(path, data)
    return path
