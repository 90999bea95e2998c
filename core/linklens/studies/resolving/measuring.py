"""How well `resolve` does from plain text, against a run's labels."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from linklens.arrays import Floats
from linklens.coreference.combination import RESOLVER
from linklens.coreference.measures import USUAL_MEASURE
from linklens.coreference.metrics import ABSENT, COUNTS, LINK_ROWS, cluster_counts, conll_f1
from linklens.corpora.passage import Passage
from linklens.corpora.prepare import evenly_spaced
from linklens.corpora.proposals import INSTALL_PIPELINE, has_pipeline
from linklens.corpora.unlabelled import with_proposals
from linklens.errors import LinklensError
from linklens.progress import track
from linklens.store.runs import Run
from linklens.studies.heads.combination import CombineRequest
from linklens.studies.heads.run_request import RunRequest
from linklens.studies.models import open_run_model
from linklens.studies.requests import Flag
from linklens.studies.resolving.text import (
    knows_things,
    pieces_of,
    resolve_scanned,
    scan_missing,
    usual_heads,
    worth_listing,
)
from linklens.studies.texts import passages_of

Row = dict[str, str | int | float | None]


@dataclass(frozen=True, kw_only=True)
class MeasureResolveRequest(RunRequest[list[Row]]):
    """Each passage is resolved with the heads and weights that were chosen without its book."""

    sample: Annotated[int | None, Flag("Only N passages, evenly spaced.", minimum=1)] = None

    def _check(self) -> None:
        if not has_pipeline():
            raise LinklensError(f"This measures spaCy's trained pipeline. Get it with `{INSTALL_PIPELINE}`.")

    def _on(self, run: Run) -> list[Row]:
        heads = usual_heads(run)
        rank_by = "link_f1" if heads == run.ranked_by("link_f1")[: len(heads)] else USUAL_MEASURE
        (resolver,) = CombineRequest(scan=self.scan, method=RESOLVER, top=len(heads), rank_by=rank_by).perform(run)[1]
        model = open_run_model(run, device=self.scan.device)
        model.dtype = self.scan.dtype or model.dtype
        chosen = evenly_spaced(list(enumerate(passages_of(run, download=True))), self.sample)
        keys = [replace(key, origin=None) for _, key in chosen]
        rough = []
        every = []
        kept = []
        for (number, _), key in track(list(zip(chosen, keys, strict=True)), "Resolving", len(keys)):
            fold = resolver.fold_of[number]
            document = with_proposals(key, things=knows_things(run))
            heads = resolver.meta.fold_heads[fold]
            pieces = pieces_of(model, document)
            scan_missing(model, pieces, heads)
            text = resolve_scanned(model, document, pieces, heads, resolver.fitted(fold))
            rough.append(with_proposals(key, rough=True))
            every.append(text.passage)
            kept.append(worth_listing(text).passage)
        given = float(conll_f1(resolver.counts[:, [number for number, _ in chosen]].sum(axis=1)))
        return [
            _row("the corpus's own", keys, keys) | {"conll_f1": given},
            _row("spaCy's, as resolve keeps them", keys, kept),
            _row("spaCy's, all", keys, every),
            _row("rough rules", keys, rough) | {"conll_f1": None},
        ]


def _row(name: str, keys: list[Passage], responses: list[Passage]) -> Row:
    """A mention is found only if its span is exact."""
    counts: Floats = np.zeros(len(COUNTS))
    found = 0
    for pair in zip(keys, responses, strict=True):
        key, response = ({one[:2]: one.entity for one in passage.mentions} for passage in pair)
        found += len(key.keys() & response.keys())
        sides = (np.array([side.get(span, ABSENT) for span in key | response]) for side in (key, response))
        counts[LINK_ROWS:] += cluster_counts(*sides)
    wanted, made = (sum(len(passage.mentions) for passage in side) for side in (keys, responses))
    return {
        "mentions": name,
        "passages": len(keys),
        "precision": found / max(made, 1),
        "recall": found / wanted,
        "f1": 2 * found / (made + wanted),
        "conll_f1": float(conll_f1(counts)),
    }
