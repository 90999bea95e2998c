"""A user's own labelled sets. Each is a folder under tasks/ with a copy of its three files, and its results."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from linklens import settings
from linklens.citations.task import QRELS, TASK_FILES, read_task, write_task
from linklens.corpora.public.scisumm import Topic
from linklens.errors import LinklensError
from linklens.files import write_atomically
from linklens.keys import digest
from linklens.store.work import WorkShelf

_NAME_FILE = "name.txt"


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
            topics = read_task(Path(folder))
        except LinklensError as error:
            raise LinklensError(str(error).replace(f"{folder}{os.sep}", "")) from error
    return keep_task(topics, topics[0].id + f" and {len(topics) - 1} more" * (len(topics) > 1))


def list_tasks() -> list[Task]:
    """Newest first."""
    named = settings.cache_dir().glob(f"tasks/*/{_NAME_FILE}")
    whole = (path for path in named if path.with_name(QRELS).is_file())
    return [Task(path.parent) for path in sorted(whole, key=lambda path: -path.stat().st_mtime_ns)]
