"""Whole commands, each in a fresh process."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from linklens.benchmark.setup import Comparison, Setup, run_python
from linklens.corpora.formats import jsonl
from linklens.corpora.load import load_corpus
from linklens.corpora.prepare import select
from linklens.corpora.public.scisumm import load_topics

_SENTENCES = 300
_CITANCES = 20
_OPENING_CHARACTERS = 2000


def scaling(setup: Setup) -> Iterator[Comparison]:
    """On the openings of passages, to keep it short. Starting up is counted, so time grows less than tenfold."""
    openings = [one.cut(0, _OPENING_CHARACTERS, one.id) for one in select(load_corpus(setup.corpus)).passages]
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "openings.jsonl")
        corpus.write_text(jsonl.write(one for one in openings if one.mentions), encoding="utf-8")
        scan = ["-m", "linklens", "heads", f"--model={setup.model}", f"--corpus={corpus}", "--no-filter"]
        scan += [f"--dtype={setup.dtype}", f"--device={setup.device}"]
        many, few = (run_python([*scan, f"--limit={count}"]) for count in (10 * setup.passages, setup.passages))
    name = f"`heads` on {10 * setup.passages} short passages"
    against = f"{setup.passages} of them"
    yield Comparison(name, against, "s", many.seconds, few.seconds)
    yield Comparison(name, against, "MB", many.megabytes, few.megabytes)


def locate(_setup: Setup) -> Iterator[Comparison]:
    topics, _ = load_topics()
    topic = next(one for one in topics if len(one.paper.sentences) >= _SENTENCES and len(one.citances) >= _CITANCES)
    with tempfile.TemporaryDirectory() as folder:
        paper = Path(folder, "paper.xml")
        citances = Path(folder, "citances.txt")
        sentences = (f'<S sid="{sid}">{text}</S>' for sid, text, *_ in topic.paper.sentences[:_SENTENCES])
        paper.write_text(f"<PAPER>{''.join(sentences)}</PAPER>", encoding="utf-8")
        citances.write_text("\n".join(topic.queries[:_CITANCES]), encoding="utf-8")
        command = ["-m", "linklens", "locate", str(paper), f"--citances={citances}"]
        seconds = {
            name: run_python([*command, f"--ranker={name}"]).seconds for name in ("bm25", "fusion", "fusion-lexical")
        }
    for name in ("fusion", "fusion-lexical"):
        yield Comparison(
            f"`locate` with {name}, {_CITANCES} citances, {_SENTENCES} sentences",
            "bm25",
            "s",
            seconds[name],
            seconds["bm25"],
        )
