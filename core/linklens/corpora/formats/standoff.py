"""Formats that mark spans and then draw links between them, of which only some say that two are the same thing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable

from linklens.corpora.spans import Span

_OTHER_THAN_IDENTITY = re.compile(
    "bridg|part|sub|set|member|element|instance|split|aggr|group|plural|near|quasi|assoc|poss|meto|mero|expl|non|not|sense"
)
_IDENTITY = re.compile(
    r"[ck]o[-_ ]?re[fr]|ident|ana(?:[^a-z]|ph|f|$)|[ck]ata(?:[^a-z]|ph|f|$)|app?os|antec|equiv|alias|same|refer"
    r"|^(?:pred|disc|bound|cop(?:ula)?|pron\w*|=)$"
)


def _plain(name: str) -> str:
    return "".join(one for one in unicodedata.normalize("NFD", name.lower()) if not unicodedata.combining(one))


def names_coreference(layer: str) -> bool:
    return bool(re.search("[ck]o[-_ ]?re[fr]|anaph", _plain(layer)))


def is_identity(kind: str, *, unless_named_otherwise: bool = False) -> bool:
    """Judged by the name that the annotators gave this kind of link."""
    name = _plain(kind)
    return not _OTHER_THAN_IDENTITY.search(name) and (unless_named_otherwise or bool(_IDENTITY.search(name)))


class Standoff:
    """A span that is marked twice is one mention, with the labels of both."""

    def __init__(self) -> None:
        from scipy.cluster.hierarchy import DisjointSet

        self.labels: dict[Span, list[tuple[str, str]]] = {}
        self.left_out = Counter[str]()
        self.links = 0
        self._entities = DisjointSet()

    def mark(self, span: Span, *labels: tuple[str, str]) -> None:
        self._entities.add(span)
        self.labels.setdefault(span, []).extend(labels)

    def join(self, one: Span, other: Span, kind: str = "") -> None:
        self.mark(min(one, other))
        self.mark(max(one, other), ("link", kind))
        self._entities.merge(one, other)
        self.links += 1

    def leave_out(self, kind: str, count: int = 1) -> None:
        self.left_out[f"“{kind[:40]}” links"] += count

    def clusters(self) -> dict[Hashable, list[Span]]:
        found: dict[Hashable, list[Span]] = {}
        for span in sorted(self.labels):
            found.setdefault(self._entities[span], []).append(span)
        return found
