"""The map of every head's effect against one pass for each head, and its memory against the number of pairs."""

import json
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from linklens.benchmark.setup import Comparison, Setup, run_python
from linklens.corpora.prompt_pairs import FIELDS, load_pairs
from linklens.head import Head
from linklens.models import resolve
from linklens.studies.causal.patching import EXACT_HEADS
from linklens.studies.models import open_model

_MODEL = "openai-community/gpt2"
_PAIRS = 24


def speed(setup: Setup) -> Iterator[Comparison]:
    """The reference is batched alike, with the same kernels and as few logits. Only its passes are whole."""
    from linklens.attention.patching import Batch, tokenise

    model = open_model(resolve(_MODEL), dtype=setup.dtype, device=setup.device, with_logits=True)
    batch = Batch(model, [tokenise(model, pair) for pair in load_pairs("gender")[:_PAIRS]], "onward")
    heads = [Head(*place) for place in np.ndindex(model.shape)]
    batch.estimate()
    timings = []
    for _ in range(setup.repeats):
        moments = [time.perf_counter()]
        largest = np.argsort(-np.abs(batch.estimate()[2].sum(axis=0)))[:EXACT_HEADS]
        moments.append(time.perf_counter())
        batch.exact_falls([[heads[n]] for n in largest])
        moments.append(time.perf_counter())
        batch.exact_falls([[head] for head in heads], skip_layers=False)
        timings.append(np.diff([*moments, time.perf_counter()]))
    estimates, exact, reference = np.median(timings, axis=0).tolist()
    name = f"Patching GPT-2 on {_PAIRS} pairs"
    against = "one pass for each head"
    yield Comparison(f"{name}: estimates and the exact top {EXACT_HEADS}", against, "s", estimates + exact, reference)
    yield Comparison(f"{name}: estimates alone", against, "s", estimates, reference)
    many, few = (_megabytes(setup, count) for count in (8 * _PAIRS, 2 * _PAIRS))
    yield Comparison(f"Peak memory of `patch` on {8 * _PAIRS} pairs", str(2 * _PAIRS), "MB", many, few)


def _megabytes(setup: Setup, count: int) -> float:
    pairs = islice(cycle(load_pairs("gender") + load_pairs("same-gender")), count)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pairs.json")
        path.write_text(json.dumps([dict(zip(FIELDS, pair.texts, strict=True)) for pair in pairs]))
        options = [f"--model={_MODEL}", f"--pairs={path}", f"--dtype={setup.dtype}", f"--device={setup.device}"]
        return run_python(["-m", "linklens", "patch", *options]).megabytes
