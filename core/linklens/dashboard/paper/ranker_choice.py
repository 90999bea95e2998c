"""The choice of ranker that the page's two forms share."""

from linklens.citations.catalogue import RANKERS
from linklens.dashboard import address

_OFFERED = ("fusion", "fusion-lexical", "embedding", "bm25")


def choose() -> str:
    return address.choice("Ranker", "ranker", _OFFERED, format_func=lambda name: f"{name}: {RANKERS[name].description}")
