"""Formats that mark spans and then draw links between them, of which only some say that two are the same thing."""

from collections import Counter
from collections.abc import Hashable

from linklens.corpora.formats.link_names import is_identity, may_be_identity, names_another_link
from linklens.corpora.spans import Span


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
        """In a layer for coreference, a name that says neither is taken for identity, with a warning."""
        if is_identity(kind) or may_be_identity(kind) or (in_coreference and not names_another_link(kind)):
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
            found.append(f"{where}: links named {kinds} are taken for identity. If they are not, rename them bridging.")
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
