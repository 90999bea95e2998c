import os
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from hypothesis import strategies as st

from linklens.coreference.links import PassageLinks
from linklens.corpora.corpus_files import read_corpus_text
from linklens.store.runs import list_runs

ROOT = Path(__file__).parents[1]
RELEASE = ROOT / "tests" / "fixtures" / "release-0.1.0"


def skip_unless(present, reason):
    if not present:
        (pytest.fail if os.environ.get("LINKLENS_NO_SKIPS") else pytest.skip)(reason)


def typed(text):
    return read_corpus_text(text, "typed", [])[0]


def clusters(passage):
    """Entities as lists of strings, whatever their numbers."""
    grouped = {}
    for mention, string in zip(passage.mentions, passage.strings, strict=True):
        grouped.setdefault(mention.entity, []).append(string)
    return list(grouped.values())


def partition(passage):
    grouped = {}
    for start, end, entity in passage.mentions:
        grouped.setdefault(entity, set()).add((start, end))
    return {frozenset(spans) for spans in grouped.values()}


def made_up_links(choices, weights):
    """One candidate kept for each head and mention; a mention's token is its number."""
    choices, weights = np.array(choices), np.array(weights, dtype=np.float32)
    heads, mentions = choices.shape
    return PassageLinks(
        heads=np.array([(0, head) for head in range(heads)]),
        candidates=choices[:, :, None],
        weights=weights[:, :, None],
        mention_share=weights,
        tokens=np.array([(n, n + 1) for n in range(mentions)]),
        windows=np.zeros(1, dtype=int),
        length=np.array(mentions),
    )


WORDS = [
    "Ada",
    "café",
    "said",
    "猫",
    "🙂",
    "naïve",
    ",",
    ".",
    "“",
    "”",
    "'s",
    "#",
    "(",
    "</script>",
    "=1",
    "a|b",
    "[x]",
]


@st.composite
def labelled_words(draw):
    """Words, and clusters of word spans. Spans may nest and cross, but not within one entity."""
    words = draw(st.lists(st.sampled_from(WORDS), min_size=2, max_size=25))
    places = st.integers(0, len(words) - 1)
    spans = draw(st.lists(st.tuples(places, places).map(sorted).map(tuple), min_size=1, max_size=10, unique=True))
    grouped = {}
    for number, (first, last) in enumerate(spans):
        entity = draw(st.integers(0, 2))
        if any(a < first <= b < last or first < a <= last < b for a, b in grouped.get(entity, [])):
            entity = 3 + number
        grouped.setdefault(entity, []).append((first, last))
    return words, list(grouped.values())


def own_runs():
    return [run for run in list_runs() if not run.shipped]


HOSTILE = "=1+1 </script><img src=x onerror=alert(1)> $x$ **b** 🙂"


def read_pdf(name):
    """Its width in millimetres, and its text."""
    with pypdfium2.PdfDocument(Path(name).read_bytes()) as document:
        (page,) = document
        return round(page.get_width() * 25.4 / 72), " ".join(page.get_textpage().get_text_range().split())
