"""Whether time and memory grow no faster than the job does."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import numpy as np

from linklens.benchmark.setup import Comparison, Setup, run_python
from linklens.coreference import learned
from linklens.coreference.links import KEPT_CANDIDATES, NO_LINK, PassageLinks
from linklens.corpora.public.scisumm import load_topics

_SENTENCES = 3000


def _seconds(work: Callable[[], object], repeats: int) -> float:
    timings = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        timings.append(time.perf_counter() - started)
    return median(timings)


def measure(setup: Setup) -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        many, few = (_scoring(Path(folder), count, setup.repeats) for count in (200_000, 20_000))
        yield Comparison("`score` on 200,000 singletons", "20,000", "s", many, few)
        few = _learning(500, setup.repeats)
        for count in (2000, 3500):
            name = f"`learned`: one head's features and links, {count:,} mentions"
            yield Comparison(name, "500", "s", _learning(count, setup.repeats), few)
        for ranker in ("fusion", "fusion-lexical"):
            many, few = (_locating(Path(folder), ranker, count) for count in (500, 50))
            yield Comparison(f"`locate` with {ranker}: 500 citances, {_SENTENCES:,} sentences", "50", "MB", many, few)


def _scoring(folder: Path, count: int, repeats: int) -> float:
    """The whole command, as a user waits for it."""
    path = folder / "singletons.jsonl"
    path.write_text(json.dumps({"tokens": ["word"] * count, "clusters": [[[n, n]] for n in range(count)]}))
    return median(run_python(["-m", "linklens", "score", str(path), str(path)]).seconds for _ in range(repeats))


def _learning(mentions: int, repeats: int) -> float:
    """Each mention attends to the first, as real heads often do, and to others anywhere before it."""
    generator = np.random.default_rng(0)
    candidates = np.full((1, mentions, KEPT_CANDIDATES), NO_LINK)
    for mention in range(1, mentions):
        chosen = [0, *(1 + generator.permutation(mention - 1)[: KEPT_CANDIDATES - 1])]
        candidates[0, mention, : len(chosen)] = chosen
    weights = -np.sort(-generator.random(candidates.shape, dtype=np.float32)) * (candidates != NO_LINK)
    unused = np.zeros(1, dtype=int)
    links = PassageLinks(np.zeros((1, 2), dtype=int), candidates, weights, weights[:, :, 0], unused, unused, unused)
    anaphors = np.arange(mentions) % 10 > 0
    features = learned.make_pairs(links, anaphors).features.names  # which imports SciPy before the timing
    coefficients = learned.Coefficients(features, np.ones(len(features)))
    return _seconds(lambda: learned.link(learned.make_pairs(links, anaphors), coefficients, anaphors), repeats)


def _locating(folder: Path, ranker: str, count: int) -> float:
    topics = load_topics()[0]
    paper = folder / "paper.xml"
    citances = folder / "citances.txt"
    texts = islice((text for topic in topics for text in topic.paper.texts), _SENTENCES)
    paper.write_text("".join(f'<S sid="{sid}">{text}</S>' for sid, text in enumerate(texts)), encoding="utf-8")
    queries = islice(cycle(query for topic in topics for query in topic.queries), count)
    citances.write_text("\n".join(queries), encoding="utf-8")
    return run_python(
        ["-m", "linklens", "locate", str(paper), f"--citances={citances}", f"--ranker={ranker}"]
    ).megabytes
