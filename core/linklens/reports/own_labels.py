"""A text's labels as they are saved from the dashboard: named, and with who made each group."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from linklens.coreference.entities import entity_names
from linklens.corpora.editing import Span, moved_spans
from linklens.corpora.formats import conll_writer, jsonl
from linklens.corpora.passage import Passage
from linklens.version import __version__

BY_MODEL = "model"
CORRECTED = "model, then changed by the user"
BY_USER = "user"
UNGROUPED = "ungrouped"


@dataclass(frozen=True)
class OwnLabels:
    passage: Passage
    name: str | None  # of the text
    resolved: str | None  # what the resolver last made of it, as a line of JSON

    @cached_property
    def _named(self) -> Passage:
        return replace(self.passage, id=self.name or self.passage.id, entity_names=entity_names(self.passage))

    @cached_property
    def _model_groups(self) -> dict[Span, frozenset[Span | None]]:
        """For each mention that the resolver saw, its group then. Spans are those of the text as it is now."""
        if self.resolved is None:
            return {}
        record = json.loads(self.resolved)
        spans = [(start, end) for cluster in record["clusters"] for start, end in cluster]
        is_same = record["text"] == self.passage.text
        now = dict(zip(spans, spans if is_same else moved_spans(record["text"], self.passage.text, spans), strict=True))
        groups = (frozenset(now[start, end] for start, end in cluster) for cluster in record["clusters"])
        return {span: group for group in groups for span in group if span}

    def grouped_by(self) -> dict[int, str]:
        """By entity."""
        groups: dict[int, set[Span]] = {}
        for start, end, entity in self.passage.mentions:
            groups.setdefault(entity, set()).add((start, end))
        return {entity: self._maker(group) for entity, group in groups.items()}

    def _maker(self, group: set[Span]) -> str:
        earlier = Counter(self._model_groups[span] for span in group if span in self._model_groups)
        if earlier.keys() == {frozenset(group)}:
            return BY_MODEL
        if any(together > 1 for together in earlier.values()):
            return CORRECTED
        return BY_USER if len(group) > 1 or earlier else UNGROUPED

    @property
    def source(self) -> str:
        if self.resolved is None:
            return f"Mentions proposed by a program or marked by the user; groups by the user; Linklens {__version__}"
        makers = self.grouped_by().values()
        is_untouched = set(makers) == {BY_MODEL} and len(self._model_groups) == len(self.passage.mentions)
        return str(json.loads(self.resolved)["source"]) + "; then corrected by the user" * (not is_untouched)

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
