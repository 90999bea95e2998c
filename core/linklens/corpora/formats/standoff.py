"""Formats that mark spans and then draw links between them, of which only some say that two are the same thing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable

from linklens.corpora.spans import Span

_OTHER_THAN_IDENTITY = re.compile(
    r"bridg|part|sub|set|member|element|instan|split|aggr|group|plural|near|quasi|assoc|asso[cz]i|poss|meto|mero|expl"
    r"|other|compar|hyp(?:er|o)|anton|sense|(?<![a-z])no[nt]|teil|橋渡|桥接|部分|част"
)
_COREFERENCE = r"[ck]o[-_ ]?re[fr]|ana(?:ph|f)|共参照|共指|指代|照[応應应]|상호참조|кореф|анафор"
_IDENTITY = re.compile(
    rf"{_COREFERENCE}|ident|ana(?![a-z])|[ck]ata(?:[^a-z]|ph|f|$)|app?os|antec|equiv|alias|same|refer|同一"
    r"|^(?:pred|disc|bound|cop(?:ula)?|pron\w*|=)$"
)


def _plain(name: str) -> str:
    letters = (one for one in unicodedata.normalize("NFD", name.lower()) if not unicodedata.combining(one))
    return unicodedata.normalize("NFC", "".join(letters))


def names_coreference(layer: str) -> bool:
    return bool(re.search(_COREFERENCE, _plain(layer))) and not names_another_link(layer)


def names_another_link(kind: str) -> bool:
    return bool(_OTHER_THAN_IDENTITY.search(_plain(kind)))


def is_identity(kind: str) -> bool:
    """Judged by the name that the annotators gave this kind of link."""
    return not names_another_link(kind) and bool(_IDENTITY.search(_plain(kind)))


class Standoff:
    """A span that is marked twice is one mention, with the labels of both."""

    def __init__(self) -> None:
        from scipy.cluster.hierarchy import DisjointSet

        self.labels: dict[Span, list[tuple[str, str]]] = {}
        self.left_out = Counter[str]()
        self.links = 0
        self._entities = DisjointSet()
        self._assumed = Counter[str]()
        self._earlier: dict[Span, set[Span]] = {}  # that links from a mention lead to

    def mark(self, span: Span, *labels: tuple[str, str]) -> None:
        self._entities.add(span)
        self.labels.setdefault(span, []).extend(labels)

    def join(self, one: Span, other: Span, kind: str = "") -> None:
        self.mark(min(one, other))
        self.mark(max(one, other), ("link", kind))
        self._entities.merge(one, other)
        self.links += 1

    def link(self, source: Span, target: Span, kind: str, *, in_coreference: bool = False) -> None:
        """In a layer for coreference, a name that says neither is taken for identity."""
        if is_identity(kind) or (in_coreference and not names_another_link(kind)):
            self.join(source, target, kind)
            self._assumed.update([kind[:40]] * bool(kind and not is_identity(kind)))
            if target < source:
                self._earlier.setdefault(source, set()).add(target)
        else:
            self.leave_out(kind)

    def warnings(self, text: str, where: str) -> list[str]:
        """Of what was joined, but may not be the same thing."""
        found = []
        if self._assumed:
            kinds = ", ".join(f"“{kind}” ({count:,})" for kind, count in self._assumed.most_common(10))
            found.append(f"{where}: links named {kinds} are taken for identity, since their layer is for coreference.")
        if forks := sorted(source for source, targets in self._earlier.items() if len(targets) > 1):
            found.append(
                f"{where}: {text[slice(*forks[0])][:40]!r} is linked to two earlier mentions, which makes them one "
                f"entity ({len(forks):,} such in all). If it is a plural of both, name those links split."
            )
        return found

    def leave_out(self, kind: str, count: int = 1) -> None:
        self.left_out[f"“{kind[:40]}” links"] += count

    def clusters(self) -> dict[Hashable, list[Span]]:
        found: dict[Hashable, list[Span]] = {}
        for span in sorted(self.labels):
            found.setdefault(self._entities[span], []).append(span)
        return found
