"""A user's own labelled sets. Each is a folder under tasks/ with a copy of its three files, and its results."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from linklens import settings
from linklens.citations.task import QRELS, read_task, write_task
from linklens.corpora.scisumm import Topic
from linklens.files import unwritable, write_atomically
from linklens.keys import digest

_NAME_FILE = "name.txt"


def data_key(topics: Sequence[Topic]) -> str:
    return digest([topic.key for topic in topics])


@dataclass(frozen=True)
class Task:
    folder: Path

    @property
    def name(self) -> str:
        return (self.folder / _NAME_FILE).read_bytes().decode(errors="replace")

    def topics(self) -> list[Topic]:
        return read_task(self.folder)


def keep_task(topics: Sequence[Topic], name: str) -> Task:
    """The same labels are the same task, wherever their files lie."""
    ids = [(topic.set, [citance.id for citance in topic.citances]) for topic in topics]
    folder = settings.cache_dir() / "tasks" / digest(data_key(topics), ids)
    if not (folder / _NAME_FILE).is_file():
        write_task(topics, folder)
        write_atomically(folder / _NAME_FILE, name.encode(errors="replace"))
    return Task(folder)


def list_tasks() -> list[Task]:
    """Newest first."""
    named = settings.cache_dir().glob(f"tasks/*/{_NAME_FILE}")
    whole = (path for path in named if path.with_name(QRELS).is_file())
    return [Task(path.parent) for path in sorted(whole, key=lambda path: -path.stat().st_mtime_ns)]


def delete_task(task: Task) -> None:
    try:
        shutil.rmtree(task.folder)
    except OSError as error:
        raise unwritable(task.folder, error) from error
