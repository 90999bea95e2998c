"""The cache's contents as a table and a sentence."""

from collections.abc import Sequence

from linklens import settings
from linklens.reports.table import Table
from linklens.store.inventory import Holding
from linklens.studies.downloads import in_bytes

WHAT_IS_SPARE = (
    "Spare files belong to no result, saved work or job: unused uploads and links, and what finished jobs left behind."
)


def inventory_rows(holdings: Sequence[Holding]) -> list[dict[str, str | int]]:
    return [
        {
            "folder": one.folder,
            "files": len(one.sizes),
            "bytes": one.bytes,
            "spare_files": len(one.spare),
            "spare_bytes": one.spare_bytes,
            "stopped_bytes": one.stopped_bytes,
        }
        for one in holdings
    ]


def inventory_table(holdings: Sequence[Holding]) -> Table:
    rows = [
        {"holds": one.holds, "files": len(one.sizes), "size": in_bytes(one.bytes), "spare": in_bytes(one.spare_bytes)}
        for one in holdings
    ]
    return Table(rows, str(settings.cache_dir()))


def inventory_finding(holdings: Sequence[Holding], *, freed: bool = False) -> str:
    total = sum(one.bytes for one in holdings)
    spare = sum(one.spare_bytes for one in holdings)
    stopped = sum(one.stopped_bytes for one in holdings)
    kept = f" {in_bytes(stopped)} is kept for stopped jobs to resume from." if stopped else ""
    if freed:
        return f"Freed {in_bytes(spare)}; {in_bytes(total - spare)} is left.{kept}"
    return f"Your results take {in_bytes(total)}, of which {in_bytes(spare)} is spare.{kept}"
