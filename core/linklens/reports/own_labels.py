"""A text's labels as they are saved from the dashboard: named, and with who made each group."""

import json
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from linklens.coreference.entities import entity_names
from linklens.corpora.alignment import Alignment
from linklens.corpora.formats import conll_writer, jsonl
from linklens.corpora.passage import Passage
from linklens.corpora.spans import Span
from linklens.version import __version__

BY_MODEL = "model"
CARRIED_OVER = "model, before the words were edited"
CORRECTED = "model, then changed by the user"
BY_USER = "user"
UNGROUPED = "ungrouped"
_EDITED = "the words were edited"


@dataclass(frozen=True)
class OwnLabels:
    passage: Passage
    name: str | None  # of the text
    resolved: str | None  # what the resolver last made of it, as a line of JSON

    @cached_property
    def _named(self) -> Passage:
        return replace(self.passage, id=self.name or self.passage.id, entity_names=entity_names(self.passage))

    @cached_property
    def record(self) -> dict[str, Any]:
        """The resolver's answer. Empty if there is none."""
        return {} if self.resolved is None else json.loads(self.resolved)

    @property
    def model(self) -> str | None:
        """The resolver's. Its name is stored only in the words of the source."""
        named = re.match("Model-labelled by (.+?) @ ", self.record.get("source", ""))
        return named[1] if named else None

    @property
    def is_edited(self) -> bool:
        """Since the resolver read it."""
        return self.resolved is not None and self.record["text"] != self.passage.text

    def clusters_now(self, *, with_swaps: bool) -> list[list[Span | None]]:
        """The resolver's, where they are in the text as it is now. None stands for a mention that is gone."""
        clusters = [[(start, end) for start, end in cluster] for cluster in self.record.get("clusters", ())]
        if not self.is_edited:
            return [[*cluster] for cluster in clusters]
        alignment = Alignment(self.record["text"], self.passage.text, with_swaps=with_swaps)
        return [list(map(alignment.place_of, cluster)) for cluster in clusters]

    @cached_property
    def _model_groups(self) -> dict[Span, frozenset[Span]]:
        """For each mention that the resolver saw, its group then. Spans are those of the text as it is now."""
        groups = (frozenset(filter(None, cluster)) for cluster in self.clusters_now(with_swaps=True))
        return {span: group for group in groups for span in group}

    def grouped_by(self) -> dict[int, str]:
        """By entity."""
        groups: dict[int, set[Span]] = {}
        for start, end, entity in self.passage.mentions:
            groups.setdefault(entity, set()).add((start, end))
        return {entity: self._maker(group) for entity, group in groups.items()}

    def _maker(self, group: set[Span]) -> str:
        earlier = Counter(self._model_groups[span] for span in group if span in self._model_groups)
        if earlier.keys() == {frozenset(group)}:
            return CARRIED_OVER if self.is_edited else BY_MODEL
        if any(together > 1 for together in earlier.values()):
            return CORRECTED
        return BY_USER if len(group) > 1 or earlier else UNGROUPED

    @property
    def source(self) -> str:
        if self.resolved is None:
            return f"Mentions proposed by a program or marked by the user; groups by the user; Linklens {__version__}"
        return "; ".join([self.record["source"], *self.changes])

    @cached_property
    def is_corrected(self) -> bool:
        """Of a resolved text. New words bring new mentions, which are no correction."""
        uncorrected = {CARRIED_OVER, UNGROUPED} if self.is_edited else {BY_MODEL}
        is_any_removed = not self._model_groups.keys() <= {one[:2] for one in self.passage.mentions}
        return is_any_removed or not uncorrected.issuperset(self.grouped_by().values())

    @property
    def changes(self) -> list[str]:
        """Since the resolver's answer. Their order is not known."""
        if self.is_corrected:
            return ["then corrected by the user"] + [f"before or after that {_EDITED}"] * self.is_edited
        return [f"then {_EDITED}"] * self.is_edited

    def as_json_lines(self) -> str:
        """`grouped_by` is laid out like `clusters`."""
        about = {"grouped_by": list(self.grouped_by().values()), "source": self.source}
        return json.dumps(jsonl.as_record(self._named) | about, ensure_ascii=False) + "\n"

    def as_conll(self) -> str:
        """The format has no place for either, so comments above the document give them. Scorers skip those."""
        names = self._named.entity_names
        entities = (f"entity {n}: {names[n]}; grouped by: {maker}" for n, maker in self.grouped_by().items())
        comments = "".join(f"# {' '.join(line.split())}\n" for line in (self.source, *entities))
        return comments + conll_writer.write([self._named])
