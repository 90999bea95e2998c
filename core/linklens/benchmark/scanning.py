"""The scan against a plain forward pass, against eager attention, and in lower precision."""

import json
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from linklens.benchmark.setup import Measure, Setup, run_python
from linklens.coreference.anaphors import is_anaphor
from linklens.coreference.scores import score_heads
from linklens.corpora.load import load_corpus
from linklens.corpora.passage import Mention, Passage
from linklens.corpora.prepare import select
from linklens.store.files import pack, write_atomically
from linklens.store.models import resolve
from linklens.studies.scan import fit_passages, open_model

if TYPE_CHECKING:
    from linklens.attention.model import Model

LENGTHS = (1600, 8000)
_PLAIN = "a plain fused forward pass"
_LEADING_HEADS = 5


def _open(setup: Setup, dtype: str = "") -> tuple["Model", list[Passage]]:
    model = open_model(resolve(setup.model), dtype=dtype or setup.dtype, device=setup.device)
    model.load()
    return model, fit_passages(model, select(load_corpus(setup.corpus)).passages)[0]


def _forward(model: "Model", passage: Passage, implementation: str) -> None:
    """The model's own pass with no logits and no key cache, which is the cheapest that it offers."""
    import torch

    from linklens.attention.hook import IMPLEMENTATION

    model.network.set_attn_implementation(implementation)
    with torch.inference_mode():
        ids = model.as_input(model.aligner.encode(passage).ids)
        model.network(ids, use_cache=False, output_attentions=implementation == "eager")[0].sum().item()
    model.network.set_attn_implementation(IMPLEMENTATION)


def _scan_and_score(model: "Model", passage: Passage) -> None:
    links = model.scan(passage)
    with tempfile.TemporaryDirectory() as folder:
        write_atomically(Path(folder, "links.npz"), pack({}, vars(links)))
    score_heads([(passage, links)])


def _seconds(work: Callable[[], Any]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def speed(setup: Setup) -> Iterator[Measure]:
    """The three take turns on each passage, so that a change in the machine's load hits them alike."""
    model, passages = _open(setup)
    routes = (_scan_and_score, partial(_forward, implementation="sdpa"), partial(_forward, implementation="eager"))
    warm_up = passages[0].cut(0, passages[0].mentions[min(9, len(passages[0].mentions) - 1)].end, "warm-up")
    times = [
        [_seconds(partial(route, model, one)) for route in routes] for one in [warm_up, *passages[: setup.passages]]
    ]
    ours, plain, eager = np.mean(times[1:], axis=0).tolist()
    yield Measure("Scan, store and score every head", _PLAIN, "s a passage", ours, plain)
    yield Measure("Scan, store and score every head", "eager output_attentions=True", "s a passage", ours, eager)


def _of_length(model: "Model", passages: list[Passage], tokens: int) -> Passage:
    """The corpus's passages joined end to end, and cut at so many tokens."""
    text, mentions = "", list[Mention]()
    while len(starts := model.aligner.token_starts(text)) < tokens:
        one = passages[len(mentions) % len(passages)]
        mentions += [Mention(start + len(text), end + len(text), entity) for start, end, entity in one.mentions]
        text += one.text + "\n"
    return Passage("joined", text, tuple(mentions), "joined").cut(0, int(starts[tokens - 3]), "joined")


def memory(setup: Setup) -> Iterator[Measure]:
    """The peak of a process that loads the model and does one passage; on CUDA, the device's peak."""
    context = open_model(resolve(setup.model), dtype=setup.dtype, device=setup.device).context
    for tokens in sorted({min(length, context) for length in LENGTHS}):
        peaks = []
        for route in ("scan", "plain"):
            code = f"from {__name__} import one_passage; one_passage()"
            cost = run_python(["-c", code, json.dumps(setup), route, str(tokens)])
            on_device = re.search(r"device peak (\d+)", cost.output)
            peaks.append(int(on_device[1]) / 1e6 if on_device else cost.megabytes)
        yield Measure(f"Peak memory at {tokens:,} tokens", _PLAIN, "MB", *peaks)


def one_passage() -> None:
    """The child process of `memory`."""
    import torch

    model, passages = _open(Setup(*json.loads(sys.argv[1])))
    passage = _of_length(model, passages, int(sys.argv[3]))
    if sys.argv[2] == "scan":
        _scan_and_score(model, passage)
    else:
        _forward(model, passage, "sdpa")
    if model.network.device.type == "cuda":
        print("device peak", torch.cuda.max_memory_allocated())


def precision(setup: Setup) -> Iterator[Measure]:
    """On the first passage only, since a processor without bfloat16 takes many times longer over it."""
    links, seconds = [], []
    for dtype in ("bfloat16", "float32"):
        model, passages = _open(setup, dtype)
        passage, started = passages[0], time.perf_counter()
        links.append(model.scan(passage).candidates[:, is_anaphor(passage), 0])
        seconds.append(time.perf_counter() - started)
    changed = links[0] != links[1]
    right = passage.entities[links[1]] == passage.entities[is_anaphor(passage)]
    leading = changed[np.argsort(-right.sum(axis=1))[:_LEADING_HEADS]]
    yield Measure("Scan in bfloat16", "float32", "s a passage", *seconds)
    yield Measure("Links that bfloat16 changes", "all links of all heads", "links", int(changed.sum()), changed.size)
    yield Measure(
        "Links that bfloat16 changes",
        f"all links of the best {_LEADING_HEADS} heads",
        "links",
        int(leading.sum()),
        leading.size,
    )
