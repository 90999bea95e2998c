"""Citation results on disk: one file for each ranker and set, under citations/."""

from collections.abc import Iterator
from pathlib import Path

from linklens import settings
from linklens.citations.results import Result
from linklens.errors import DamagedFileError, log
from linklens.files import COMPRESSED, pack, unpack, write_atomically


def stored_results() -> Iterator[Result]:
    """The user's first, newest first, then the shipped ones."""
    for root in settings.result_roots():
        for path in sorted(root.glob("citations/*.npz"), key=lambda path: -path.stat().st_mtime_ns):
            try:
                meta, arrays = unpack(path)
                yield Result(meta, **arrays)
            except DamagedFileError as error:
                log.warning(f"{error} It will be computed again.")


def save_result(result: Result, root: Path | None = None) -> None:
    path = (root or settings.cache_dir()) / "citations" / f"{result.meta['key']}.npz"
    write_atomically(path, pack(result.meta, {"measures": result.measures, "picks": result.picks}, COMPRESSED))
