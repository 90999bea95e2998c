"""The scan against a plain forward pass, against eager attention, in batches, and in lower precision."""

import json
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from linklens.arrays import Ints
from linklens.benchmark.setup import Comparison, Setup, joined, run_python
from linklens.coreference.anaphors import is_anaphor
from linklens.coreference.head_scores import score_heads
from linklens.coreference.links import PassageLinks
from linklens.corpora.load import load_corpus
from linklens.corpora.passage import Passage
from linklens.corpora.prepare import select
from linklens.errors import LinklensError
from linklens.files import write_atomically
from linklens.models import resolve
from linklens.store.links import pack_links, read_links
from linklens.store.schema import LinksMeta
from linklens.studies.heads.scanning import fit_passages
from linklens.studies.models import open_model

if TYPE_CHECKING:
    from linklens.attention.model import Model

LENGTHS = (1600, 8000)
PLAIN = "a plain fused forward pass"
_LEADING_HEADS = 5
_SENTENCES = 500


def _open(setup: Setup, dtype: str = "") -> tuple["Model", list[Passage]]:
    model = open_model(resolve(setup.model), dtype=dtype or setup.dtype, device=setup.device)
    model.load()
    return model, fit_passages(model, select(load_corpus(setup.corpus)).passages)[0]


def forward(model: "Model", passage: Passage, implementation: str) -> None:
    """The model's own pass with no logits and no key cache, which is the cheapest that it offers."""
    import torch

    from linklens.attention.hook import IMPLEMENTATION

    model.network.set_attn_implementation(implementation)
    with torch.inference_mode():
        ids = model.as_input(model.aligner.encode(passage).ids)
        model.network(ids, use_cache=False, output_attentions=implementation == "eager")[0].sum().item()
    model.network.set_attn_implementation(IMPLEMENTATION)


def _store_and_score(scanned: Iterable[tuple[Passage, PassageLinks]]) -> None:
    with tempfile.TemporaryDirectory() as folder:

        def stored(passage: Passage, links: PassageLinks) -> tuple[Passage, PassageLinks]:
            path = Path(folder, f"{passage.input_key}.npz")
            write_atomically(path, pack_links(LinksMeta(), vars(links)))
            return passage, read_links(path).links

        score_heads(stored(*pair) for pair in scanned)


def _scan_and_score(model: "Model", passage: Passage) -> None:
    _store_and_score(model.scan_all([passage]))


def _seconds(work: Callable[[], Any]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def seconds_a_passage(setup: Setup, *routes: Callable[["Model", Passage], Any]) -> list[float]:
    """For each route. They take turns on each passage, so that a change in the machine's load hits them alike."""
    model, passages = _open(setup)
    warm_up = passages[0].cut(0, passages[0].mentions[min(9, len(passages[0].mentions) - 1)].end, "warm-up")
    for route in routes:
        route(model, warm_up)
    times = [
        [[_seconds(partial(route, model, one)) for route in routes] for one in passages[: setup.passages]]
        for _ in range(setup.repeats)
    ]
    return np.median(times, axis=0).mean(axis=0).tolist()


def speed(setup: Setup) -> Iterator[Comparison]:
    routes = (_scan_and_score, partial(forward, implementation="sdpa"), partial(forward, implementation="eager"))
    ours, plain, eager = seconds_a_passage(setup, *routes)
    yield Comparison("Scan, store and score every head", PLAIN, "s a passage", ours, plain)
    yield Comparison("Scan, store and score every head", "eager output_attentions=True", "s a passage", ours, eager)


def _sentences(passages: list[Passage]) -> list[Passage]:
    """The corpus's first sentences that have something to link, each as a passage."""
    cut = (
        passage.cut(start, end, f"{passage.id}@{start}")
        for passage in passages
        for start, end in pairwise([*passage.sentence_starts, len(passage.text)])
    )
    return list(islice((sentence for sentence in cut if len(sentence.mentions) > 1), _SENTENCES))


def batching(setup: Setup) -> Iterator[Comparison]:
    model, passages = _open(setup)
    sentences = _sentences(passages)
    if not sentences:
        raise LinklensError(f"No sentence of {setup.corpus} has two mentions, so there is nothing to batch.")
    together: dict[str, Ints] = {}
    alone: dict[str, Ints] = {}

    def timed(scanned: Iterator[tuple[Passage, PassageLinks]], chosen: dict[str, Ints]) -> float:
        def noted() -> Iterator[tuple[Passage, PassageLinks]]:
            for passage, links in scanned:
                chosen[passage.id] = links.candidates[:, 1:, 0]
                yield passage, links

        return _seconds(partial(_store_and_score, noted()))

    times = [
        (timed(model.scan_all(sentences), together), timed(((one, model.scan(one)) for one in sentences), alone))
        for _ in range(setup.repeats)
    ]
    name = f"Scan, store and score {len(sentences)} one-sentence passages"
    yield Comparison(name, "one at a time", "s", *np.median(times, axis=0).tolist())
    changed = np.concatenate([together[key] != alone[key] for key in alone], axis=1)
    yield Comparison("Links that batching changes", "all links of all heads", "links", int(changed.sum()), changed.size)


def _of_length(model: "Model", passages: list[Passage], tokens: int) -> Passage:
    whole = joined(passages, lambda one: len(model.aligner.token_starts(one.text)) >= tokens)
    return whole.cut(0, int(model.aligner.token_starts(whole.text)[tokens - 3]), whole.id)


def memory(setup: Setup) -> Iterator[Comparison]:
    """The peak of a process that loads the model and does one passage; on CUDA, the device's peak."""
    context = open_model(resolve(setup.model), dtype=setup.dtype, device=setup.device).context
    for tokens in sorted({min(length, context) for length in LENGTHS}):
        peaks = []
        for route in ("scan", "plain"):
            code = f"from {__name__} import one_passage; one_passage()"
            cost = run_python(["-c", code, json.dumps(setup), route, str(tokens)])
            on_device = re.search(r"device peak (\d+)", cost.output)
            peaks.append(int(on_device[1]) / 1e6 if on_device else cost.megabytes)
        yield Comparison(f"Peak memory at {tokens:,} tokens", PLAIN, "MB", *peaks)


def one_passage() -> None:
    """The child process of `memory`."""
    import torch

    model, passages = _open(Setup(*json.loads(sys.argv[1])))
    passage = _of_length(model, passages, int(sys.argv[3]))
    if sys.argv[2] == "scan":
        _scan_and_score(model, passage)
    else:
        forward(model, passage, "sdpa")
    if model.network.device.type == "cuda":
        print("device peak", torch.cuda.max_memory_allocated())


def precision(setup: Setup) -> Iterator[Comparison]:
    """On the first passage only, since a processor without bfloat16 takes many times longer over it."""
    links = []
    seconds = []
    for dtype in ("bfloat16", "float32"):
        model, passages = _open(setup, dtype)
        passage = passages[0]
        started = time.perf_counter()
        links.append(model.scan(passage).candidates[:, is_anaphor(passage), 0])
        seconds.append(time.perf_counter() - started)
    changed = links[0] != links[1]
    right = passage.entities[links[1]] == passage.entities[is_anaphor(passage)]
    leading = changed[np.argsort(-right.sum(axis=1))[:_LEADING_HEADS]]
    yield Comparison("Scan in bfloat16", "float32", "s a passage", *seconds)
    yield Comparison("Links that bfloat16 changes", "all links of all heads", "links", int(changed.sum()), changed.size)
    yield Comparison(
        "Links that bfloat16 changes",
        f"all links of the best {_LEADING_HEADS} heads",
        "links",
        int(leading.sum()),
        leading.size,
    )
