"""The weights of `learned` and `resolver`: on some of a run's passages, or on all of them for use on other text."""

from collections.abc import Iterable, Sequence

import numpy as np

from linklens.arrays import Floats
from linklens.coreference import learned
from linklens.coreference.anaphors import is_anaphor
from linklens.coreference.combination import RESOLVER
from linklens.coreference.resolving import resolver
from linklens.coreference.resolving.word_cues import WordCues
from linklens.corpora.passage import Passage
from linklens.head import Head
from linklens.keys import digest
from linklens.progress import track
from linklens.store.attachments import Weights, WeightsShelf
from linklens.store.runs import Run
from linklens.store.schema import WeightsMeta, provenance
from linklens.studies.heads.linking import ensure_links, load_links
from linklens.studies.texts import passages_of

# Raise this when the same heads would combine into other links.
COMBINING_METHOD = 1
USUAL_TOP = 5


def version_of(method: str) -> list[int]:
    """What a key needs besides COMBINING_METHOD."""
    return [resolver.RESOLVER_METHOD] if method == RESOLVER else []


def fit(run: Run, method: str, passages: Iterable[Passage], heads: Sequence[Head]) -> tuple[Floats, Floats]:
    """The coefficients and, for a resolver, those of the same one with no attention."""
    if method != RESOLVER:
        pairs = [(learned.make_pairs(load_links(run, one, heads), is_anaphor(one)), one.entities) for one in passages]
        return learned.fit(pairs), np.zeros(0)
    read = [(WordCues(one), load_links(run, one, heads), one.entities) for one in passages]
    return (
        resolver.fit([(resolver.make_choices(cues, links), entities) for cues, links, entities in read]),
        resolver.fit([(resolver.make_choices(cues, None), entities) for cues, _, entities in read]),
    )


def _key(method: str, heads: Sequence[Head]) -> str:
    return digest(COMBINING_METHOD, method, list(heads), *version_of(method))


def stored_weights(run: Run, method: str, heads: Sequence[Head]) -> Weights | None:
    return WeightsShelf(run).find(_key(method, heads))


def weights_of(run: Run, method: str, heads: Sequence[Head], device: str | None = None) -> Weights:
    if stored := stored_weights(run, method, heads):
        return stored
    passages = passages_of(run, download=True)
    ensure_links(run, passages, heads, device)
    (fitted,) = (fit(run, method, passages, heads) for _ in track([run], f"Fitting {method} on {run.title}", 1))
    meta = WeightsMeta(key=_key(method, heads), method=method, heads=list(heads), provenance=provenance())
    weights = Weights(meta, *fitted)
    WeightsShelf(run).save_or_warn(weights)
    return weights
