"""What a scan will cost, before the weights are downloaded."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

import psutil

from linklens.coreference.links import KEPT_CANDIDATES
from linklens.corpora.load import load_corpus
from linklens.models import resolve
from linklens.progress import duration
from linklens.store.runs import get_run
from linklens.studies.costs import download_note
from linklens.studies.heads.scanning import Plan, ScanRequest, plan_scan
from linklens.studies.models import check_dtype, open_run_model, size_of
from linklens.studies.requests import Request
from linklens.studies.texts import passages_of

if TYPE_CHECKING:
    from linklens.attention.model import Model

# A whole forward pass reaches about this share of a bare matrix product's speed.
_EFFICIENCY = 0.75
_LIBRARY_BYTES = 600e6


@dataclass(frozen=True)
class Estimate:
    summary: str
    notes: list[str]
    passages: int
    pending: int
    seconds: float
    memory_bytes: int
    free_bytes: int
    disk_bytes: int


@dataclass(frozen=True, kw_only=True)
class EstimateRequest(Request[Estimate]):
    """For a stored run, the cost of the exact links that it lacks."""

    scan: ScanRequest

    def perform(self) -> Estimate:
        scan = self.scan
        check_dtype(scan.dtype)
        if scan.run:
            run = get_run(scan.run)
            model = open_run_model(run, device=scan.device)
            return _estimate(Plan(model, passages_of(run, download=True), run.meta.dropped, run.notes, scan.force))
        corpus = load_corpus(scan.corpus)
        scan.select(corpus)  # complain before any download
        return _estimate(plan_scan(scan, resolve(scan.model, scan.revision), corpus))


def _estimate(plan: Plan) -> Estimate:
    import torch

    model = plan.model
    pending = plan.pending()
    lengths = [len(model.aligner.encode(passage).ids) for passage in pending]
    size = size_of(model)
    layers, heads = model.shape
    width = model.config.hidden_size
    parameters = size.parameters
    in_layers = model.skeleton.num_parameters(exclude_embeddings=True)
    operations = sum(2 * in_layers * length + 3 * layers * width * length**2 for length in lengths)
    speed, free = _speed_and_free_memory(model)
    seconds = operations / (speed * _EFFICIENCY)
    numbers_held = parameters + 24 * width * max(lengths, default=0)
    memory = numbers_held * getattr(torch, model.dtype).itemsize + _LIBRARY_BYTES
    disk = sum(len(passage.mentions) for passage in pending) * layers * heads * (6 * KEPT_CANDIDATES + 2)
    summary = (
        f"{len(pending)} of {len(plan.passages)} passages to scan ({sum(lengths):,} tokens) with "
        f"{parameters / 1e6:,.0f}M parameters on {model.device} in {model.dtype}: roughly {duration(seconds)}, "
        f"{memory / 1e9:.1f} GB of memory ({free / 1e9:.1f} GB is free) and {disk / 1e6:,.0f} MB of disk. "
        + (download_note(model.ref, size) if pending else "")
    ).strip()
    return Estimate(summary, plan.notes, len(plan.passages), len(pending), seconds, int(memory), free, disk)


def _speed_and_free_memory(model: "Model") -> tuple[float, int]:
    """Operations a second in a matrix product on the model's device, and the bytes free there."""
    import torch

    device = model.device.replace("spread", "cuda" if torch.cuda.is_available() else "cpu")
    matrix = torch.randn(1024, 1024, device=device).to(getattr(torch, model.dtype))
    timings = []
    for _ in range(5):
        started = time.perf_counter()
        (matrix @ matrix.T).sum().item()
        timings.append(time.perf_counter() - started)
    free = torch.cuda.mem_get_info(matrix.device)[0] if matrix.is_cuda else psutil.virtual_memory().available
    return 2 * 1024**3 / min(timings), int(free)
