"""What a scan will cost, before the weights are downloaded."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import psutil

from linklens import kept
from linklens.coreference.links import KEPT_CANDIDATES
from linklens.corpora.load import BUILT_IN
from linklens.corpora.prepare import describe_dropped
from linklens.errors import log
from linklens.models import resolve
from linklens.progress import duration
from linklens.store.runs import get_run
from linklens.studies.cost_model import Architecture, Workload, cost_of, operations_a_second
from linklens.studies.costs import download_note
from linklens.studies.downloads import in_bytes
from linklens.studies.heads.scanning import Plan, ScanRequest, plan_scan
from linklens.studies.models import check_dtype, open_run_model, size_of
from linklens.studies.requests import Request
from linklens.studies.texts import passages_of

if TYPE_CHECKING:
    from linklens.attention.model import Model

_BYTES_A_MENTION_AND_HEAD = 6 * KEPT_CANDIDATES + 2


@dataclass(frozen=True)
class ScanCost:
    summary: str
    notes: list[str]
    passages: int
    pending: int
    seconds: float
    memory_bytes: int
    free_bytes: int
    disk_bytes: int


@dataclass(frozen=True, kw_only=True)
class EstimateRequest(Request[ScanCost]):
    """For a stored run, the cost of the exact links that it lacks."""

    scan: ScanRequest

    def perform(self) -> ScanCost:
        scan = self.scan
        check_dtype(scan.dtype)
        if scan.run:
            run = get_run(scan.run)
            model = open_run_model(run, device=scan.device)
            return _estimate(Plan(model, passages_of(run, download=True), run.meta.dropped, run.notes, scan.force))
        corpus = scan.load()
        scan.select(corpus)  # complain before any download
        if corpus.name not in BUILT_IN and not corpus.language.is_english:
            log.warning(f"The corpus is read as {corpus.language.name}. If it is not, say which language it is.")
        return _estimate(plan_scan(scan, resolve(scan.model, scan.revision), corpus))


def _estimate(plan: Plan) -> ScanCost:
    model = plan.model
    pending = plan.pending()
    size = size_of(model)
    work = Workload.of([len(model.aligner.encode(passage).ids) for passage in pending])
    device, free = _device_and_free_bytes(model)
    cost = cost_of(Architecture.of(size, *model.shape), work, model.dtype, operations_a_second(device, model.dtype))
    disk = sum(len(passage.mentions) for passage in pending) * math.prod(model.shape) * _BYTES_A_MENTION_AND_HEAD
    summary = (
        f"{len(pending)} of {len(plan.passages)} passages to scan ({work.tokens:,} tokens) with "
        f"{size.parameters / 1e6:,.0f}M parameters on {model.device} in {model.dtype}: "
        f"roughly {duration(cost.seconds)}, {in_bytes(cost.memory_bytes)} of memory ({in_bytes(free)} is free) and "
        f"{in_bytes(disk)} of disk."
    )
    return ScanCost(
        summary=f"{summary} {download_note(model.ref, size)}" if pending else summary,
        notes=[*plan.notes, *describe_dropped(plan.dropped)],
        passages=len(plan.passages),
        pending=len(pending),
        seconds=cost.seconds,
        memory_bytes=cost.memory_bytes,
        free_bytes=free,
        disk_bytes=disk,
    )


def _device_and_free_bytes(model: "Model") -> tuple[str, int]:
    """Of a model that is spread over several cards, the first."""
    import torch

    kept.release_all()  # or the last job's model would count against the scan that replaces it
    device = model.device.replace("spread", "cuda" if torch.cuda.is_available() else "cpu")
    free = torch.cuda.mem_get_info(device)[0] if device.startswith("cuda") else psutil.virtual_memory().available
    return device, int(free)
