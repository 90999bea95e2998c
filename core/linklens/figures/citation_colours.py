"""A ranker's one colour. All are mid-tones, since curves are named in them on white and on dark."""

from collections.abc import Iterable
from zlib import crc32

from linklens.citations.catalogue import CHANCE
from linklens.figures.charts import BLUE, GREY, RED
from linklens.store.citations import Ranking

SHIPPED_COLOURS = {
    "fusion": BLUE,
    "fusion-lexical": "#4fa3c7",
    "embedding": "#1aa179",
    "rsvm-pair": "#a1795a",
    "bm25": RED,
    "tfidf": "#e07b1f",
    "rsvm": "#12a0b0",
    "nn0": "#d35fa4",
    "nn1": "#b8960c",
    "nn2": "#5f9e35",
    "position": "#6b948a",
    "attention": "#c9705f",
    "attention (SmolLM2-135M-Instruct)": "#8c9a1a",
    "fusion-attention": "#c463c4",
    "fusion-attention (SmolLM2-135M-Instruct)": "#7d68e0",
    CHANCE: GREY,
}
_OTHER_COLOURS = ("#f500c8", "#00b81c", "#ff2d78", "#a833ff", "#00a6ff", "#ff4d00")


def colours_of(rankings: Iterable[Ranking]) -> dict[str, str]:
    """Any other ranker takes the colour that its name points to or, if an earlier one has that, the next."""
    others: dict[str, str] = {}
    for ranking in sorted(rankings, key=lambda one: (one.first_scored, one.name)):
        if ranking.name not in SHIPPED_COLOURS and ranking.name not in others:
            start = crc32(ranking.name.encode(errors="replace")) % len(_OTHER_COLOURS)
            in_turn = _OTHER_COLOURS[start:] + _OTHER_COLOURS[:start]
            others[ranking.name] = min(in_turn, key=list(others.values()).count)
    return SHIPPED_COLOURS | others
