"""Reading a resolver's few heads against a plain pass, and the memory for a book against that for a chapter."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from linklens.benchmark.scanning import PLAIN, forward, seconds_a_passage
from linklens.benchmark.setup import Comparison, Setup, run_python
from linklens.corpora.load import load_corpus
from linklens.errors import LinklensError
from linklens.models import canonical_name
from linklens.store.trained import find_chain
from linklens.studies.resolving.sources import usual_heads, usual_source

CHAPTER_WORDS = 4500
CHAPTERS = 5


def speed(setup: Setup) -> Iterator[Comparison]:
    name = canonical_name(setup.model)
    shipped = find_chain(name)
    heads = shipped[1].heads if shipped else usual_heads(usual_source(name))
    ours, plain = seconds_a_passage(
        setup, lambda model, passage: model.scan_heads(passage, heads), partial(forward, implementation="sdpa")
    )
    yield Comparison(f"Read the resolver's {len(heads)} heads", PLAIN, "s a passage", ours, plain)


def growth(setup: Setup) -> Iterator[Comparison]:
    words = " ".join(passage.text for passage in load_corpus(setup.corpus).passages).split(" ")
    if len(words) < CHAPTERS * CHAPTER_WORDS:
        raise LinklensError(f"{setup.corpus} is too short to stand for a book.")
    costs = []
    with tempfile.TemporaryDirectory() as folder:
        for chapters in (CHAPTERS, 1):
            file = Path(folder, "book.txt")
            file.write_text(" ".join(words[: chapters * CHAPTER_WORDS]), encoding="utf-8")
            options = ["--model", setup.model, "--dtype", setup.dtype, "--device", setup.device]
            costs.append(run_python(["-m", "linklens", "resolve", str(file), *options]))
    measure, against = f"resolve, {CHAPTERS * CHAPTER_WORDS:,} words", f"{CHAPTER_WORDS:,} words"
    yield Comparison(measure, against, "s", *(cost.seconds for cost in costs))
    yield Comparison(measure, against, "MB", *(cost.megabytes for cost in costs))
