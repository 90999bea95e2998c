"""What the cache holds, and which of it belongs to no run and no saved work."""

import errno
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from linklens import settings
from linklens.errors import DamagedFileError, LinklensError
from linklens.files import unwritable
from linklens.store.locks import is_in_use
from linklens.store.patching import PatchMapShelf
from linklens.store.runs import SCORES_FILE, SCORES_LAYOUT, Run
from linklens.store.uploads import DRAFT_FILE, drafted_inputs, reference_to
from linklens.store.work import list_work

_KINDS = {
    "runs": "Scores, and later results on a run",
    "links": "Links",
    "patching": "Patching results",
    "citations": "Citation results",
    "citation-heads": "Heads as citation rankers",
    "tasks": "Your labelled citation sets, with their results",
    "work": "The list of your texts and papers",
    "uploads": "Uploaded and typed text",
    "parts": "Steps of long jobs, to resume from",
    "jobs": "The dashboard's jobs",
    "hashes": "Checksums of model folders",
}
_NOT_THE_FILES_FAULT = (errno.EACCES, errno.EPERM, errno.EIO)
_WORKING = ("parts", "jobs", "hashes")


@dataclass(frozen=True)
class Holding:
    folder: str
    holds: str
    sizes: dict[Path, int]
    spare: list[Path]  # those that belong to nothing

    @property
    def bytes(self) -> int:
        return sum(self.sizes.values())

    @property
    def spare_bytes(self) -> int:
        return sum(self.sizes[path] for path in self.spare)


def _sound_runs() -> Iterator[Run]:
    """Each is read whole. One from a newer version stops everything, since nobody here knows what it needs."""
    for root in settings.result_roots():
        for path in root.glob(f"runs/*/{SCORES_FILE}"):
            try:
                meta, arrays, lacks = SCORES_LAYOUT.read(path)
                run = Run(path.parent, meta, lacks)
                run.checked_scores(arrays)
            except DamagedFileError as error:
                if isinstance(error.__cause__, OSError) and error.__cause__.errno in _NOT_THE_FILES_FAULT:
                    raise
                continue
            yield run


def _needs() -> dict[str, Callable[[Path], bool]]:
    """For each folder, whether one of its files is needed."""
    runs = list(_sound_runs())
    drafted = drafted_inputs()
    keys = {run.key for run in runs}
    corpora = {run.corpus for run in runs}
    linked = {(run.link_store.key, input_key) for run in runs for input_key in run.input_keys}
    referred = {reference for work in list_work() for reference in work.uploads}

    patched = {whole.meta.pairs for whole in PatchMapShelf().all()}

    def links(path: Path) -> bool:
        input_key = path.name.partition(".")[0]
        return input_key in drafted or (path.parent.name, input_key) in linked

    return {
        "runs": lambda path: path.parent.name in keys,
        "links": links,
        "uploads": lambda path: (
            path.name == DRAFT_FILE or str(path) in corpora | patched or reference_to(path) in referred
        ),
        **dict.fromkeys(_WORKING, lambda _: False),
    }


def take_inventory() -> list[Holding]:
    needs = _needs()
    holdings = []
    for folder, holds in _KINDS.items():
        sizes: dict[Path, int] = {}
        for path in (settings.cache_dir() / folder).rglob("*"):
            with suppress(OSError):  # a job may be replacing it
                sizes |= {path: path.stat().st_size} if path.is_file() else {}
        is_needed = needs.get(folder, lambda _: True)
        spare = [path for path in sizes if path.suffix == ".part" or not is_needed(path)]
        holdings.append(Holding(folder, holds, sizes, spare))
    return holdings


def free_spare() -> list[Holding]:
    """Returns the inventory as it was."""
    if settings.cache_dir() == settings.shipped_dir() or is_in_use():
        why = "a job is running in it" if is_in_use() else "it is the shipped one"
        raise LinklensError(f"Nothing was freed from {settings.cache_dir()}, because {why}.")
    holdings = take_inventory()
    for path in (path for holding in holdings for path in holding.spare):
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise unwritable(path, error) from error
        with suppress(OSError):
            path.parent.rmdir()
    return holdings
