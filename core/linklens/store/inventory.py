"""What the cache holds, and which of it belongs to no result, saved work or job."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from linklens import settings
from linklens.errors import LinklensError, log
from linklens.files import unwritable
from linklens.store.locks import changing_work, is_in_use, unfinished_steps
from linklens.store.records import Records, UnreadableRecordError
from linklens.store.uploads import DRAFT_FILE, TYPED_CORPUS_FILE, TYPED_PAIR_FILE, reference_to

_KINDS = {
    "runs": "Scores, and later results on a run",
    "links": "Links",
    "patching": "Patching results",
    "citations": "Citation results",
    "citation-heads": "Heads as citation rankers",
    "tasks": "Your labelled citation sets, with their results",
    "work": "The names and histories of your saved work",
    "uploads": "Uploaded and typed text",
    "papers": "Cited papers as they were read, for the next draft",
    "parts": "Steps of long jobs, to resume from",
    "unfinished": "Lists of the steps that stopped jobs had finished",
    "jobs": "The dashboard's jobs",
    "hashes": "Checksums of model folders",
}
# Earlier releases kept some typed labels in an address alone, which no record names.
_TYPED_LABELS = (DRAFT_FILE, TYPED_CORPUS_FILE, TYPED_PAIR_FILE)
_RESUMED_FROM = ("links", "parts")


@dataclass(frozen=True)
class Holding:
    folder: str
    holds: str
    sizes: dict[Path, int]
    spare: list[Path]  # those that belong to nothing
    stopped: list[Path]  # those that only a stopped job needs

    @property
    def bytes(self) -> int:
        return sum(self.sizes.values())

    @property
    def spare_bytes(self) -> int:
        return sum(self.sizes[path] for path in self.spare)

    @property
    def stopped_bytes(self) -> int:
        return sum(self.sizes[path] for path in self.stopped)


def _needs(records: Records) -> dict[str, Callable[[Path], bool]]:
    """For each folder that can hold spare files, whether one of its files is needed."""
    runs = {run.key for run in records.runs}
    links = records.needed_links()
    uploads = records.needed_uploads()
    jobs = {job.id for job in records.unsettled_jobs()}
    return {
        "runs": lambda path: path.parent.name in runs,
        "links": lambda path: links.include(path.parent.name, path.name.partition(".")[0]),
        "uploads": lambda path: path.name in _TYPED_LABELS or reference_to(path) in uploads,
        "jobs": lambda path: path.parent.name in jobs or not path.with_name("job.json").exists(),  # just starting
        **dict.fromkeys(("papers", "parts", "unfinished", "hashes"), lambda _: False),
    }


def _sizes(folder: str) -> dict[Path, int]:
    sizes: dict[Path, int] = {}
    for path in (settings.cache_dir() / folder).rglob("*"):
        with suppress(OSError):  # a job may be replacing it
            sizes |= {path: path.stat().st_size} if path.is_file() else {}
    return sizes


def _holdings(records: Records, stopped_too: bool) -> list[Holding]:
    needs = _needs(records)
    steps = unfinished_steps()
    # A job may also rest on steps that it found, and those of release 0.2.0 kept no journal.
    can_resume = any(job.state != "done" and job.step for job in records.jobs)
    holdings = []
    for folder, holds in _KINDS.items():
        sizes = _sizes(folder)
        is_needed = needs.get(folder, lambda _: True)
        unneeded = [path for path in sizes if not is_needed(path) or (path.suffix == ".part" and path.name[0] == ".")]
        kept = {path for path in unneeded if path in steps or (can_resume and folder in _RESUMED_FROM)}
        stopped = set() if stopped_too else kept
        holdings.append(Holding(folder, holds, sizes, [path for path in unneeded if path not in stopped], [*stopped]))
    return holdings


def take_inventory(*, stopped_too: bool = False) -> list[Holding]:
    """With `stopped_too`, what stopped jobs would resume from counts as spare."""
    try:
        return _holdings(Records.read(), stopped_too)
    except UnreadableRecordError as error:
        log.warning(str(error))
        return [Holding(folder, holds, _sizes(folder), [], []) for folder, holds in _KINDS.items()]


def free_spare(*, stopped_too: bool = False) -> list[Holding]:
    """Returns the inventory as it was."""
    refusal = f"Nothing was freed from {settings.cache_dir()}, because"
    if settings.cache_dir().resolve() == settings.shipped_dir().resolve():
        raise LinklensError(f"{refusal} it is the shipped one.")
    with changing_work():
        records = Records.read()
        if is_in_use() or any(job.state == "running" for job in records.jobs):
            raise LinklensError(f"{refusal} a job is running in it.")
        holdings = _holdings(records, stopped_too)
        for path in (path for holding in holdings for path in holding.spare):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise unwritable(path, error) from error
            with suppress(OSError):
                path.parent.rmdir()
    return holdings
