"""What a scan will cost, before the weights are downloaded."""

import time
from typing import Any

import psutil

from linklens.coreference.links import KEPT_CANDIDATES
from linklens.corpora.load import load_corpus
from linklens.corpora.prepare import select
from linklens.models import resolve
from linklens.progress import duration
from linklens.store.links import LinkStore, scan_key
from linklens.studies.scan import ScanRequest, fit_passages, open_model

# A whole forward pass reaches about this share of a bare matrix product's speed.
_EFFICIENCY = 0.75
_LIBRARY_BYTES = 600e6


def estimate(request: ScanRequest) -> dict[str, Any]:
    import torch
    import transformers

    selection = select(load_corpus(request.corpus), limit=request.limit, use_filter=request.use_filter)
    model = open_model(resolve(request.model, request.revision), dtype=request.dtype, device=request.device)
    passages, notes = fit_passages(model, selection.passages)
    store = LinkStore(scan_key(model.ref, model.dtype))
    pending = [passage for passage in passages if request.force or not store.path(passage.input_key).exists()]
    lengths = [len(model.aligner.encode(passage).ids) for passage in pending]
    with torch.device("meta"):
        skeleton = transformers.AutoModel.from_config(model.config, trust_remote_code=False)
    parameters, (layers, heads), width = skeleton.num_parameters(), model.shape, model.config.hidden_size
    in_layers = skeleton.num_parameters(exclude_embeddings=True)
    operations = sum(2 * in_layers * length + 3 * layers * width * length**2 for length in lengths)

    dtype = getattr(torch, model.dtype)
    matrix = torch.randn(
        1024, 1024, device=model.device.replace("spread", "cuda" if torch.cuda.is_available() else "cpu")
    ).to(dtype)
    timings = []
    for _ in range(5):
        started = time.perf_counter()
        (matrix @ matrix.T).sum().item()
        timings.append(time.perf_counter() - started)
    seconds = operations / (2 * 1024**3 / min(timings) * _EFFICIENCY)
    memory = (parameters + 24 * width * max(lengths, default=0)) * dtype.itemsize + _LIBRARY_BYTES
    free = torch.cuda.mem_get_info(matrix.device)[0] if matrix.is_cuda else psutil.virtual_memory().available
    disk = sum(len(passage.mentions) for passage in pending) * layers * heads * (6 * KEPT_CANDIDATES + 2)
    summary = (
        f"{len(pending)} of {len(passages)} passages to scan ({sum(lengths):,} tokens) with {parameters / 1e6:,.0f}M "
        f"parameters on {model.device} in {model.dtype}: roughly {duration(seconds)}, {memory / 1e9:.1f} GB of memory "
        f"({free / 1e9:.1f} GB is free) and {disk / 1e6:,.0f} MB of disk, "
        "plus the model's download if it is not here yet."
    )
    return {
        "summary": summary,
        "notes": [*selection.notes, *notes],
        "passages": len(passages),
        "pending": len(pending),
        "seconds": seconds,
        "memory_bytes": int(memory),
        "free_bytes": int(free),
        "disk_bytes": disk,
    }
