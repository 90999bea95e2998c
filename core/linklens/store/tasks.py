"""A user's own labelled sets. Each is a folder under tasks/ with a copy of its three files, and its results."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from linklens import settings
from linklens.citations.task import QRELS, TASK_FILES, read_labels, read_task, task_files, write_task
from linklens.corpora.public.scisumm import Topic
from linklens.errors import LinklensError
from linklens.files import Stamp, stamp, write_atomically
from linklens.keys import digest
from linklens.store.work import WorkShelf

_NAME_FILE = "name.txt"
_LEFT_OUT_FILE = "left-out.txt"
_UNNAMED = "Your upload"  # what release 0.2.0 called every uploaded set


def data_key(topics: Sequence[Topic]) -> str:
    return digest([topic.key for topic in topics])


@dataclass(frozen=True)
class Task:
    folder: Path

    @property
    def id(self) -> str:
        """Also that of its piece of work."""
        return self.folder.name

    @property
    def name(self) -> str:
        work = WorkShelf().find(self.id)
        return work.state.get("name", self.first_name) if work else self.first_name

    @property
    def first_name(self) -> str:
        name = (self.folder / _NAME_FILE).read_bytes().decode(errors="replace")
        if name == _UNNAMED:
            with suppress(LinklensError):
                return _after_its_papers(self.topics())
        return name

    @property
    def left_out(self) -> list[str]:
        """The citances that had no target when it was given, and so are not in this copy."""
        path = self.folder / _LEFT_OUT_FILE
        return path.read_bytes().decode(errors="replace").split() if path.is_file() else []

    def keep_left_out(self, citances: Sequence[str]) -> None:
        if list(citances) != self.left_out:
            write_atomically(self.folder / _LEFT_OUT_FILE, "\n".join(citances).encode(errors="replace"))

    def topics(self) -> list[Topic]:
        return _topics_in(self.folder, tuple(stamp(path) for path in task_files(self.folder) if path.is_file()))


@lru_cache(maxsize=8)
def _topics_in(folder: Path, _stamps: tuple[Stamp, ...]) -> list[Topic]:
    return read_task(folder)


def _after_its_papers(topics: Sequence[Topic]) -> str:
    return topics[0].id + f" and {len(topics) - 1} more" * (len(topics) > 1)


def keep_task(topics: Sequence[Topic], name: str) -> Task:
    """The same labels are the same task, wherever their files lie."""
    ids = [(topic.set, [citance.id for citance in topic.citances]) for topic in topics]
    folder = settings.cache_dir() / "tasks" / digest(data_key(topics), ids)
    if not (folder / _NAME_FILE).is_file():
        write_task(topics, folder)
        write_atomically(folder / _NAME_FILE, name.encode(errors="replace"))
    return Task(folder)


def keep_uploaded_task(files: Mapping[str, bytes]) -> Task:
    """A browser may have saved qrels.txt as "qrels (1).txt"."""
    with TemporaryDirectory() as folder:
        for wanted in TASK_FILES:
            given = [data for name, data in files.items() if name.lower().startswith(Path(wanted).stem)]
            if len(given) != 1:
                raise LinklensError(
                    f"Choose {', '.join(TASK_FILES)} together. {'More than one' if given else 'None'} is {wanted}."
                )
            Path(folder, wanted).write_bytes(given[0])
        try:
            topics, unlabelled = read_labels(Path(folder))
        except LinklensError as error:
            raise LinklensError(str(error).replace(f"{folder}{os.sep}", "")) from error
    task = keep_task(topics, _after_its_papers(topics))
    task.keep_left_out(unlabelled)
    return task


def list_tasks() -> list[Task]:
    """Newest first."""
    named = settings.cache_dir().glob(f"tasks/*/{_NAME_FILE}")
    whole = (path for path in named if path.with_name(QRELS).is_file())
    return [Task(path.parent) for path in sorted(whole, key=lambda path: -path.stat().st_mtime_ns)]
